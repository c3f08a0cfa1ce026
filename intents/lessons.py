"""Why a command failed, and a fix to offer, from its status and its last lines. It never runs anything."""

import os
import re
import shlex
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz import process
from rapidfuzz.distance import OSA

from dwim.intents.surroundings import Surroundings
from dwim.services.capability.context import USER, Caller
from dwim.services.system import git
from dwim.services.terminal.block import Lesson

_INSTALLERS = {
    "apt": "sudo apt install", "dnf": "sudo dnf install", "pacman": "sudo pacman -S", "apk": "sudo apk add",
    "zypper": "sudo zypper install", "brew": "brew install",
}  # fmt: skip
_PACKAGES = {
    "rg": "ripgrep", "http": "httpie", "convert": "imagemagick", "nvim": "neovim", "node": "nodejs", "7z": "p7zip",
    "ifconfig": "net-tools", "netstat": "net-tools", "pdftotext": "poppler-utils",
    "hg": "mercurial", "svn": "subversion",
} | {
    name: name
    for name in """htop btop jq fzf tmux tree curl wget git vim nano emacs make cmake gcc clang ffmpeg unzip zip
    rsync ncdu nmap strace lsof
    zsh fish pandoc shellcheck socat tcpdump traceroute whois bat npm cargo gdb bc parallel""".split()
}  # fmt: skip
_MODULES = {
    "yaml": "PyYAML",
    "PIL": "pillow",
    "cv2": "opencv-python",
    "sklearn": "scikit-learn",
    "bs4": "beautifulsoup4",
}
_COMMON = set("git ls cd cat grep make python python3 ssh vim docker npm less mkdir sudo man cp mv rm clear".split())
_DESTRUCTIVE = set("rm rmdir unlink mv shred truncate dd chmod chown -delete -i --force restore clean reset".split())
_SUBCOMMANDS = {
    "docker": "build compose exec images inspect logs ps pull push restart rm run start stop volume network",
    "apt": "install update upgrade remove search show list purge autoremove",
    "systemctl": "start stop restart status enable disable reload daemon-reload",
    "go": "build run test get mod fmt vet install",
}
_SUGGESTION = re.compile(
    r"(?:most similar commands? (?:is|are)|did you mean(?: this| one of these)?|maybe you meant|similar name exists)"
    r"[?:\s]*(?:npm )?[\"'`]?([a-z][\w-]*)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class FailedCommand:
    command: str
    status: int
    output: str
    around: Surroundings
    programs: Callable[[], Collection[str]]

    @property
    def words(self) -> list[str]:
        try:
            return shlex.split(self.command)
        except ValueError:
            return self.command.split()

    def replacing(self, wrong: str, right: str) -> str | None:
        pattern = rf"(?<![^\s;|&(\"']){re.escape(wrong)}(?![^\s;|&)\"'])"
        mended, count = re.subn(pattern, lambda _: right, self.command, count=1)
        return mended if count else None


def lesson_for(failure: FailedCommand) -> Lesson | None:
    rules = (_missing_program, _upstream, _branch, _subcommand, _missing_module, _permission, _missing_path)
    return next(filter(None, (rule(failure) for rule in rules)), None)


def _nearest(word: str, candidates: Iterable[str]) -> str | None:
    cutoff = 1 if len(word) < 6 else 2
    near = process.extract(
        word, list(candidates), scorer=OSA.distance, processor=str.lower, score_cutoff=cutoff, limit=30
    )
    ranked = sorted(near, key=lambda m: (m[1], m[0] not in _COMMON, sorted(m[0]) != sorted(word), m[0]))
    return next((match for match, _, _ in ranked if match != word), None)


def _missing_program(failure: FailedCommand) -> Lesson | None:
    ways = (r"command not found: (\S+)", r"(\S+): (?:command )?not found", r"ommand:? '?([^\s']+)(?:' not found|$)")
    names = (match[1] for way in ways for match in re.finditer(way, failure.output, re.MULTILINE))
    name = next((name for name in names if name in failure.command), None)
    if name is None or failure.status != 127:
        return None
    around = failure.around
    if (around.cwd / name).is_file() and os.access(around.cwd / name, os.X_OK):
        return Lesson(f"{name} is here, but this folder is not on PATH.", failure.replacing(name, f"./{name}"))
    if around.is_folder(around.cwd / name) and failure.words == [name]:
        return Lesson(f"{name} is a folder.", f"cd {shlex.quote(name)}")
    installer = next((line for program, line in _INSTALLERS.items() if around.can_run(program)), None)
    if installer and name in _PACKAGES:
        return Lesson(
            f"{name} is not installed.", f"{installer} {_PACKAGES[name]}".removeprefix("sudo " * (not os.geteuid()))
        )
    if nearest := _nearest(name, failure.programs()):
        return Lesson(f"There is no program called {name}.", failure.replacing(name, nearest))
    advised = re.search(r"(?:sudo )?(?:apt|snap|dnf) install [\w.+-]+", failure.output)
    return Lesson(f"{name} is not installed, or is not on PATH.", advised[0] if advised else None)


def _upstream(failure: FailedCommand) -> Lesson | None:
    if match := re.search(r"git push --set-upstream (\S+) (\S+)", failure.output):
        return Lesson(
            "This branch has no upstream yet.", shlex.join(["git", "push", "--set-upstream", *match.groups()])
        )
    if match := re.search(r"git branch --set-upstream-to=([^/\s]+)/<branch> (\S+)", failure.output):
        remote = "origin" if match[1].startswith("<") else match[1]
        fix = shlex.join(["git", "branch", f"--set-upstream-to={remote}/{match[2]}"])
        return Lesson("This branch does not track a remote one.", fix)
    if re.search(r"\[rejected\].*\((?:fetch first|non-fast-forward)\)", failure.output):
        return Lesson("The remote has commits that you do not.", "git pull --rebase")
    return None


def _branch(failure: FailedCommand) -> Lesson | None:
    match = re.search(r"pathspec '([^']+)' did not match|invalid reference: (\S+)", failure.output)
    if not match or failure.words[:2] not in (["git", "checkout"], ["git", "switch"]) or "--" in failure.words:
        return None
    wrong, around = match[1] or match[2], failure.around
    reader = Caller(principal=USER, session="", cwd=around.cwd, env=around.env)
    right = _nearest(wrong, git.read(reader, "for-each-ref", "--format=%(refname:short)", "refs/heads").split())
    return Lesson(f"There is no branch {wrong}.", right and failure.replacing(wrong, shlex.quote(right)))


def _subcommand(failure: FailedCommand) -> Lesson | None:
    program, *arguments = [word for word in failure.words if word != "sudo"] or [""]
    wrong = next((word for word in arguments if re.fullmatch(r"[a-z][\w-]*", word) and word in failure.output), None)
    if not wrong or not re.search(r"unknown|not a \w+ command|no such (?:sub)?command|invalid", failure.output, re.I):
        return None
    suggested, known = _SUGGESTION.search(failure.output), _SUBCOMMANDS.get(program, "").split()
    right = suggested[1] if suggested else None if wrong in known else _nearest(wrong, known)
    return Lesson(f"{program} has no command {wrong}.", failure.replacing(wrong, right)) if right else None


def _missing_module(failure: FailedCommand) -> Lesson | None:
    if match := re.search(r"No module named '?(\w+)", failure.output):
        python = next((word for word in failure.words[:1] if "python" in word), "python3")
        fix = shlex.join([python, "-m", "pip", "install", _MODULES.get(match[1], match[1])])
        return Lesson(f"This Python has no {match[1]}; check the package's name before you install it.", fix)
    if match := re.search(r"Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)", failure.output):
        return Lesson(f"Node has no {match[1]} here.", f"npm install {match[1]}")
    return None


def _permission(failure: FailedCommand) -> Lesson | None:
    denied = r"permission denied|not permitted|are you root|must be (?:run as )?root|superuser|not (?:an )?executable"
    if not re.search(denied, failure.output, re.IGNORECASE) or "publickey" in failure.output or not failure.words:
        return None
    first = failure.words[0]
    path = failure.around.path(first)
    if "/" in first and path.is_file() and not path.stat().st_mode & 0o111:
        return Lesson(f"{first} is not executable.", f"chmod +x {shlex.quote(first)} && {failure.command}")
    if first in ("sudo", "cd") or not os.geteuid():
        return None
    simple = not re.search(r"[|&;<>]", failure.command)  # a redirection is the shell's, which sudo does not reach
    return Lesson(
        "You lack the permission.", f"sudo {failure.command if simple else 'sh -c ' + shlex.quote(failure.command)}"
    )


def _missing_path(failure: FailedCommand) -> Lesson | None:
    if not re.search(r"no such file|does not exist|did not match|cannot access|unknown command", failure.output, re.I):
        return None
    for word in failure.words:
        path = failure.around.path(word)
        named = word in failure.output or str(path) in failure.output
        if not named or word.startswith("-") or os.path.lexists(path) or failure.around.can_run(word):
            continue
        if failure.words[0] == "mkdir":
            return Lesson(f"The folder above {word} does not exist.", failure.replacing("mkdir", "mkdir -p"))
        if not _DESTRUCTIVE.isdisjoint(failure.words):  # a guess here would be somebody's other file
            return Lesson(f"There is no {word}.", None)
        if mended := _mended_path(path):
            pairs = dict(zip(path.parts, mended.parts, strict=True))
            right = "/".join(
                shlex.quote(pairs[part]) if pairs.get(part, part) != part else part for part in word.split("/")
            )
            return Lesson(f"There is no {word}.", failure.replacing(word, right))
    return None


def _mended_path(path: Path) -> Path | None:
    mended = Path("/")
    for part in path.parts[1:]:
        if os.path.lexists(mended / part):
            mended /= part
        elif os.access(mended, os.R_OK) and mended.is_dir() and (near := _nearest(part, os.listdir(mended))):
            mended /= near
        else:
            return None
    return mended
