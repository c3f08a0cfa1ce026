"""`find`: where it looks, what it runs, and whether it writes."""

import re
from dataclasses import dataclass, field

from dwim.services.scrutiny.findings import ANY, NAME, Words, shown

_ALONE = frozenset(
    """( ) ! , -a -and -o -or -not -print -print0 -ls -prune -quit -empty -true -false -readable -writable -executable
    -nouser -nogroup -depth -d -xdev -mount -follow -daystart -noleaf -nowarn -ignore_readdir_race -H -L -P -E -s -x
    -O1 -O2 -O3 --help -help --version -version""".split()
)
_WITH_A_VALUE = re.compile(
    r"-(?:i?(?:name|lname|path|wholename|regex)|x?type|size|perm|user|group|uid|gid|links|inum|samefile|used|fstype"
    r"|[acmB](?:time|min|newer)|newer(?:[acmB][acmBt])?|m(?:ax|in)depth|regextype|printf|context)"
)
_WRITING = ("-delete", "-fprint", "-fprint0", "-fprintf", "-fls")


@dataclass
class Search:
    places: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    commands: list[Words] = field(default_factory=list)
    change: str = ""


def read_find(words: Words) -> Search:
    search, rest, has_begun = Search(), iter(words), False
    for word in rest:
        if word in ("-exec", "-execdir", "-ok", "-okdir"):
            command: list[str] = []
            for inner in rest:
                if inner == ";" or (inner == "+" and command[-1:] == ["{}"]):
                    command += command[-1:] * (inner == "+")
                    break
                command.append(inner)
            if any(inner.startswith(ANY) for inner in command) and not search.change:
                search.change = "a word that is known only when it runs could end find's command"
            search.commands.append(tuple(inner.replace("{}", NAME) for inner in command))
        elif _WITH_A_VALUE.fullmatch(word):
            value = next(rest, "")
            search.names += [value] * word.endswith(("name", "path"))
        elif word in _WRITING:
            search.change = f"find {word} {'deletes' if word == '-delete' else 'writes'}"
        elif word.startswith(("-", ANY)) and word not in _ALONE:
            search.change = search.change or f"find {shown(word)} is not known to only read"
        elif word not in _ALONE and not has_begun:
            search.places.append(word)
        has_begun |= bool(search.places) and word.startswith("-")
    search.places = search.places or ["."]
    return search
