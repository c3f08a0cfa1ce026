"""vi's command mode, on the prompt's editor."""

import re

from dwim.widgets.editor import Editor

_MOTION = r"[hlwWbBeE0^$;, ]|[fFtT].|[ia][wW]"
_COMMAND = re.compile(r"(?P<count>[1-9]\d{0,2})?(?:(?P<verb>[dcy])(?P<more>[1-9]\d?)?)?(?P<rest>.*)", re.DOTALL)
_SHORT = {"x": "dl", "X": "dh", "D": "d$", "C": "c$", "s": "cl", "S": "cc", "Y": "y$"}
_PAIRS = ('""', "''", "``", "()", "[]", "{}")
_WORDS = {"w": r"\w+|[^\w\s]+", "W": r"\S+"}


class Vi:
    def __init__(self, editor: Editor) -> None:
        self.commanding = self.overwriting = False
        self._editor = editor
        self._typed = self._yanked = self._search = self._last_change = ""

    def leave_insert(self) -> None:
        editor = self._editor
        if not self.commanding:
            editor.cursor = max(editor.line_start(), editor.left())
        self.commanding, self.overwriting, self._typed = True, False, ""

    @property
    def expects_more(self) -> bool:
        return bool(self._typed)

    def type(self, character: str) -> None:
        typed, self._typed = self._typed + character, ""
        parts = _COMMAND.fullmatch(re.sub(r"^(\d*)([xXDCsSY])$", lambda m: m[1] + _SHORT[m[2]], typed))
        assert parts
        count, verb, rest = int(parts["count"] or 1) * int(parts["more"] or 1), parts["verb"], parts["rest"]
        before = self._editor.text
        if rest in ("", "f", "F", "t", "T", "r") or (verb and rest in ("i", "a")):
            self._typed = typed
        elif rest == "." and not verb:
            for repeated in self._last_change:
                self.type(repeated)
        elif verb:
            self._operate(verb, rest, count)
        elif re.fullmatch(_MOTION, rest):
            self._editor.cursor = self._target(rest, count)[0]
        else:
            self._simple(rest, count)
        editor = self._editor
        if editor.text != before and self.commanding and rest not in ("u", "."):
            self._last_change = typed
        if self.commanding and editor.cursor == editor.line_end():
            editor.cursor = max(editor.line_start(), editor.left())

    def _simple(self, command: str, count: int) -> None:
        editor = self._editor
        at, text = editor.cursor, editor.text
        entries = {
            "i": at,
            "a": min(editor.right(), editor.line_end()),
            "I": editor.line_start(),
            "A": editor.line_end(),
        }
        if command in entries:
            editor.cursor, self.commanding = entries[command], False
        elif command == "R":
            self.commanding, self.overwriting = False, True
        elif command in ("p", "P"):
            editor.cursor = entries["a" if command == "p" else "i"]
            editor.insert(self._yanked * count)
            editor.cursor = editor.left()
        elif command == "u":
            editor.undo()
        elif command == "~":
            editor.replace(at, at + count, text[at : at + count].swapcase())
        elif command[0] == "r" and at + count <= editor.line_end():
            editor.set(text[:at] + command[1] * count + text[at + count :], at + count - 1)

    def _operate(self, verb: str, motion: str, count: int) -> None:
        editor = self._editor
        if motion == verb:
            start, end = editor.line_start(), editor.line_end()
        elif motion in ("iw", "aw", "iW", "aW"):
            pattern = rf"(?:{_WORDS[motion[1]]}){' *' * (motion[0] == 'a')}|\s+"
            spans = (word.span() for word in re.finditer(pattern, editor.text) if word.end() > editor.cursor)
            start, end = next(spans, (editor.cursor,) * 2)
        elif motion[0] in "ia" and (pair := next((pair for pair in _PAIRS if motion[1] in pair), None)):
            left, right = map(re.escape, pair)
            enclosed = (m.span() for m in re.finditer(f"{left}[^{left}{right}]*{right}", editor.text))
            if (span := next((span for span in enclosed if span[1] > editor.cursor), None)) is None:
                return
            start, end = span[0] + (motion[0] == "i"), span[1] - (motion[0] == "i")
        elif re.fullmatch(_MOTION, motion):
            to_word_end = verb == "c" and motion in "wW" and editor.text[editor.cursor : editor.cursor + 1].strip()
            target, inclusive = self._target(
                {"w": "e", "W": "E"}[motion] if to_word_end else motion, count, bool(to_word_end)
            )
            start, end = sorted((editor.cursor, target + inclusive))
        else:
            return
        self._yanked = editor.text[start:end]
        if verb != "y":
            editor.replace(start, end)
        editor.cursor, self.commanding = start, verb != "c"

    def _target(self, motion: str, count: int, from_here: bool = False) -> tuple[int, bool]:
        """Where a motion leads, and whether an operator takes the character there too."""
        editor = self._editor
        at, text, start, end = editor.cursor, editor.text, editor.line_start(), editor.line_end()
        if motion in (";", ","):
            motion = self._search[:1].swapcase() + self._search[1:] if motion == "," else self._search
        elif len(motion) == 2:
            self._search = motion
        if len(motion) == 2 and motion[0] in "fFtT":
            forward, short = motion[0].islower(), motion[0] in "tT"
            places = [
                i for i in (range(at + 1, end) if forward else range(at - 1, start - 1, -1)) if text[i] == motion[1]
            ]
            return (
                (places[count - 1] + short * (-1 if forward else 1), forward) if len(places) >= count else (at, False)
            )
        if motion and motion in "wWbBeE":
            words = list(re.finditer(_WORDS["W" if motion.isupper() else "w"], text))
            places = {
                "w": [word.start() for word in words if word.start() > at] + [len(text)],
                "b": [word.start() for word in reversed(words) if word.start() < at] + [0],
                "e": [word.end() - 1 for word in words if word.end() - 1 > at - from_here] + [max(0, len(text) - 1)],
            }[motion.lower()]
            return places[min(count, len(places)) - 1], motion in "eE"
        first = end - len(text[start:end].lstrip())
        simple = {"h": max(start, at - count), "l": min(end, at + count), " ": min(end, at + count)}
        return (simple | {"0": start, "^": first, "$": end}).get(motion, at), False
