"""A command in plain words, since the encoder knows English and not flags.

In `glossary.txt` a program stands at the margin with what it does, and below it the words that say what a use of it
is for. `|` separates alternatives, `*` is a wildcard, and `(any)` stands for any program.
"""

import fnmatch
import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache
from pathlib import Path

from dwim.services.memory.entry import Entry

GLOSSARY = Path(__file__).with_name("glossary.txt")
_ANY, _LONGEST = "(any)", 1000
_BREAK = re.compile(r"\|\|?|&&|;|\$\(|[<>]\(|[`\n]|\s-(?:exec|ok)(?:dir)?\s(?=\w)")
_WORD = re.compile(r"[^\s\"'()\\]+")
_RUNS_ANOTHER = frozenset(
    """sudo doas xargs nohup timeout watch env nice ionice time exec command parallel ssh do then if while until else
    sh bash zsh eval strace flock setsid stdbuf su npx pipx uv uvx poetry bundle python python3 alias ! {""".split()
)


class _Program:
    def __init__(self, about: str, lines: Sequence[str]) -> None:
        self.about, self._lines = about, lines

    @cached_property
    def _keys(self) -> tuple[dict[str, str], list[tuple[re.Pattern[str], str]]]:
        pairs = [line.strip().partition(": ") for line in self._lines]
        keys = {key.strip(): meaning for said, _, meaning in pairs for key in said.split(" | ")}
        wild = [(key.replace("[", "[[]").replace("?", "[?]"), meaning) for key, meaning in keys.items() if "*" in key]
        patterns = [(fnmatch.translate(key).replace(".*", r"\S*"), meaning) for key, meaning in wild]
        return keys, [(re.compile(pattern), meaning) for pattern, meaning in patterns]

    def meanings(self, words: Sequence[str]) -> Iterator[str]:
        """The longest key wins."""
        at = 0
        while at < len(words):
            runs = ((size, self._meaning(" ".join(words[at : at + size]))) for size in (3, 2, 1))
            size, meaning = next(((s, m) for s, m in runs if m and at + s <= len(words)), (1, ""))
            yield from [meaning] if meaning else filter(None, map(self._meaning, _pieces(words[at])))
            at += size

    def _meaning(self, said: str) -> str:
        exact, patterns = self._keys
        return exact.get(said) or next((meaning for pattern, meaning in patterns if pattern.match(said)), "")


@cache
def _glossary() -> dict[str, _Program]:
    programs: dict[str, _Program] = {}
    for section in re.split(r"\n(?=\S)", GLOSSARY.read_text(encoding="utf-8")):
        head, *lines = section.splitlines()
        names, _, about = head.partition(": ")
        programs |= dict.fromkeys(names.split(), _Program(about, lines))
    return programs


def gloss_of(entry: Entry) -> str:
    if entry.kind == "lesson":
        return f"the fix for an error; {gloss(entry.text)}"
    return gloss(entry.text) if entry.kind == "command" else ""


def gloss(command: str) -> str:
    """It reads any shell's line, and a broken one, so it splits by marks and has no parse tree."""
    return "; ".join(dict.fromkeys(each for part in _BREAK.split(command[:_LONGEST]) for each in _said(part.strip())))


@lru_cache(1 << 15)
def _said(part: str) -> list[str]:
    words, said = _WORD.findall(part), list[str]()
    for program, arguments in _programs(words):
        said += [program.about, *program.meanings(arguments)]
    return [*said, *_glossary()[_ANY].meanings(words[1:] if words and words[0] in _glossary() else words)]


def _programs(words: Sequence[str]) -> Iterator[tuple[_Program, Sequence[str]]]:
    """The first word's, and that of the command which it runs."""
    glossary = _glossary()
    for at, word in enumerate(words):
        name = os.path.basename(word)
        if name in glossary:
            later = (place for place in range(at + 1, len(words)) if words[place] in glossary)
            inner = next(later, None) if name in _RUNS_ANOTHER else None
            yield glossary[name], words[at + 1 : inner]
            yield from _programs(words[inner:]) if inner else ()
        if name in glossary or (name not in _RUNS_ANOTHER and "=" not in word):
            return


def _pieces(word: str) -> list[str]:
    """-xzf is three options, --name=value is one, and a name has parts."""
    if word.startswith("--"):
        return [word.replace("=", " ", 1), word.partition("=")[0]] if "=" in word else []
    if letters := re.match(r"-([A-Za-z]{1,6})", word):
        return [f"-{letter}" for letter in letters[1]]
    return re.findall(r"[A-Za-z][A-Za-z0-9]+", word.removeprefix("/dev"))
