"""A list that narrows as the user types: earlier lines, and the palette."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from dwim.services.capability.context import Caller
from dwim.services.capability.results import Table
from dwim.shell.background import in_thread
from dwim.shell.keyboard.editing import EDITS
from dwim.shell.keyboard.mode import Mode
from dwim.shell.keys import Press
from dwim.shell.session import Session
from dwim.widgets.prompt import Menu

_STEPS = {"down": 1, "ctrl+n": 1, "ctrl+r": 1, "up": -1, "ctrl+p": -1, "ctrl+s": -1}


class Picker(Mode):
    footer = (("Enter", "choose"), ("↑↓", "move"), ("Esc", "back"))

    def __init__(
        self,
        sign: str,
        find: Callable[[str], Sequence[tuple[str, str]]],
        choose: Callable[[str], None],
        query: str = "",
    ) -> None:
        super().__init__()
        self.sign, self._find, self._choose = sign, find, choose
        self.editor.set(query)
        self.narrow()

    def narrow(self) -> None:
        items = self._find(self.editor.text)
        self.menu, self.hint = Menu(items, 0) if items else None, "" if items else "no match"

    def press(self, press: Press) -> bool:
        menu = self.menu
        if press.name in ("enter", "tab", "escape", "ctrl+c", "ctrl+g"):
            self.open = False
            if menu and press.name in ("enter", "tab"):
                self._choose(menu.items[menu.chosen or 0][0])
        elif press.name in _STEPS and menu:
            menu.chosen = ((menu.chosen or 0) + _STEPS[press.name]) % len(menu.items)
        else:
            EDITS.get(press.name, lambda editor: editor.insert(press.text))(self.editor)
            self.narrow()
        return True


class HistoryPicker(Picker):
    """The recent lines narrow at each key. Older ones, from all of memory, join them when they are found."""

    def __init__(self, session: Session, choose: Callable[[str], None], query: str) -> None:
        self._session, self._older = session, dict[str, list[str]]()
        self._task: asyncio.Task[None] | None = None
        super().__init__("history ❯", self._lines, choose, query)

    def _lines(self, query: str) -> list[tuple[str, str]]:
        if query.strip() and query not in self._older and (self._task is None or self._task.done()):
            self._task = self._session.tasks.spawn(self._look_further())
        recent, words = self._session.recall.search(query), query.lower().split()
        lines = dict.fromkeys([*recent, *self._older.get(query, ())])
        return [(line, "") for line in sorted(lines, key=lambda line: not all(w in line.lower() for w in words))]

    async def _look_further(self) -> None:
        session = self._session

        def find(query: str, caller: Caller) -> list[str]:
            found = session.runtime.gate.read_again("memory", caller, search=query, typed_only=True).result
            return [row["text"] for row in found.rows] if isinstance(found, Table) else []

        while self.open and (query := self.editor.text) not in self._older:
            self._older = {query: await in_thread(partial(find, query, session.caller()))}
            if self._older[query] and query == self.editor.text and not (self.menu and self.menu.chosen):
                self.narrow()
                session.changed()
