"""What the prompt's own keys do."""

import re

from dwim.intents.exchange import Exchange
from dwim.intents.expansion import expand_history
from dwim.services.terminal.block import CommandBlock
from dwim.shell import detours
from dwim.shell.background import in_thread
from dwim.shell.keyboard.browsing import Finding, PickingBlock
from dwim.shell.keyboard.completing import Completing
from dwim.shell.keyboard.editing import EDITS
from dwim.shell.keyboard.keymap import DEFAULTS, Keymap
from dwim.shell.keyboard.mode import Mode, Screen
from dwim.shell.keyboard.pickers import HistoryPicker, Picker
from dwim.shell.keyboard.reminiscing import Reminiscing
from dwim.shell.keyboard.tending import Tending
from dwim.shell.keyboard.vi import Vi
from dwim.shell.keys import Press, split
from dwim.shell.recall import fuzzy
from dwim.shell.session import Session
from dwim.widgets.editor import Editor

_FIXED = {
    "enter": "submit", "up": "previous", "ctrl+p": "previous", "down": "next", "ctrl+n": "next", "escape": "cancel",
    "ctrl+c": "interrupt", "shift+tab": "complete_back", "alt+.": "last_argument", "alt+#": "comment_out",
    "ctrl+z": "send_backstage",
}  # fmt: skip
_IN_VI = {"k": "previous", "j": "next", "v": "edit_in_editor", "/": "search_history"}


