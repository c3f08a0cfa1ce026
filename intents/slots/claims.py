"""One attempt to read a line as one capability: what its slots have taken so far, and what is left."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import cache
from pathlib import Path

from dwim.intents.lexicon import ASKING, COMMON_WORDS, FUNCTION_WORDS, stem
from dwim.intents.slots.line import CLAIMED, QUOTED, Line, Mention
from dwim.services.capability.declaration import Capability


class Role(IntEnum):
    WORDING = 0
    """Part of how the request is put, or of something that a parser reads."""
    VALUE = 1
    TARGET = 2
    CONDITION = 3
    """It asks for what no slot can express."""


Tags = Sequence[Sequence[float]]
"""For each token, the chance of each role."""

VALUE_READERS = frozenset({"words", "word", "names", "person", "address", "command", "place"})
TARGET_READERS = frozenset({"name", "destination", "mode"})
_WORTH_A_TRY = 0.15
_CUES = frozenset("say says saying the phrase text string term and call name it".split())


@cache
def roles_taken(capability: Capability) -> tuple[Role, ...]:
    readers = capability.readers
    return (Role.VALUE,) * bool(readers & VALUE_READERS) + (Role.TARGET,) * bool(readers & TARGET_READERS)


class Claims:
    def __init__(self, line: Line, capability: Capability, tags: Tags, usual: Mapping[str, int]) -> None:
        self.line, self.around, self.capability, self.tags = line, line.around, capability, tags
        self.usual = usual
        """How often each stem is mere wording in the capability's phrases."""
        self.changes, self.readers = capability.changes, capability.readers
        self.mentions = [self._in_the_project(m) for m in line.mentions if not self._is_own_wording(m)]
        self.loose = [index for index, word in enumerate(line.free) if word != CLAIMED]
        self.spoken: set[int] = set()
        """The tokens that were taken as free text."""
        self.required = False
        """Whether the slot that is being read must be filled."""
        self.doubts: dict[Path, Sequence[Path]] = {}
        """Places that could be any of several."""
        self.sureness = 1.0
        """That the free text starts and ends where it was taken to."""
        self.is_choosing = False
        """Whether its files are picked by what they are like, and not named one by one."""
        self.names_its_files = False
        """Whether it names its files or folders, and says nothing else of them."""
        self.picked_line: int | None = None
        """The line of the search result that is referred to."""

    @property
    def needs_files(self) -> bool:
        return any(p.required and p.slot.reader == "files" for p in self.capability.parameters)

    def of(self, *kinds: str, markers: Collection[str] | None = None) -> list[Mention]:
        return [m for m in self.mentions if m.kind in kinds and (markers is None or m.marker in markers)]

    def take(self, mention: Mention) -> Mention:
        self.mentions.remove(mention)
        return mention

    def take_tokens(self, start: int, end: int) -> str:
        """The text as typed. A mention that overlaps it was a misreading, so its other words come loose."""
        overlapping = [m for m in self.mentions if m.start < end and start < m.end]
        freed = {index for mention in overlapping for index in range(mention.start, mention.end)}
        for mention in overlapping:  # but "that say" only leads up to the text
            cue = range(mention.start, start)
            if mention.kind in ("content", "named") and all(self.line.word(index) in _CUES for index in cue):
                freed.difference_update(cue)
        self.spoken.update(range(start, end))
        self.mentions = [mention for mention in self.mentions if mention not in overlapping]
        self.loose = sorted((freed | {*self.loose}) - self.spoken)
        return self.line.typed(start, end)

    def spans(self, role: Role, least: float = 0.5) -> list[tuple[int, int]]:
        """The stretches of tokens, not yet taken, that have a role. A slot that must be filled settles for less."""
        open_ = {*self.loose, *(index for m in self.mentions for index in range(m.start, m.end))}
        chances = {index: self.tags[index][role] for index in sorted(open_)}
        if self.required and _WORTH_A_TRY < (best := max(chances.values(), default=0)) < least:
            least = best * 0.8
        elif _WORTH_A_TRY < (best := max(chances.values(), default=0)) < least and self._is_news(chances, best):
            least = best
        runs: list[tuple[int, int]] = []
        for index in (index for index, chance in chances.items() if chance >= least):
            joins = runs and runs[-1][1] == index
            runs.append((runs.pop()[0] if joins else index, index + 1))
        return runs

    def _is_news(self, chances: Mapping[int, float], best: float) -> bool:
        """Whether the likeliest word is one that the capability's phrases never have, so that it must be a value."""
        word = next(self.line.word(index) for index, chance in chances.items() if chance == best)
        is_plain = word in FUNCTION_WORDS | COMMON_WORDS | ASKING or stem(word) in self.usual or word.isdigit()
        return bool(self.usual) and not (is_plain or self.capability.careful or "files" in self.readers)

    def take_marked(self, start: int, end: int, role: Role) -> str:
        """Takes free text. It is as sure as the least sure of its words, and of the loose words beside it."""
        if end - start > 1 or self.line.word(start) != QUOTED:
            beside = (1 - self.tags[index][role] for index in (start - 1, end) if index in self.loose)
            self.sureness = min(self.sureness, *(self.tags[index][role] for index in (start, end - 1)), *beside)
        return self.take_tokens(start, end)

    def words(self, mention: Mention) -> list[str]:
        return [token.word for token in self.line.tokens[mention.start : mention.end]]

    def _is_own_wording(self, mention: Mention) -> bool:
        """ "Executable" chooses no files in "make it executable", as it does in "the executable files"."""
        own, following = self.capability.words, self.line.mention_at(mention.end)
        is_adjective = following is not None and following.kind in ("kind", "type") and mention.start > 0
        return bool(own) and not is_adjective and all(word in own for word in self.words(mention))

    def _in_the_project(self, mention: Mention) -> Mention:
        """In a change, "the root folder" is the project's."""
        is_root = mention.kind == "path" and re.fullmatch(r"(?:the )?root (?:folder|dir\w*)", mention.value.text)
        if not (self.changes and is_root and self.around.exists((top := self.around.project()) / ".git")):
            return mention
        return replace(mention, value=mention.value._replace(path=top))

    def says(self, *words: str) -> bool:
        return any(self.line.word(index) in words for index in self.loose)
