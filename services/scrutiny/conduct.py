"""What one command does with its words."""

import os
import re
from collections.abc import Callable, Mapping, Sequence

from dwim.services.config.folders import home_of
from dwim.services.scrutiny import git, scripts
from dwim.services.scrutiny.finding import read_find
from dwim.services.scrutiny.findings import ANY, NAME, Findings, Part, Touch, Use, Words, is_known, shown
from dwim.services.scrutiny.usages import Parsed, Usage, change_by, parse, usage_of
from dwim.services.scrutiny.variables import Variables
from dwim.services.scrutiny.wrappers import unwrapped

_SYSTEM = re.compile(r"(?:/usr(?:/local)?)?/s?bin/[^/]+")
_CHANGING = frozenset(
    """rm rmdir unlink mv cp mkdir touch ln chmod chown chgrp install truncate shred rsync patch zip kill pkill killall
    mkfifo mktemp split csplit""".split()
)
_CHANGING_OPERANDS = {"rm": "frRv", "rmdir": "v", "unlink": "v", "mkdir": "pv", "touch": "c"}
"""Each with the options that leave it so."""
_PLAIN = _CHANGING - {"kill", "pkill", "killall"} | {*"git find sed tee sort tar unzip gzip gunzip xz dd".split()}
_ANSWERS_VERSION = re.compile(
    r"(?:python|pip|node|npm|npx|yarn|pnpm|deno|bun|ruby|gem|bundle|perl|php|java|javac|go|rustc|cargo|rustup|gcc|g\+\+|cc"
    r"|clang|make|cmake|ninja|bash|zsh|fish|curl|wget|ssh|openssl|docker|podman|kubectl|helm|terraform|aws|gh|psql|mysql"
    r"|sqlite|redis-cli|redis-server|nginx|ffmpeg|nvcc|vim|nvim|tmux|tar|sed|awk|uv|poetry|conda|ruff|mypy|pytest|tsc"
    r"|dotnet|swift|mvn|gpg|ansible|ldd|rsync|brew|systemctl|dpkg|apt|composer)[\d.]*"
)
_ASKS_VERSION = re.compile(
    r"\S+ --(?:version|help)|(?:python[\d.]*|pip3?|ssh|tmux|cargo|rustc|nginx|psql) -V|(?:javac?|ffmpeg) -version"
    r"|(?:node|npm|yarn|pnpm|ruby|php|perl|nginx|docker|gcc|tsc|mvn) -v|(?:terraform|helm|gh) version(?: --short)?"
    r"|(?:gcc|g\+\+|cc|clang) -dump(?:version|fullversion|machine)"
)
_SED = Usage(
    only="-n -E -r -s -u -z --quiet --silent --regexp-extended --null-data --posix --sandbox -e "
    "--expression -l".split(),
    valued=["-e", "--expression", "-l"],
    never=["-i", "-I", "--in-place"],
)
_AWK = Usage(only=["-F", "-v", "--posix", "--sandbox"], valued=["-F", "-v"])
_READ = Usage(only=["-r", "-d", "-n"], valued=["-d", "-n"], operands=r"[A-Za-z_]\w*")
_SET = re.compile(r"(?:[-+][euxv]+ ?|[-+][euxv]*o (?:pipefail|errexit|nounset|xtrace) ?)+")
_URL = re.compile(r"[a-z][\w+.-]*://(?:[^/?#\\]*@)?(\[[\w:]+\]|[^/?#:]*)(:\d+)?", re.IGNORECASE)
_REMOTE = re.compile(r"(?:[\w.-]+@)?([\w.-]+):")
_REACHING = frozenset("curl wget ssh scp sftp nc ncat netcat socat telnet ftp http https mosh".split())
_MOST_FOLDERS, _MOST_WRAPPERS = 8, 20


def changes_plainly(words: Words) -> bool:
    """Whether all that it does is to files, so that a preview shows the whole of it."""
    return bool(words) and words[0] in _PLAIN and not git.CONTACTING.intersection(words[1:2])


