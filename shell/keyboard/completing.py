"""Tab, and the menu of what it found."""

import asyncio
import os
from typing import TYPE_CHECKING

from dwim.shell.background import in_thread
from dwim.shell.session import Session
from dwim.widgets.editor import Editor
from dwim.widgets.prompt import Menu

if TYPE_CHECKING:
    from dwim.services.terminal.completion import Completer


class Completing:
    def __init__(self, session: Session, editor: Editor) -> None:
        self.menu: Menu | None = None
        self.task: asyncio.Task[None] | None = None
        self._session, self._editor = session, editor
        self._start = 0
        self._completers: dict[str, Completer] = {}

    @property
    def names_a_capability(self) -> bool:
        """Whether Enter should take the menu's choice, and not run a name that is only half typed."""
        items = self.menu.items if self.menu and self._start == 0 else ()
        is_slash = bool(items) and self._session.runtime.registry.get(items[0][0][1:]) is not None
        return is_slash and items[0][0] != self._editor.text.replace("-", "_") and not os.path.exists(self._editor.text)

    def text_changed(self) -> None:
        text = self._editor.text
        is_name = text.startswith("/") and not any(character in text[1:] for character in "/ \n")
        self.menu, self._start = None, 0
        if is_name:
            from dwim.intents import slash

            found = slash.complete(text[1:], self._session.runtime.registry)
            self.menu = Menu([(f"/{c.name}", c.description) for c in found]) if found else None

    def tab(self) -> None:
        if self.menu and self._editor.text.startswith("/") and self._start == 0 and self.menu.chosen is None:
            prefixed = self.menu.items[0][0].startswith(self._editor.text)
            if prefixed or not any(name.startswith(self._editor.text[1:]) for name in os.listdir("/")):
                self.choose()
                return
            self.menu = None
        if self.menu:
            self.step(1)
        else:
            self.task = self._session.tasks.spawn(self._complete())

    def step(self, step: int) -> None:
        if menu := self.menu:
            menu.chosen = (min(step, 0) if menu.chosen is None else menu.chosen + step) % len(menu.items)
            self._put(menu.items[menu.chosen][0])

    def choose(self) -> None:
        if menu := self.menu:
            self._put(_finished(menu.items[menu.chosen or 0][0]))
            self.menu = None

    def close(self) -> None:
        for completer in self._completers.values():
            completer.close()

    def _put(self, word: str) -> None:
        self._editor.replace(self._start, self._editor.cursor, word)

    async def _complete(self) -> None:
        session, editor = self._session, self._editor
        line, shell, around = editor.text[: editor.cursor], session.shell, session.surroundings()

        def find() -> tuple[int, list[tuple[str, str]]]:
            from dwim.services.terminal.completion import Completer

            completer = self._completers.setdefault(shell.dialect.program, Completer(shell.dialect))
            words = line.split()
            english = len(words) + line.endswith(" ") > 1 and not around.can_run(words[0]) and "=" not in words[0]
            found = completer.complete(line, shell.state, english)
            return found.start, found.candidates

        try:
            self._start, candidates = await in_thread(find)
        except OSError:
            return
        if editor.text[: editor.cursor] == line and candidates:
            shared = os.path.commonprefix([word for word, _ in candidates]).removesuffix("\\")  # noqa: RUF071
            if len(candidates) == 1:
                self._put(_finished(candidates[0][0]))
            else:
                self.menu = Menu(candidates)
                if len(shared) >= len(line) - self._start:
                    self._put(shared)


def _finished(word: str) -> str:
    return word if word.endswith(("/", "=", ":")) else f"{word} "
