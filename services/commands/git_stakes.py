"""What a git command that throws work away has at stake: working files, the index, and refs."""

import codecs
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.commands import glance
from dwim.services.commands.stake import Arguments, AtStake, Stake
from dwim.services.system import git

_DISCARDING = ("clean", "reset", "checkout", "switch", "restore", "rm", "stash", "branch")
_UNDER_WAY = "MERGE_HEAD MERGE_MSG MERGE_MODE CHERRY_PICK_HEAD REVERT_HEAD SQUASH_MSG".split()


def git_stakes(caller: Caller, words: Sequence[str]) -> AtStake:
    at = glance.git_command(words)
    own, (verb, *rest) = words[:at], words[at:]

    def ask(*arguments: str) -> str:
        return git.read(caller, *own, *arguments, check=False)

    if verb not in _DISCARDING:
        meaning = ask("config", f"alias.{verb}").strip()
        if meaning.startswith("!"):
            return AtStake(gaps=[f"git {verb} is a script"] * (glance.glance(meaning[1:]) == "destroys"))
        verb, *rest = [*shlex.split(meaning), *rest] if meaning else [""]
        if verb not in _DISCARDING or not glance.destroys(["git", verb, *rest]):
            return AtStake()
    places = ask(
        "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir", "--show-prefix"
    )
    if places.count("\n") != 4:
        return AtStake()
    top, folder, common, prefix = map(Path, places.split("\n")[:4])
    if verb == "clean":
        quiet = [re.sub(r"^-\w+", lambda flags: re.sub("[qi]", "n", flags[0]), word) for word in rest]
        said = ask(
            "--no-literal-pathspecs", "clean", "-n", *(w for w in quiet if w not in ("--quiet", "--interactive"))
        )
        return AtStake([Stake(top / os.path.normpath(prefix / name), "unlink") for name in _cleaned(said)])
    given = Arguments(rest, "-s --source -b -B -c -C")
    files: list[Path] = []
    if verb == "stash":
        state = [common / "refs/stash", common / "logs/refs/stash"]
    elif verb == "branch":
        state = [
            common / "config",
            *(common / k / name for name in given.operands for k in ("refs/heads", "logs/refs/heads")),
        ]
    else:
        first = [*given.values("-s --source"), *given.operands[:1]][:1]
        commit = (
            ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{first[0]}^{{commit}}").strip()
            if first
            else ""
        )
        is_forced = given.has("-f --force -p --patch --ours --theirs") or "--" in rest
        has_paths = len(given.operands) > bool(commit) and not given.has("-b -B --track -t")
        if (
            verb == "checkout"
            and not is_forced
            and (not has_paths or not (commit or ask("--no-literal-pathspecs", "ls-files", "--", *given.operands)))
        ):
            return AtStake()  # a change of branch, which git refuses if it would lose anything
        diffs = [(), ("--cached",), *([(commit,)] if commit else [])]
        names = [ask("diff", "--name-only", "--no-renames", "--no-relative", "-z", *against) for against in diffs]
        if verb == "rm":
            names = [ask("--no-literal-pathspecs", "ls-files", "--full-name", "-z", "--", *given.operands)]
        files = [
            top / name for name in sorted({*"".join(names).split("\0")} - {""}) if not (top / name / ".git").exists()
        ]
        branch = ask("symbolic-ref", "--quiet", "HEAD").strip()
        state = [folder / name for name in ("index", "HEAD", *_UNDER_WAY)] + [common / branch] * bool(branch)
    state += [common / "packed-refs", common / "reftable", folder / "reftable"]
    return AtStake([Stake(path, "write") for path in (*files, *state)], repositories=sorted({folder, common}))


def inside(caller: Caller, cwd: Path, assignments: Sequence[str]) -> Caller:
    return replace(
        caller, cwd=cwd, env={**caller.env, **dict(w.split("=", 1) for w in assignments if w.startswith("GIT_"))}
    )


def _cleaned(said: str) -> Iterator[str]:
    for name in re.findall(r"(?m)^Would remove (.*)$", said):
        yield os.fsdecode(codecs.escape_decode(os.fsencode(name[1:-1]))[0]) if name.startswith('"') else name