class Prompting:
    def __init__(self, session: Session, screen: Screen) -> None:
        self.editor = Editor()
        self.mode: Mode | None = None
        self.keymap = Keymap(session.runtime.settings.keys)
        self.completing, self.vi = Completing(session, self.editor), Vi(self.editor)
        self._session, self._screen = session, screen
        self._recalled: tuple[int, list[str]] | None = None
        """While walking the history: how far back, in which lines. The first is what was in the prompt before."""
        self._inserted = (0, 0)
        self._previous_press = self._press = Press("", "")

    @property
    def ghost(self) -> str:
        text = self.editor.text
        at_end = text and self.editor.cursor == len(text) and not (self.completing.menu or self.vi.commanding)
        return self._session.recall.suggest(text, str(self._session.shell.state.cwd)) if at_end else ""

    def press(self, press: Press) -> bool:
        """True if only the prompt has changed, so that nothing else need be drawn."""
        self._previous_press, self._press = self._press, press
        editor, ghost, before = self.editor, self.ghost if press.name in EDITS else "", self.editor.text
        if self._is_escape_and_key(press):
            self._cancel()
            self.press(split(press.raw[1])[0][0])
            return False
        if self._previous_press.name == "ctrl+v":
            editor.insert(press.text or press.raw)
            self._press = Press("", "")
            return True
        commanding = self.vi.commanding and bool(press.text) and press.name != "paste"
        action = self.keymap.actions.get(press.name) or _FIXED.get(press.name)
        if commanding and not self.vi.expects_more:
            action = _IN_VI.get(press.text)
        if (self._previous_press.name, press.name) == ("ctrl+x", "ctrl+e"):
            action = "edit_in_editor"
        if action:
            getattr(self, f"_{action}")()
            return False
        if commanding:
            self.vi.type(press.text)
        elif press.name == "ctrl+d" and not editor.text:
            self._session.submit(" exit")
        elif ghost and press.name in ("right", "end", "ctrl+e", "ctrl+f", "alt+f", "ctrl+right"):
            editor.insert(ghost if press.name not in ("alt+f", "ctrl+right") else re.split(r"(?<=\w)(?=\W)", ghost)[0])
        elif press.name in EDITS:
            EDITS[press.name](editor)
        elif press.text:
            if press.text == " " and editor.text in self._session.shell.state.abbreviations:
                editor.set(self._session.expanded(editor.text))
            editor.replace(editor.cursor, editor.right() if self.vi.overwriting else editor.cursor, press.text)
        if editor.text != before or press.name in EDITS:
            self._recalled = None
            self.completing.text_changed()
        return True

    def _is_escape_and_key(self, press: Press) -> bool:
        """Sent quickly, those two look like Alt and the key. Alt wins where it means something, except in vi."""
        if not (press.name.startswith("alt+") and len(press.raw) == 2):
            return False
        bound = press.name in self.keymap.actions or press.name in _FIXED or press.name in EDITS
        return self._uses_vi or not (bound or (self.editor.text and not self.completing.menu))

    @property
    def _uses_vi(self) -> bool:
        editing = self._session.runtime.settings.editing
        return self._session.shell.state.vi if editing == "auto" else editing == "vi"

    def _submit(self) -> None:
        session, text, menu = self._session, self.editor.text, self.completing.menu
        if self.completing.names_a_capability or (menu and menu.chosen is not None and not text.startswith("/")):
            self.completing.choose()
        elif text.strip():
            route = session.runtime.kernel.route_quickly(text, session.surroundings())
            insisting = text.endswith("\n\n")  # for when the shell's own check is wrong
            if route and route.kind == "shell" and not insisting and session.shell.dialect.is_unfinished(route.text):
                self.editor.set(text + "\n")
                return
            self._reset()
            self._screen.transcript.bottom = None
            self._screen.uncover()
            session.submit(text)

    def _reset(self) -> None:
        self.editor.take()
        self.completing.menu = self._recalled = None
        self.vi.commanding = self.vi.overwriting = False

    def _newline(self) -> None:
        self.editor.insert("\n")

    def _complete(self) -> None:
        last = self._session.blocks[-1] if self._session.blocks else None
        if self.editor.text:
            self.completing.tab()
        elif isinstance(last, CommandBlock) and last.lesson and last.lesson.fix:
            self.editor.set(last.lesson.fix)
        elif isinstance(last, Exchange) and last.turn:
            self.editor.set(last.turn.offer)

    def _as_command(self) -> None:
        session, text = self._session, self.editor.text
        last = next((block for block in reversed(session.blocks) if isinstance(block, Exchange) and block.text), None)

        def of_the_line() -> str:
            from dwim.intents.equivalents import shell_equivalent

            route = session.runtime.kernel.route(text, around)
            capability = session.runtime.registry.get(route.intent or "")
            is_whole = capability and not (route.problem or route.then)
            return (capability and is_whole and shell_equivalent(capability, route.arguments, around)) or ""

        async def show() -> None:
            command = (
                await in_thread(of_the_line) if text.strip() else last.turn.equivalent if last and last.turn else ""
            )
            if not command:
                session.tell("No one plain command does exactly that.")
            elif self.editor.text == text:
                self.editor.set(command)
                session.changed()

        around = session.surroundings()
        session.tasks.spawn(show())

    def _try(self) -> None:
        session, text = self._session, self.editor.text
        route = session.runtime.kernel.route_quickly(text, session.surroundings())
        if not text.strip():
            self.editor.set(f"/try {session.recall.last_command or ''}")
        elif route and route.kind == "shell":
            self.editor.set(" " * text.startswith(" ") + f"/try {session.expanded(route.text).strip()}")
            self._submit()
        else:
            self._submit()  # a request shows its plan by itself

    def _panes(self) -> None:
        self._screen.pane.show_next()

    def browse_memory(self) -> None:
        """What was typed ahead is the search."""
        self.mode = mode = Reminiscing(self._session, self._screen.pane, self.editor.set)
        if typed := self.editor.take():
            mode.press(Press("paste", typed, typed))

    def tend_daemons(self) -> None:
        """Unless something was typed ahead, which is then for the prompt."""
        if self.editor.text:
            self._screen.pane.show("daemons")
        else:
            self.mode = Tending(self._session, self._screen.pane)

    def _complete_back(self) -> None:
        self.completing.step(-1)

    def _last_argument(self) -> None:
        """Pressed again, it goes one line further back."""
        editor, recall = self.editor, self._session.recall
        back, start = self._inserted if self._previous_press.name == self._press.name else (-1, editor.cursor)
        if earlier := recall.starting_with("")[back + 1 : back + 2]:
            editor.replace(start, editor.cursor, expand_history("!$", earlier[0]))
        self._inserted = (back + 1, start)

    def _comment_out(self) -> None:
        self.editor.set("#" + self.editor.text.replace("\n", "\n#"))
        self._submit()

    def _previous(self) -> None:
        self._step(-1)

    def _next(self) -> None:
        self._step(1)

    def _step(self, step: int) -> None:
        if self.completing.menu:
            self.completing.step(step)
        elif not self.editor.move_line(step):
            typed = self.editor.text
            back, lines = self._recalled or (
                0,
                list(dict.fromkeys([typed, *self._session.recall.starting_with(typed)])),
            )
            back = max(0, min(len(lines) - 1, back - step))
            self._recalled = (back, lines)
            self.editor.set(lines[back], 0 if self.vi.commanding else None)

    def _cancel(self) -> None:
        requests = self._session.requests
        if self.completing.menu:
            self.completing.menu = None
        elif self._uses_vi and not requests.working and (self.editor.text or not requests.waiting):
            self.vi.leave_insert()
        else:
            if not (requests.working or requests.waiting):
                self._screen.pane.close()
            self._session.stop()
        self._screen.transcript.bottom = None

    def _send_backstage(self) -> None:
        self._session.requests.send_backstage()

    def _interrupt(self) -> None:
        if self._session.shell.phase == "starting":
            self._session.shell.send(b"\x03")
        if self.completing.task:
            self.completing.task.cancel()
            self.completing.task = None
        self._session.stop()
        self._reset()

    def _search_history(self) -> None:
        session = self._session

        async def take_in_other_copies() -> None:
            await session.upkeep.read_history()
            picker.narrow()
            session.changed()

        self.mode = picker = HistoryPicker(session, self.editor.set, self.editor.text)
        session.tasks.spawn(take_in_other_copies())

    def _palette(self) -> None:
        actions = {
            action.replace("_", " "): f"{self.keymap.label(action)}  {about}" for action, (_, about) in DEFAULTS.items()
        }
        del actions["shell widget"], actions["palette"], actions["complete"]
        every = actions | {f"/{c.name}": c.description for c in self._session.runtime.registry}

        def entries(query: str) -> list[tuple[str, str]]:
            described = [name for name, about in every.items() if query.lower() in about.lower()]
            return [(name, every[name]) for name in dict.fromkeys(fuzzy(query, list(every), 100) + described)]

        def choose(name: str) -> None:
            if name in actions:
                getattr(self, f"_{name.replace(' ', '_')}")()
            else:
                self.editor.set(f"{name} ")

        self.mode = Picker("action ❯", entries, choose)

    def _find(self) -> None:
        self.mode = Finding(self._session, self._screen)

    def _pick_block(self) -> None:
        if self._session.blocks:
            self.mode = PickingBlock(self._session, self._screen, self.editor.set)

    def _leaves_prompt(self) -> str | None:
        """The line, if the shell is free to take it."""
        if not self._session.idle:
            return None
        line = self.editor.text
        self._session.stop()
        self._reset()
        return line

    def _edit_in_editor(self) -> None:
        if (line := self._leaves_prompt()) is not None:
            detours.edit_in_editor(self._session, line)

    def _terminal(self) -> None:
        if (line := self._leaves_prompt()) is not None:
            detours.open_terminal(self._session, line)

    def _shell_widget(self) -> None:
        if (line := self._leaves_prompt()) is not None:
            detours.borrow_widget(self._session, line, self._press.raw.encode())

    def _expand(self) -> None:
        if last := next((block for block in reversed(self._session.blocks) if isinstance(block, Exchange)), None):
            last.expanded = not last.expanded

    def _clear(self) -> None:
        requests, transcript = self._session.requests, self._screen.transcript
        transcript.bottom = None
        transcript.cleared = len(self._session.blocks) - bool(requests.waiting or requests.working)

    def _help(self) -> None:
        self._screen.help_from = 0

    def _page_up(self) -> None:
        self._screen.transcript.scroll_pages(-1)

    def _page_down(self) -> None:
        self._screen.transcript.scroll_pages(1)
