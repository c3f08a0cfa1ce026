"""How a rule's values are matched. One that allows is read narrowly, and one that restricts is read widely."""

import os
import re
import shlex
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from dwim.services.capability.context import USER
from dwim.services.scrutiny.findings import Words, is_known

_WILD = re.compile(r"[*?\[]")


def names_principal(patterns: Sequence[str], principal: str) -> bool:
    """`agent` stands for `agent:*` too, and `tidy` for `*:tidy`. Only `user` itself names the user."""
    if principal == USER:
        return any(pattern.lower() == USER for pattern in patterns)
    names = (principal.lower(), *principal.lower().split(":", 1))
    return not patterns or any(fnmatchcase(n, p.lower()) for p in patterns if p.lower() != USER for n in names)


def names_capability(patterns: Sequence[str], name: str) -> bool:
    return any(fnmatchcase(name, pattern.lower().lstrip("/").replace("-", "_")) for pattern in patterns)


def names_host(pattern: str, host: str, widely: bool) -> bool:
    """With no port, any. The host `*` is one that cannot be told."""
    pattern, (name, port) = pattern.lower(), _split(host)
    wanted, wanted_port = _split(pattern)
    if pattern == "*" or (widely and host == "*"):
        return True
    fits = name.endswith(wanted[1:]) if wanted.startswith("*.") else name == wanted
    return fits and (not wanted_port or port == wanted_port or (not port and (widely or wanted_port in ("80", "443"))))


def _split(host: str) -> tuple[str, str]:
    parts = re.fullmatch(r"(.*?)\.?(?::(\d+))?", host, re.DOTALL)
    assert parts
    return parts[1], parts[2] or ""


@lru_cache(maxsize=4096)
def words_of(command: str) -> Words:
    return tuple(shlex.split(command))


def could_be_program(pattern: str, program: str) -> bool:
    first = words_of(pattern)[0]
    return first == program or fnmatchcase(program, first) or fnmatchcase(*map(os.path.basename, (program, first)))


def starts_command(pattern: str, words: Words, exact: bool) -> bool:
    """An exact pattern has no wildcards, and is the whole command."""
    wanted = words_of(pattern)
    if exact:
        return wanted == words
    pairs = zip(wanted, words, strict=False)
    return len(wanted) <= len(words) and all(is_known(word) and fnmatchcase(word, each) for each, word in pairs)


def could_be_command(pattern: str, words: Words, exact: bool, only_reads: bool) -> bool:
    """`rm -rf` covers `/bin/rm x -f -r`. Where a command changes things, a word that is not known yet could be any."""
    program, *wanted = words_of(pattern)
    if not words or not fnmatchcase(os.path.basename(words[0]), os.path.basename(program)):
        return False
    verb = "".join(words[1:2])
    if program == "git" and wanted and wanted[0][0] != "-" and is_known(verb) and not fnmatchcase(verb, wanted[0]):
        return False
    if not (only_reads or all(map(is_known, words))):
        return True
    letters = {letter for word in words[1:] if re.fullmatch(r"-\w+", word) for letter in word[1:]}

    def is_there(each: str) -> bool:
        shortened = (word for word in words[1:] if len(word) > 3 and word.startswith("--"))
        return (
            any(fnmatchcase(word, each) or word.startswith(f"{each}=") for word in words[1:])
            or any(each.startswith(word.partition("=")[0]) for word in shortened)
            or bool(re.fullmatch(r"-\w+", each) and letters.issuperset(each[1:]))
        )

    return all(map(is_there, wanted)) and not (exact and len(words) > len(wanted) + 1)


class PathPattern:
    """It covers all that is below what it matches. One that does not start at / or ~ may stand in any folder."""

    def __init__(self, pattern: str, home: str) -> None:
        pattern = re.sub(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)", lambda _: escaped(home), pattern.strip())
        names = [name for name in pattern.split("/") if name not in ("", ".")]
        while names[-1:] == ["**"] and (len(names) > 1 or pattern.startswith("/")):
            names.pop()
        self.stems: tuple[str, ...] = ()
        """The folder in which all that it matches lies, as written and with its links resolved."""
        if pattern.startswith("/"):
            plain = next((at for at, name in enumerate(names) if _WILD.search(re.sub(r"\[.\]", "", name))), len(names))
            stem = os.path.normpath("/" + re.sub(r"\[(.)\]", r"\1", "/".join(names[:plain])))
            self.stems, names = tuple({stem, os.path.realpath(stem)}), names[plain:]
        self.is_plain = bool(self.stems and not names)
        start = "|".join(re.escape(stem.rstrip("/")) for stem in self.stems) if self.stems else ".*"
        self.regex = re.compile(f"(?:{start}){''.join(map(_regex_of, names))}(?:/|$)", re.DOTALL)

    def covers(self, path: str) -> bool:
        return self.regex.match(path) is not None

    def reaches_into(self, folder: str) -> bool:
        return any(is_within(stem, folder) for stem in self.stems)


def any_of(patterns: Iterable[PathPattern]) -> re.Pattern[str]:
    return re.compile("|".join(each.regex.pattern for each in patterns) or "(?!)", re.DOTALL)


def escaped(path: str) -> str:
    return _WILD.sub(r"[\g<0>]", path)


def is_within(path: str, folder: str) -> bool:
    return path.startswith(folder) and (folder == "/" or path[len(folder) : len(folder) + 1] in ("", "/"))


def _regex_of(name: str) -> str:
    if name == "**":
        return "(?:/.*)?"
    meanings = {"?": "[^/]"}

    def translate(found: re.Match[str]) -> str:
        if found[1]:
            return "[" + re.sub(r"^!(?=.)", "^/", re.sub(r"[\\\[^&~|]", r"\\\g<0>", found[1])) + "]"
        return "[^/]*" if found[0][0] == "*" else meanings.get(found[0], re.escape(found[0]))

    return "/" + re.sub(r"\[([^\]]+)\]|\*+|.", translate, name, flags=re.DOTALL)
