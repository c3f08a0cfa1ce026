"""Phrases with their marks: `{a value}`, `<a target>`, and `[what no slot can express]`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from dwim.intents.slots.claims import Role
from dwim.intents.slots.line import Line
from dwim.services.capability.declaration import Capability

OUT_OF_SCOPE = "none"
OUT_OF_SCOPE_FILE = Path(__file__).with_name("out_of_scope.phrases")
# A bracket inside a word belongs to a pattern, as in *.[ch].
_MARK = re.compile(r"(?<!\$)\{([^{}]+)\}|<([^\s<>](?:[^<>]*[^\s<>-])?)>|(?<![^\s(])\[(.+?)\](?![^\s,.?!;:)])")


@dataclass(frozen=True)
class Phrase:
    label: str
    """The intent, and any choice that is not its default: `service action=reload`."""
    text: str
    marks: tuple[tuple[int, int, Role], ...] = ()

    @classmethod
    def marked(cls, label: str, source: str) -> "Phrase":
        text, marks, position = "", [], 0
        for match in _MARK.finditer(source):
            assert match.lastindex
            text += source[position : match.start()]
            inner = cls.marked(label, match[match.lastindex]).text
            marks.append((len(text), len(text) + len(inner), Role(match.lastindex)))
            text, position = text + inner, match.end()
        return cls(label, text + source[position:], tuple(marks))

    @property
    def intent(self) -> str:
        return self.label.partition(" ")[0]

    def roles(self, line: Line) -> list[Role]:
        return [
            next((role for start, end, role in self.marks if start < token.end and token.start < end), Role.WORDING)
            for token in line.tokens
        ]


def read_phrases(files: Iterable[Path], capabilities: Iterable[Capability]) -> Iterator[Phrase]:
    for capability in capabilities:
        yield from (
            Phrase.marked(capability.name, phrase)
            for phrase in capability.phrases
            if not (capability.opens or capability.guides)
        )
    for path in files:
        label = ""
        for line in map(str.strip, path.read_text(encoding="utf-8-sig", errors="replace").splitlines()):
            if line.startswith("# "):
                name, *choices = line[2:].lower().split()
                label = " ".join([name, *sorted(choices)])
            elif line and label:
                yield Phrase.marked(label, line)
