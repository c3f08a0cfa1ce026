"""Going back through the blocks: finding text in them, and picking one to copy, fold or run again."""

import asyncio
from collections.abc import Callable

from dwim.intents.exchange import Exchange
from dwim.shell.keyboard.editing import EDITS
from dwim.shell.keyboard.mode import Mode, Screen
from dwim.shell.keys import Press
from dwim.shell.outer import MAX_COPIED
from dwim.shell.session import Session
from dwim.widgets.layout import Position


class Finding(Mode):
    sign = "find ❯"
    footer = (("Enter", "earlier"), ("↓", "later"), ("Esc", "done"))

    def __init__(self, session: Session, screen: Screen) -> None:
        super().__init__()
        self._session, self._transcript = session, screen.transcript
        self._hits: list[Position] = []
        self._task: asyncio.Task[None] | None = None

    def press(self, press: Press) -> bool:
        if press.name in ("escape", "ctrl+c"):
            self._look(None)
            self.open = False
        elif press.name in ("enter", "up", "ctrl+s", "ctrl+r"):
            if not self._task or self._task.done():
                self._look(self.editor.text)
        elif press.name == "down" and len(self._hits) > 1:
            self._hits.pop()
            self._transcript.reveal(self._hits[-1])
        elif press.name in ("pageup", "pagedown"):
            self._transcript.scroll_pages(-1 if press.name == "pageup" else 1)
        elif press.text or press.name in EDITS:
            EDITS.get(press.name, lambda editor: editor.insert(press.text))(self.editor)
            self._hits = []
            self._look(self.editor.text)
        return True

    def _look(self, text: str | None) -> None:
        if self._task:
            self._task.cancel()
        self._transcript.sought, self.hint = text or "", ""
        if text:
            self._task = self._session.tasks.spawn(self._search(text))

    async def _search(self, text: str) -> None:
        for position in self._transcript.plan.search(text, self._hits[-1] if self._hits else None):
            if position:
                self._hits.append(position)
                self._transcript.reveal(position)
                break
            await asyncio.sleep(0)  # hundreds of megabytes may lie behind, and keys come first
        else:
            self.hint = "no earlier match" if self._hits else "no match"
        self._session.changed()


class PickingBlock(Mode):
    sign = "block"
    footer = (("c", "copy"), ("y", "its line"), ("f", "fold"), ("r", "run"), ("Enter", "edit"), ("↑↓", "move"))

    def __init__(self, session: Session, screen: Screen, draft: Callable[[str], None]) -> None:
        super().__init__()
        self._session, self._screen, self._draft = session, screen, draft
        self._pick(len(session.blocks) - 1)

    def press(self, press: Press) -> bool:
        session, transcript = self._session, self._screen.transcript
        index = transcript.picked or 0
        block, key = session.blocks[index], press.name.rpartition("+")[2] if "+" in press.name else press.name
        line = (block.text if isinstance(block, Exchange) else block.command) or ""
        if key in ("up", "k", "g", "down", "j"):
            self._pick(index + (1 if key in ("down", "j") else -1))
        elif key in ("pageup", "pagedown"):
            transcript.scroll_pages(-1 if key == "pageup" else 1)
        elif press.name in ("f", " "):
            if isinstance(block, Exchange):
                block.expanded = not block.expanded
            else:
                block.folded = not block.folded
            self._pick(index)
        else:
            self.open, transcript.picked, transcript.bottom = False, None, None
            if press.name in ("c", "y"):
                self._screen.copy(line.strip() if press.name == "y" else transcript.plan.body(index, MAX_COPIED + 1))
            elif press.name == "r" and line:
                session.submit(line if isinstance(block, Exchange) else f"!{line}")
            elif press.name == "enter":
                self._draft(line)
            return press.name in ("c", "y", "r", "enter", "escape", "ctrl+c")
        return True

    def _pick(self, index: int) -> None:
        transcript = self._screen.transcript
        transcript.picked = max(0, min(len(self._session.blocks) - 1, index))
        transcript.reveal(Position(transcript.picked, 1, 0))