def _fd_command(words: Words) -> int:
    """Where the command that fd runs starts, if it has one that runs to the end and takes whole paths. Else 0."""
    at = next((at for at, word in enumerate(words, 1) if word in ("-x", "-X", "--exec", "--exec-batch")), 0)
    is_plain = words[at:] and not any(word == ";" or "{" in word.replace("{}", "") for word in words[at:])
    return at if is_plain and not any(word.startswith("--strip") for word in words) else 0


class Conduct:
    def __init__(
        self, findings: Findings, folders: list[str], env: Mapping[str, str], inner_line: Callable[[str], None]
    ) -> None:
        self.folders = folders
        """Every folder that the line may be in by now."""
        self._findings, self._env, self._inner_line = findings, env, inner_line

    def command(self, words: Words, fed_by: Words = (), always_runs: bool = False, depth: int = 0) -> list[str]:
        """Returns the variables that it sets."""
        if not words:
            return []
        program, rest = os.path.basename(words[0]) if _SYSTEM.fullmatch(words[0]) else words[0], words[1:]
        words = (program, *rest)
        if not is_known(program) or depth > _MOST_WRAPPERS:
            self._note((), "its program is known only when it runs")
            self._touch_all(words)
        elif _ANSWERS_VERSION.fullmatch(program) and _ASKS_VERSION.fullmatch(" ".join(words)):
            self._note(words)
        elif wrapped := unwrapped(program, rest, fed_by):
            if wrapped.change or not (wrapped.words or wrapped.line):
                self._note(words if wrapped.words or not wrapped.line else (), wrapped.change)
            for name, _, value in (each.partition("=") for each in wrapped.variables):
                if not Variables(self._env, {}).may_set(name, value, exported=True):
                    self._note((), f"it sets ${name}, which can change what a program does")
            for path in wrapped.reads:
                self.touch(path, "content", words)
            if wrapped.line:
                self._inner_line(wrapped.line)
            return self.command(wrapped.words, depth=depth + 1)
        elif program == "read":
            parsed = parse(rest, _READ)
            self._note(words, change_by(program, _READ, parsed))
            return parsed.operands
        elif program in ("cd", "pushd"):
            self._change_folder(words, always_runs)
        elif program == "find":
            self._find(words, depth)
        elif program in ("fd", "fdfind") and (at := _fd_command(words)):
            self._by_usage(program, words[1 : at - 1], words)
            self.command((*(word.replace("{}", NAME) for word in words[at:]), NAME, NAME), depth=depth + 1)
        elif program == "git":
            self._git(words)
        elif program in ("sed", "gsed", "awk", "gawk", "mawk", "nawk"):
            self._script(words)
        elif program in _CHANGING_OPERANDS and self._is_spelt_out(rest, _CHANGING_OPERANDS[program]):
            self._findings.parts.append(Part(words, f"{program} changes things", tuple(self.folders), True))
            for word in (word for word in rest if word[0] != "-"):
                self.touch(word, "write", words)
        elif program == "set":
            self._note(
                words,
                "" if not rest or _SET.fullmatch(" ".join(rest)) else "set changes how the rest of the line is read",
            )
        elif re.fullmatch(r"python[\d.]* -m pip", " ".join(words[:3])):
            self._by_usage("pip", words[3:], words)
        elif re.fullmatch(r"python[\d.]* -m json\.tool", " ".join(words[:3])):
            self._by_usage("uniq", words[3:], words)  # it too writes to a second operand
        elif program == "tar" and rest and re.fullmatch(r"[a-zA-Z]+", rest[0]):
            self._by_usage(program, (f"-{rest[0].replace('f', '')}{'f' * ('f' in rest[0])}", *rest[1:]), words)
        else:
            self._by_usage(program, rest, words)
        return []

    def touch(self, word: str, use: Use, by: Words = (), folders: Sequence[str] = ()) -> None:
        for path in dict.fromkeys(os.path.join(folder, word) for folder in folders or self.folders) if word else ():
            if is_known(path):
                self._findings.touches.append(Touch(path, use, by))
                continue
            self._findings.reads_unnamed |= use in ("content", "tree")
            known, *_, ending = re.split(f"[{ANY}{NAME}]", path)
            if is_known(word[0]):
                self._findings.touches.append(Touch(os.path.dirname(known) or "/", "name", by))
            if "/" in ending and use != "name":  # wherever it is, its name may tell that it is a secret
                self._findings.touches.append(Touch(str(home_of(self._env)) + ending[ending.index("/") :], use, by))

    def mention(self, word: str) -> None:
        """A value that may be a path, and that the line may go on to read."""
        if len(word) < 300 and is_known(word) and re.search(r"[/.]|^id_", word):
            self.touch(word, "name")

    def write_through_redirection(self, target: str) -> None:
        if reach := re.match(r"/dev/(?:tcp|udp)/([^/]*)", target):
            self._findings.hosts.append((reach[1] if is_known(reach[1]) else "*", ()))
        if reach or not is_known(target) or not all(map(is_known, self.folders)):
            self._note((), f"it redirects to {shown(target)}")
        else:
            self.touch(target, "write")

    def _note(self, words: Words, change: str = "", folders: Sequence[str] = ()) -> None:
        self._findings.parts.append(Part(words, change, tuple(folders or self.folders)))

    def _is_spelt_out(self, rest: Words, options: str) -> bool:
        is_plain = all(word and (word[0] != "-" or re.fullmatch(f"-[{options}]+", word)) for word in rest)
        return is_plain and any(word[0] != "-" for word in rest) and all(map(is_known, (*rest, *self.folders)))

    def _by_usage(self, program: str, rest: Words, words: Words, folders: Sequence[str] = ()) -> None:
        if (usage := usage_of(program)) is None:
            is_well_known = program in _CHANGING or program.startswith("git ")
            named = " ".join([program, *(word for word in rest[:1] if re.fullmatch(r"\w[\w.-]{0,30}", word))])
            why = f"{program} changes things" if is_well_known else f"{named} is not known to only read"
            self._note(words, why, folders)
            self._touch_all(words)
            return
        parsed = parse(rest, usage)
        change = change_by(program, usage, parsed)
        if program.endswith("tar") and any(
            ":" in value or not is_known(value) for value in parsed.values("-f", "--file")
        ):
            change = change or "tar takes a name with a colon for another host"
        if program == "printf" and not is_known("".join(rest[:1])[:1]):
            change = "a word that is known only when it runs could make printf set a variable"
        if program == "kill" and rest[:1] == ("-l",):
            change = ""
        self._note(words, change, folders)
        if change:
            self._touch_all(words)
        elif usage.sees == "host":
            self._reach(words, [word for word in parsed.operands if word[0] != "+" and not word.isupper()] or [ANY])
            self._findings.reads_unnamed |= any("@" in (value or "") for _, value in parsed.options)
        elif usage.sees == "text":
            for word in parsed.operands:
                self.mention(word)
        else:
            self._operands(usage, parsed, words, folders)

    def _operands(self, usage: Usage, parsed: Parsed, words: Words, folders: Sequence[str]) -> None:
        operands = parsed.operands[bool(usage.pattern and not parsed.has(usage.pattern)) :]
        use: Use = (
            "tree" if usage.sees == "tree" or parsed.has(usage.deep) else "name" if usage.sees == "name" else "content"
        )
        for word in operands or ["."] * (use != "content" and usage.style != "lenient" and words[0] not in ("wc",)):
            self.touch(word, use, words, folders)
            if ":" in word or word.startswith("if="):  # git show HEAD:path
                self.touch(re.split("[:=]", word)[-1], use, words, folders)
        for name, value in parsed.options:
            if (value and re.fullmatch(r"-f|--(?:[\w-]*file[\w-]*|contents)|-in", name)) or (
                value and name in ("--include", "--glob", "-g")
            ):
                self.touch(value, "content", words, folders)

    def _touch_all(self, words: Words) -> None:
        """For a program that may do anything with any of its words."""
        for word in words[1:]:
            for each in {word, word.rpartition("=")[2].lstrip("@"), word[2:] if word[:1] == "-" else word}:
                if len(each) < 1000 and not each.startswith("-") and "://" not in each:
                    self.touch(each, "any", words)
        if "/" in words[0]:
            self.touch(words[0], "content", words)
        verb = "".join(words[1:2]) if words[0] == "git" else ""
        urls = [word for word in words[1:] if _URL.match(word) and not word.startswith("file:")]
        remotes = [word for word in words[1:] if _REMOTE.match(word) and not _URL.match(word)]
        if words[0] in _REACHING:
            bare = [word for word in words[1:] if re.fullmatch(r"(?:\w+@)?[\w-]+(?:\.[\w-]+)+(?:[:/].*)?", word)]
            self._reach(words, urls or remotes or bare[:1] or [ANY])
        elif verb in git.CONTACTING or words[0] == "rsync":
            self._reach(words, [*urls, *remotes])

    def _reach(self, words: Words, addresses: Sequence[str]) -> None:
        for address in addresses:
            url = _URL.match(address)
            host = url[1] + (url[2] or "") if url else re.split("[:/]", address.rpartition("@")[2])[0]
            self._findings.hosts.append((host.lower() if re.fullmatch(r"[\w.:\[\]-]+", host) else "*", words))

    def _change_folder(self, words: Words, always_runs: bool) -> None:
        operands = [word for word in words[1:] if word not in ("--", "-L", "-P")]
        target = operands[0] if operands else str(home_of(self._env))
        self._note(words)
        self.touch(target, "name", words)
        if target == "-":
            self.folders.append(NAME)
            return
        places = [
            os.path.normpath(os.path.join(folder, target)) if is_known(target) else NAME for folder in self.folders
        ]
        is_sure = always_runs and all(is_known(place) and os.access(f"{place}/.", os.X_OK) for place in places)
        possible = list(dict.fromkeys(places if is_sure and len(operands) < 2 else [*self.folders, *places]))
        self.folders[:] = possible if len(possible) <= _MOST_FOLDERS else [*possible[: _MOST_FOLDERS - 1], NAME]

    def _find(self, words: Words, depth: int) -> None:
        search = read_find(words[1:])
        self._note(words, search.change)
        for place in search.places:
            self.touch(place, "any" if search.change else "name", words)
        for name in search.names:
            self.mention(name)
        for command in search.commands:
            self.command(command, depth=depth + 1)

    def _git(self, words: Words) -> None:
        call = git.read_git(words[1:])
        words, folders = ("git", *call.words), [os.path.join(folder, *call.folders) for folder in self.folders]
        if call.hidden:
            self._note((), call.hidden)
        if call.folders:
            self.touch(".", "name", words, folders)
        if not call.words:
            self._note(words)
        elif (change := git.change_by_listing(call.words[0], call.words[1:])) is not None:
            self._note(words, change, folders)
        else:
            self._by_usage(f"git {shown(call.words[0])}", call.words[1:], words, folders)

    def _script(self, words: Words) -> None:
        program, is_sed = words[0], words[0].endswith("sed")
        usage = _SED if is_sed else _AWK
        parsed = parse(words[1:], usage, stop_at_operand=not is_sed)
        given = parsed.values("-e", "--expression") if is_sed else []
        script, files = "\n".join(given or parsed.operands[:1]), parsed.operands[not given :]
        change = change_by(program, usage, parsed)
        if not change and not (
            is_known(script) and (scripts.sed_only_prints if is_sed else scripts.awk_only_prints)(script)
        ):
            change = f"its {program} script may write, or run something"
        self._note(words, change)
        for word in files:
            self.touch(word, "any" if change else "content", words)
