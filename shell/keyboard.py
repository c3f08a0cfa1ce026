"""Decides, for each key press in turn, whether it is the program's, the waiting question's or the prompt's."""

from collections.abc import Callable
from typing import Protocol

from dwim.intents import slash
from dwim.intents.exchange import Exchange
from dwim.services.terminal.emulator import APPLICATION_CURSOR, BRACKETED_PASTE
from dwim.shell.keys import Press, for_program, split
from dwim.shell.session import Session
from dwim.widgets.editor import Editor
from dwim.widgets.plan import listed
from dwim.widgets.prompt import Menu

KEYS = {
    "submit": ("enter",),
    "newline": ("ctrl+j", "alt+enter", "shift+enter"),
    "complete": ("tab",),
    "previous": ("up", "ctrl+p"),
    "next": ("down", "ctrl+n"),
    "cancel": ("escape",),
    "interrupt": ("ctrl+c",),
    "delete_or_leave": ("ctrl+d",),
    "expand": ("ctrl+o",),
    "clear": ("ctrl+l",),
    "help": ("f1",),
    "page_up": ("pageup",),
    "page_down": ("pagedown",),
}
HELP = (
    ("Ctrl+J", "a new line in the prompt"),
    ("↑ ↓", "earlier lines"),
    ("Tab", "complete a /name"),
    ("Enter, e, Esc", "apply, edit or cancel a plan"),
    ("1 2 3", "answer a question"),
    ("Esc", "stop a long scan"),
    ("Ctrl+C", "stop the command, or clear the prompt"),
    ("Ctrl+O", "show all of a folded answer"),
    ("PgUp PgDn", "scroll; so does the wheel"),
    ("Ctrl+L", "clear the screen"),
    ("Ctrl+D", "leave"),
)


def _to(place: Callable[[Editor], int]) -> Callable[[Editor], None]:
    return lambda editor: setattr(editor, "cursor", place(editor))


def _kill(place: Callable[[Editor], int]) -> Callable[[Editor], None]:
    return lambda editor: editor.kill_to(place(editor))


_EDITS: dict[str, Callable[[Editor], None]] = {
    key: edit
    for keys, edit in {
        "left ctrl+b": _to(Editor.left),
        "right ctrl+f": _to(Editor.right),
        "alt+b ctrl+left alt+left": _to(Editor.word_left),
        "alt+f ctrl+right alt+right": _to(Editor.word_right),
        "home ctrl+a": _to(Editor.line_start),
        "end ctrl+e": _to(Editor.line_end),
        "backspace": lambda editor: editor.replace(editor.left(), editor.cursor),
        "delete": lambda editor: editor.replace(editor.cursor, editor.right()),
        "ctrl+w": _kill(Editor.argument_left),
        "alt+backspace": _kill(Editor.word_left),
        "alt+d": _kill(Editor.word_right),
        "ctrl+u": _kill(Editor.line_start),
        "ctrl+k": _kill(Editor.line_end),
        "ctrl+y": Editor.yank,
        "ctrl+t": Editor.transpose,
        "ctrl+_": Editor.undo,
    }.items()
    for key in keys.split()
}


class Screen(Protocol):
    helping: bool

    def scroll_transcript(self, rows: int | None, pages: int = 0) -> None: ...
    def clear_transcript(self) -> None: ...


