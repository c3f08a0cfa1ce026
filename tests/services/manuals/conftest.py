"""A small machine of the tests' own: a few roff pages that the real `man` finds, and a few tldr pages."""

import gzip
import os
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from dwim.services.capability.context import Caller
from dwim.services.manuals import tldr
from dwim.services.manuals.explain import explain
from dwim.services.manuals.lookup import suggest
from support import environment, needs, put


def page(name, summary, usage, *options):
    listed = "".join(f".TP\n{tag}\n{meaning}\n" for tag, meaning in options)
    return f".TH X 1\n.SH NAME\n{name} \\- {summary}\n.SH SYNOPSIS\n.B {name}\n{usage}\n.SH OPTIONS\n{listed}"


MAN = {
    "man1/split.1.gz": page("split", "split a file into pieces", r"[\fIOPTION\fR]... [\fIFILE\fR [\fIPREFIX\fR]]", (r"\fB\-l\fR, \fB\-\-lines\fR=\fI\,NUMBER\/\fR", "put NUMBER lines in each piece"), (r"\fB\-\-verbose\fR", "name each piece. Then go on.")),
    "man1/tar.1": page("tar", "an archiver", "", (r"\-x", "Unpack."), (r"\-z", "Use gzip."), (r"\-v", "Be chatty."), (r'.BI "\-f, \-\-file=" ARCHIVE', "Use this archive."), (r"\-\-color[=WHEN]", "Paint.")),
    "man1/find.1": page("find", "search for files", "", (r'.BI "\-name " pattern', "Match the name."), (r"\-exec command ;", "Run a command."), (r"\-n", "Never.")),
    "man1/rm.1": page("rm", "remove files", "FILE...", (r"\-r", "Descend."), (r"\-f", "Never ask.")),
    "man1/unlink.1": ".so man1/rm.1\n",
    "man1/git.1": page("git", "track content", "", (r"\-C <path>", "Start there.")),
    "man1/git-commit.1": '.TH X 1\n.SH "NAME"\ngit-commit \\- Record changes\n.SH "SYNOPSIS"\n\\fIgit commit\\fR [\\-a]\n.SH "OPTIONS"\n.PP\n\\-a, \\-\\-all\n.RS 4\nStage it all\\&.\n.RE\n.PP\n\\-m <msg>\n.RS 4\nUse this message\\&.\n.RE\n',
    "man8/sudo.8": ".Dd May 1, 2020\n.Dt SUDO 8\n.Os\n.Sh NAME\n.Nm sudo\n.Nd act as another user\n.Sh DESCRIPTION\n.Bl -tag -width Ds\n.It Fl u Ar user , Fl -user Ns = Ns Ar user\nAct as\n.Ar user .\n.It Fl E , -keep\nKeep the environment.\n.El\n",
    "man1/bash.1": ".TH X 1\n.SH NAME\nbash \\- a shell\n.SH \"SHELL BUILTIN COMMANDS\"\n.TP\ncd [\\-P] [dir]\nGo to dir. The \\-P option resolves links.\n.TP\nread [\\-r]\nRead a line.\n.RS\n.TP\n.B \\-r\nKeep backslashes.\n.RE\n",
    "man1/broken.1.gz": None,
}  # fmt: skip

TLDR = {
    "common/ffmpeg": ("Video converter.", ("Extract the sound from a video", "ffmpeg -i {{path/to/video.mp4}} -vn {{path/to/sound.mp3}}")),
    "common/gpg": ("Privacy guard.", ("Encrypt a file with a passphrase", "gpg {{[-c|--symmetric]}} {{path/to/file}}")),
    "common/mirror": ("Copy trees.", ("Skip what is [n]ewer", "mirror {{[-n|--newer]}} {{path/to/source}}"), ("Squeeze\x1b[31m loud\u202e trees", "mirror\x07 {{[-zv|--compress --verbose]}}"), ("Abandon the transfer", "<Ctrl c>")),
    "common/absentsort": ("Sorter.", ("Order lines alphabetically", "absentsort {{path/to/file}}")),
    "common/presentsort": ("Sorter.", ("Order lines alphabetically", "presentsort {{path/to/file}}")),
    f"{tldr.PLATFORM}/nativeclip": ("Clipboard.", ("Paste the clipboard selection", "nativeclip")),
    "netbsd/foreignclip": ("Clipboard.", ("Paste the clipboard selection", "foreignclip")),
    **{f"common/filler{n}": ("Padding.", (f"Tend widget{n}", f"filler{n}")) for n in range(300)},  # so that words can be rare
}  # fmt: skip


@dataclass(frozen=True)
class Machine:
    caller: Caller
    data: Path
    cache: Path
    man: Path

    def fetch_tldr(self, **more):
        self.data.mkdir(exist_ok=True)
        with zipfile.ZipFile(self.data / tldr.FILE, "w") as archive:
            for name, (summary, *examples) in (TLDR | {f"common/{name}": body for name, body in more.items()}).items():
                body = "".join(f"- {description}:\n\n`{command}`\n\n" for description, command in examples)
                archive.writestr(f"{name}.md", f"# {name.split('/')[1]}\n\n> {summary}\n\n{body}")
        return self

    def install(self, name, *description):
        put(self.man / "man1" / f"{name}.1", page(name, *description))
        put(self.caller.home / "bin" / name, f"#!/bin/sh\necho >{self.caller.home}/ran\n").chmod(0o755)

    def with_env(self, **env):
        return replace(self, caller=replace(self.caller, env={**self.caller.env, **env}))

    def suggest(self, question, **options):
        return suggest(self.caller, question, self.data, self.cache, **options)

    def commands(self, question, **options):
        return [found.command for found in self.suggest(question, **options)]

    def explain(self, command):
        return [(part.text, part.meaning) for part in explain(self.caller, command, self.data, self.cache)]


@pytest.fixture
def machine(tmp_path):
    needs("man")
    for name, source in MAN.items():
        content = b"not gzip" if source is None else gzip.compress(source.encode()) if ".gz" in name else source
        put(tmp_path / "man" / name, content)
    put(tmp_path / "bin" / "presentsort").chmod(0o755)
    (tmp_path / "work").mkdir()
    env = environment(tmp_path, MANPATH=str(tmp_path / "man"), PATH=f"{tmp_path}/bin:{os.environ['PATH']}")
    caller = Caller(principal="user", session="test", cwd=tmp_path / "work", env=env)
    return Machine(caller, tmp_path / "data", tmp_path / "cache", tmp_path / "man")
