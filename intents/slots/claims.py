"""One attempt to read a line as one capability: what its slots have taken so far, and what is left."""

from collections.abc import Callable, Collection

from dwim.intents.slots.line import CLAIMED, Line, Mention


class Claims:
    def __init__(self, line: Line, is_wording: Callable[[str], bool], changes: bool, readers: Collection[str]) -> None:
        self.line = line
        self.around = line.around
        self.changes = changes
        self.readers = readers
        """Those of all the capability's slots, so that one can leave to another what suits that better."""
        self.is_wording = is_wording
        """Whether a word is just the capability's own wording, and so is no value."""
        self.optional: Collection[str] = ()
        """The readers of the slots that may stay empty."""
        self.mentions = list(line.mentions)
        self.loose = [index for index, word in enumerate(line.free) if word != CLAIMED]

    def of(self, *kinds: str, markers: Collection[str] | None = None) -> list[Mention]:
        return [m for m in self.mentions if m.kind in kinds and (markers is None or m.marker in markers)]

    def take(self, mention: Mention) -> Mention:
        self.mentions.remove(mention)
        return mention

    def take_tokens(self, start: int, end: int) -> str:
        """The text as typed. Mentions within it were a misreading, and go with it."""
        self.loose = [index for index in self.loose if not start <= index < end]
        self.mentions = [m for m in self.mentions if not (start <= m.start < end or start < m.end <= end)]
        return " ".join(token.text for token in self.line.tokens[start:end])

    def strange_runs(self) -> list[tuple[int, int]]:
        """Stretches of loose words that are not the capability's wording."""
        runs: list[tuple[int, int]] = []
        for index in self.loose:
            if not self.is_wording(self.line.word(index)):
                joins = runs and runs[-1][1] == index
                runs.append((runs.pop()[0] if joins else index, index + 1))
        return runs

    def words(self, mention: Mention) -> list[str]:
        return [token.word for token in self.line.tokens[mention.start : mention.end]]
