"""Routes a line: to the shell, a slash command, an intent, a question, or the agent."""

import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from dwim.intents.detect import is_command
from dwim.intents.route import Route
from dwim.intents.surroundings import Surroundings
from dwim.services.failure import Failure, failure_from

if TYPE_CHECKING:
    from dwim.intents.english import English
    from dwim.services.capability.registry import Registry
    from dwim.services.models.download import ModelFiles

Routed = TypeVar("Routed", bound=Route | None)

MAX_ENGLISH = 500
_HISTORY_EXPANSION = re.compile(r"![!$^*]|!-?\d")


class Kernel:
    def __init__(
        self,
        registry: "Callable[[], Registry]",
        find_model: "Callable[[], ModelFiles]",
        cache: Path,
        commands_only: bool,
    ) -> None:
        self._registry, self._find_model, self._cache, self._commands_only = registry, find_model, cache, commands_only

    @cached_property
    def english(self) -> "English":
        from dwim.intents.english import English

        return English(self._registry(), self._find_model, self._cache)

    @property
    def loaded(self) -> bool:
        return "english" in vars(self) and self.english.model is not None

    def route(self, text: str, around: Surroundings) -> Route:
        english = text.strip().removeprefix("?").strip()
        return self.route_quickly(text, around) or _guarded(text, lambda: self.english.route(english, around))

    def route_quickly(self, text: str, around: Surroundings) -> Route | None:
        """Never waits for the model. None means that the line is English."""
        return _guarded(text, lambda: self._route_quickly(text, around))

    def _route_quickly(self, text: str, around: Surroundings) -> Route | None:
        line = text.strip()
        if not line.strip("?!") and line != "!!":
            return Route("clarify", text, problem=Failure("needs_answer", "input", "Type a command or a request."))
        if line.startswith("!"):
            return Route("shell", text if _HISTORY_EXPANSION.match(line) else text.replace("!", "", 1))
        if line.startswith("/"):
            from dwim.intents import slash

            if slash.is_slash(line, self._registry(), around):
                return _too_long(line) or slash.route_slash(line, self._registry(), around)
        if not line.startswith("?") and (self._commands_only or is_command(text, around, lambda: self.english.speller)):
            return Route("shell", text)
        return _too_long(line)


def _guarded(text: str, route: Callable[[], Routed]) -> Routed | Route:
    """Every half-typed line is routed for its hint, so no fault in a parser or a plug-in may end the shell."""
    try:
        return route()
    except Exception as error:
        return Route("agent", text, confidence=0, problem=failure_from(error))


def _too_long(line: str) -> Route | None:
    if len(line) <= MAX_ENGLISH:
        return None
    message = f"A request can have at most {MAX_ENGLISH} characters. If this is a command, put ! before it."
    return Route("agent", line, confidence=0, problem=Failure("too_long", "input", message))
