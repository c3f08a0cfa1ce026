"""Routes a line: to the shell, a slash command, an intent, a question, or the agent."""

import re
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dwim.intents.detect import is_command
from dwim.intents.route import Route
from dwim.intents.surroundings import Surroundings
from dwim.services.failure import Failure

if TYPE_CHECKING:
    from dwim.intents.english import English
    from dwim.services.capability.registry import Registry
    from dwim.services.models.download import ModelFiles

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
        return self.route_quickly(text, around) or self.english.route(text.strip().removeprefix("?").strip(), around)

    def route_quickly(self, text: str, around: Surroundings) -> Route | None:
        """Never waits for the model. None means that the line is English."""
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


def _too_long(line: str) -> Route | None:
    if len(line) <= MAX_ENGLISH:
        return None
    message = f"A request can have at most {MAX_ENGLISH} characters. If this is a command, put ! before it."
    return Route("agent", line, confidence=0, problem=Failure("too_long", "input", message))