class Keyboard:
    def __init__(self, session: Session, screen: Screen) -> None:
        self.editor = Editor()
        self.menu: Menu | None = None
        self._session, self._screen = session, screen
        self._actions = {key: getattr(self, f"_{action}") for action, keys in KEYS.items() for key in keys}
        self._recalled: tuple[int, str] | None = None
        """While walking the history: how far back, and what was in the prompt before."""
        self._pasted = False

    def press(self, press: Press) -> None:
        session = self._session
        if press.name == "report":
            return
        if press.name == "mouse":
            self._mouse(press)
        elif session.keys_go_to_shell:
            self._to_program(press)
        elif self._screen.helping and press.name in ("escape", "f1"):
            self._screen.helping = False
        else:
            self._screen.helping = False
            if not (session.waiting and not self.editor.text and self._answers(press, session.waiting)):
                self._to_prompt(press)

    def take_back(self, keys: bytes) -> None:
        """Type-ahead that no program read. If any of it was pasted, none of it runs until Enter."""
        text, pasted, self._pasted = keys.decode(errors="surrogateescape").replace("\0", ""), self._pasted, False
        for press in split(text)[0]:
            if pasted and press.name in ("enter", "tab"):
                press = Press("paste", press.raw, "\n" if press.name == "enter" else "\t")
            self.press(press)

    def _to_program(self, press: Press) -> None:
        shell = self._session.shell
        if press.name in ("shift+pageup", "shift+pagedown") and not shell.emulator.alternate:
            self._screen.scroll_transcript(0, -1 if press.name == "shift+pageup" else 1)
            return
        self._pasted |= press.name == "paste"
        self._screen.scroll_transcript(None)
        shell.send(for_program(press, shell.emulator.mode(APPLICATION_CURSOR), shell.emulator.mode(BRACKETED_PASTE)))

    def _mouse(self, press: Press) -> None:
        button = int(press.raw[3:].partition(";")[0])
        if button in (64, 65):
            self._screen.scroll_transcript(-3 if button == 64 else 3)

    def _answers(self, press: Press, exchange: Exchange) -> bool:
        """One key answers while the prompt is empty."""
        assert exchange.turn
        plan, options = exchange.turn.outcome.plan, exchange.turn.options
        rows = listed(plan) if plan and not plan.reverses and (press.name == "e" or exchange.picked is not None) else []
        if exchange.picked is not None:
            return self._edits_plan(press, exchange, rows)
        if press.name == "enter" and plan:
            self._session.answer(1)
        elif press.name == "e" and len(rows) > 1:
            exchange.picked = rows[0]
        elif press.name in [str(number + 1) for number in range(len(options))]:
            self._session.answer(int(press.name))
        else:
            return False
        self._screen.scroll_transcript(None)
        return True

    def _edits_plan(self, press: Press, exchange: Exchange, rows: list[int]) -> bool:
        assert exchange.picked is not None
        place = rows.index(exchange.picked)
        step = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10, " ": 1}.get(press.name)
        if press.name == " ":
            exchange.left_out ^= {exchange.picked}
        if step:
            exchange.picked = rows[max(0, min(len(rows) - 1, place + step))]
        elif press.name == "enter":
            self._session.answer(int(len(exchange.left_out) < len(rows)))
        elif press.name == "escape":
            exchange.picked, exchange.left_out = None, frozenset()
        elif press.text and not place and not exchange.left_out:  # that "e" was the start of "echo"
            exchange.picked = None
            self.editor.insert("e")
            return False
        else:
            return press.name != "ctrl+c"
        return True

    def _to_prompt(self, press: Press) -> None:
        before = self.editor.text
        if action := self._actions.get(press.name):
            action()
            return
        if edit := _EDITS.get(press.name):
            edit(self.editor)
        elif press.text:
            self.editor.insert(press.text)
        elif press.name.startswith("alt+") and len(press.raw) == 2:  # Esc, and then a key, too quickly to tell
            self._cancel()
            self.press(split(press.raw[1])[0][0])
        if self.editor.text != before:
            self._recalled = None
            self._offer_slash_commands()

    def _offer_slash_commands(self) -> None:
        text = self.editor.text
        is_name = text.startswith("/") and not any(character in text[1:] for character in "/ \n")
        found = slash.complete(text[1:], self._session.runtime.registry) if is_name else []
        self.menu = Menu([(f"/{c.name}", c.description) for c in found]) if found else None

    def _submit(self) -> None:
        if self.menu and self.menu.chosen is not None:
            self._complete()
        elif self.editor.text.strip():
            self.menu, self._recalled, self._pasted = None, None, False
            self._screen.scroll_transcript(None)
            self._session.submit(self.editor.take())

    def _newline(self) -> None:
        self.editor.insert("\n")

    def _complete(self) -> None:
        if menu := self.menu:
            self.editor.set(menu.items[menu.chosen or 0][0] + " ")
            self.menu = None

    def _previous(self) -> None:
        self._step(-1)

    def _next(self) -> None:
        self._step(1)

    def _step(self, step: int) -> None:
        if menu := self.menu:
            menu.chosen = (min(step, 0) if menu.chosen is None else menu.chosen + step) % len(menu.items)
        elif not self.editor.move_line(step):
            history = self._session.history
            back, draft = self._recalled or (0, self.editor.text)
            back = max(0, min(len(history), back - step))
            self._recalled = (back, draft)
            self.editor.set(history[-back] if back else draft)

    def _cancel(self) -> None:
        if self.menu:
            self.menu = None
        else:
            self._session.stop()
            self._screen.scroll_transcript(None)

    def _interrupt(self) -> None:
        if self._session.shell.phase == "starting":
            self._session.shell.send(b"\x03")
        self._session.stop()
        self.editor.set("")
        self.menu = self._recalled = None

    def _delete_or_leave(self) -> None:
        if self.editor.text:
            _EDITS["delete"](self.editor)
        else:
            self._session.submit(" exit")

    def _expand(self) -> None:
        if last := next((block for block in reversed(self._session.blocks) if isinstance(block, Exchange)), None):
            last.expanded = not last.expanded

    def _clear(self) -> None:
        self._screen.clear_transcript()

    def _help(self) -> None:
        self._screen.helping = True

    def _page_up(self) -> None:
        self._screen.scroll_transcript(0, -1)

    def _page_down(self) -> None:
        self._screen.scroll_transcript(0, 1)
