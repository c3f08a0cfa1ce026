"""What Enter will do, worked out off the event loop while the user types."""

import asyncio
from collections.abc import Callable

from dwim.intents.conversation import answer_in
from dwim.intents.route import Route
from dwim.shell.background import in_thread
from dwim.shell.session import Session


class Hints:
    def __init__(self, session: Session, changed: Callable[[], None]) -> None:
        self._session, self._changed = session, changed
        self._text = self._hint = ""
        self._task: asyncio.Task[None] | None = None

    @property
    def settled(self) -> bool:
        return self._task is None or self._task.done()

    def for_text(self, text: str) -> str:
        waiting = self._session.waiting
        if waiting and waiting.turn:
            number = answer_in(text, waiting.turn) if text else int(bool(waiting.turn.outcome.approval)) or None
            if number is not None:
                return "cancel" if not number else "apply" if waiting.turn.outcome.approval else f"option {number}"
        if not text.strip():
            self._text = self._hint = ""
        elif text != self._text:
            self._text = text
            if self.settled:
                self._task = asyncio.create_task(self._follow())
        return self._hint

    async def _follow(self) -> None:
        kernel, text = self._session.runtime.kernel, None
        while self._text and text != self._text:
            text, around = self._text, self._session.surroundings()
            route = await in_thread(lambda: kernel.route_quickly(text, around))  # noqa: B023 - awaited at once
            if route is None and not kernel.loaded:
                self._show("English" if self._session.download is None else "English, once the model is here")
                if self._session.download is not None or self._session.model_missing:
                    continue
            route = route or await in_thread(lambda: kernel.route(text, around))  # noqa: B023
            self._show(self._label(route))

    def _show(self, hint: str) -> None:
        if self._text and hint != self._hint:
            self._hint = hint
            self._changed()

    def _label(self, route: Route) -> str:
        if route.kind == "shell":
            return "shell"
        if route.problem:
            return "ask me" if route.problem.code == "needs_answer" else "not understood"
        capability = self._session.runtime.registry[route.intent or ""]
        return capability.title
