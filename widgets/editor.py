"""The text in the prompt, and readline's ways of changing it."""

import re
import unicodedata

_WORD = re.compile(r"\W*\w*")
_ARGUMENT = re.compile(r"\s*\S*")


class Editor:
    def __init__(self) -> None:
        self.text = ""
        self.cursor = 0
        self._killed = ""
        self._kill_ended: tuple[str, int] | None = None
        self._earlier: list[tuple[str, int]] = []

    def set(self, text: str, cursor: int | None = None) -> None:
        if text != self.text:
            self._earlier = [*self._earlier[-200:], (self.text, self.cursor)]
        self.text, self.cursor = text, len(text) if cursor is None else cursor

    def take(self) -> str:
        text = self.text
        self.text, self.cursor, self._earlier = "", 0, []
        return text

    def insert(self, text: str) -> None:
        self.replace(self.cursor, self.cursor, text)

    def replace(self, start: int, end: int, text: str = "") -> None:
        self.set(self.text[:start] + text + self.text[end:], start + len(text))

    def kill_to(self, other: int) -> None:
        """Kills that follow one another are yanked back as one."""
        start, end = sorted((self.cursor, other))
        if start < end:
            held = self._killed if self._kill_ended == (self.text, self.cursor) else ""
            self._killed = self.text[start:end] + held if other < self.cursor else held + self.text[start:end]
            self.replace(start, end)
            self._kill_ended = (self.text, self.cursor)

    def yank(self) -> None:
        self.insert(self._killed)

    def undo(self) -> None:
        if self._earlier:
            self.text, self.cursor = self._earlier.pop()

    def transpose(self) -> None:
        at = min(self.cursor, len(self.text) - 1)
        if at > 0:
            self.replace(at - 1, at + 1, self.text[at] + self.text[at - 1])

    def transpose_words(self) -> None:
        end = self.word_right()
        self.replace(0, end, re.sub(r"(\w+)(\W+)(\w+)(\W*)$", r"\3\2\1\4", self.text[:end]))

    def move_line(self, step: int) -> bool:
        """False at the first or the last line, where the key means history."""
        start = self.line_start()
        if start == 0 if step < 0 else self.line_end() == len(self.text):
            return False
        column = self.cursor - start
        self.cursor = start - 1 if step < 0 else self.line_end() + 1
        self.cursor = min(self.line_start() + column, self.line_end())
        return True

    def left(self) -> int:
        at = max(0, self.cursor - 1)
        while at and self._joins(at):
            at -= 1
        return at

    def right(self) -> int:
        at = min(len(self.text), self.cursor + 1)
        while at < len(self.text) and self._joins(at):
            at += 1
        return at

    def word_left(self) -> int:
        return self.cursor - self._span(_WORD, self.text[: self.cursor][::-1])

    def argument_left(self) -> int:
        return self.cursor - self._span(_ARGUMENT, self.text[: self.cursor][::-1])

    def word_right(self) -> int:
        return self.cursor + self._span(_WORD, self.text[self.cursor :])

    def line_start(self) -> int:
        return self.text.rfind("\n", 0, self.cursor) + 1

    def line_end(self) -> int:
        end = self.text.find("\n", self.cursor)
        return len(self.text) if end < 0 else end

    def _joins(self, at: int) -> bool:
        """Whether a character is part of the one before it: an accent, or a piece of an emoji."""
        return unicodedata.category(self.text[at]) in ("Mn", "Me") or "\u200d" in self.text[at - 1 : at + 1]

    @staticmethod
    def _span(pattern: re.Pattern[str], text: str) -> int:
        match = pattern.match(text)
        return match.end() if match else 0
