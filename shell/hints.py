"""What Enter will do, worked out off the event loop while the user types."""

import asyncio
from collections.abc import Callable
from functools import partial

from dwim.intents.exchange import answer_in
from dwim.intents.route import Route
from dwim.shell.background import in_thread
from dwim.shell.session import Session


class Hints:
    def __init__(self, session: Session, changed: Callable[[], None]) -> None:
        self.is_shell = False
        self._session, self._changed = session, changed
        self._text = self._hint = ""
        self._task: asyncio.Task[None] | None = None

    def for_text(self, text: str) -> str:
        waiting = self._session.requests.waiting
        if waiting and (turn := waiting.turn):
            number = answer_in(text, turn) if text else int(bool(turn.outcome.approval)) or None
            if number and turn.outcome.request:
                return turn.options[number - 1].label.lower()
            if number is not None:
                return "cancel" if not number else "apply" if turn.outcome.approval else f"option {number}"
        if not text.strip():
            self._text = self._hint = ""
        elif text != self._text:
            self._text = text
            if self._task is None or self._task.done():
                self._task = self._session.tasks.spawn(self._follow())
        return self._hint

    async def _follow(self) -> None:
        session, text = self._session, None
        kernel, upkeep = session.runtime.kernel, session.upkeep
        while self._text and text != self._text:
            text, around = self._text, session.surroundings()
            route = await in_thread(partial(kernel.route_quickly, text, around))
            if route is None and not kernel.loaded:
                self._show("English" if upkeep.download is None else "English, once the model is here", False)
                # One word is as often the start of a command, and no reason to load the model.
                if upkeep.download is not None or upkeep.model_missing or " " not in text.strip():
                    continue
            if route is None or route.kind == "agent":
                route = await in_thread(partial(kernel.route, text, around))
                upkeep.model_used()
            self._show(self._label(route), route.kind == "shell")

    def _show(self, hint: str, is_shell: bool) -> None:
        if self._text and hint != self._hint:
            self._hint, self.is_shell = hint, is_shell
            self._changed()

    def _label(self, route: Route) -> str:
        if route.kind == "shell":
            expanded = self._session.expanded(route.text)
            return "shell" if expanded.strip() == self._text.strip() else f"shell: {expanded.strip()}"
        if route.problem:
            return "ask me" if route.problem.code == "needs_answer" else "not understood"
        if route.kind == "agent":
            return route.understood
        return self._session.runtime.registry[route.intent or ""].title + ", then …" * bool(route.then)
