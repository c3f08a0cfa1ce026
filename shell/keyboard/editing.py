"""Readline's keys."""

from collections.abc import Callable

from dwim.widgets.editor import Editor

Edit = Callable[[Editor], None]


def _to(place: Callable[[Editor], int]) -> Edit:
    return lambda editor: setattr(editor, "cursor", place(editor))


def _kill(place: Callable[[Editor], int]) -> Edit:
    return lambda editor: editor.kill_to(place(editor))


def _recase(change: Callable[[str], str]) -> Edit:
    return lambda e: e.replace(e.cursor, e.word_right(), change(e.text[e.cursor : e.word_right()]))


_BY_KEYS: dict[str, Edit] = {
    "left ctrl+b": _to(Editor.left),
    "right ctrl+f": _to(Editor.right),
    "alt+b ctrl+left alt+left": _to(Editor.word_left),
    "alt+f ctrl+right alt+right": _to(Editor.word_right),
    "home ctrl+a": _to(Editor.line_start),
    "end ctrl+e": _to(Editor.line_end),
    "backspace": lambda editor: editor.replace(editor.left(), editor.cursor),
    "delete ctrl+d": lambda editor: editor.replace(editor.cursor, editor.right()),
    "ctrl+w": _kill(Editor.argument_left),
    "alt+backspace": _kill(Editor.word_left),
    "alt+d": _kill(Editor.word_right),
    "ctrl+u": _kill(Editor.line_start),
    "ctrl+k": _kill(Editor.line_end),
    "ctrl+y": Editor.yank,
    "ctrl+t": Editor.transpose,
    "alt+t": Editor.transpose_words,
    "ctrl+_": Editor.undo,
    "alt+u": _recase(str.upper),
    "alt+l": _recase(str.lower),
}
EDITS = {key: edit for keys, edit in _BY_KEYS.items() for key in keys.split()}
