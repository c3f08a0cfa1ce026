"""Routes a line: to the shell, a slash command, an intent, a question, or the agent."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from dwim.intents.detect import is_command
from dwim.intents.handing import Agents, handed_on
from dwim.intents.learning.sayings import Sayings
from dwim.intents.route import Route
from dwim.intents.surroundings import Surroundings
from dwim.intents.ties import break_tie
from dwim.services.capability import fence
from dwim.services.capability.context import Caller
from dwim.services.config.folders import Folders
from dwim.services.failure import Failed, Failure, failure_from

if TYPE_CHECKING:
    from dwim.intents.english import English
    from dwim.services.capability.registry import Registry
    from dwim.services.models.download import ModelFiles

Routed = TypeVar("Routed", bound=Route | None)

MAX_ENGLISH = 500
_HISTORY_EXPANSION = re.compile(r"![!$^*]|!-?\d")
_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]|\n\s*\S")


class Kernel:
    def __init__(
        self,
        registry: "Callable[[], Registry]",
        find_model: "Callable[[], ModelFiles]",
        folders: Folders,
        commands_only: bool,
    ) -> None:
        self._registry, self._find_model, self.folders, self._commands_only = (
            registry,
            find_model,
            folders,
            commands_only,
        )
        self.sayings = Sayings(folders.config)
        self.on_learning: Callable[[float], None] = lambda share: None
        self.agents: Agents = dict
        """Those that can work."""

    @cached_property
    def english(self) -> "English":
        from dwim.intents.english import English

        return English(self._registry(), self._find_model, self.folders, lambda share: self.on_learning(share))

    @property
    def loaded(self) -> bool:
        return "english" in vars(self) and self.english.model is not None

    def route(self, text: str, around: Surroundings) -> Route:
        def in_english() -> Route:
            route = self.english.route(self.sayings.expand(text).strip().removeprefix("?").strip(), around, self)
            return break_tie(route, around, self._registry())

        quick = self.route_quickly(text, around)
        return _guarded(text, lambda: handed_on(quick or in_english(), self))

    def call_for(self, text: str, caller: Caller) -> tuple[str, Mapping[str, Any]]:
        """For a line in a file, where nobody can be asked which was meant."""
        with fence.around(None):
            return self.call_in(text, Surroundings(caller.cwd, caller.env, datetime.now()))

    def call_in(self, text: str, around: Surroundings) -> tuple[str, Mapping[str, Any]]:
        route = self.route(text, around)
        if route.kind == "shell":
            return "run_command", {"command": route.text}
        if route.problem or not route.intent or route.then:
            cause = route.problem.message if route.problem else "Give each request a step of its own."
            code = route.problem.code if route.problem and route.problem.code != "needs_answer" else "not_understood"
            raise Failed(code, f'"{text}" cannot be done as it stands. {cause}')
        return route.intent, route.arguments

    def route_quickly(self, text: str, around: Surroundings) -> Route | None:
        """Never waits for the model, and hands nothing to an agent. None means that the line is English."""
        return _guarded(text, lambda: self._route_quickly(self.sayings.expand(text), around))

    def _route_quickly(self, text: str, around: Surroundings) -> Route | None:
        line = text.strip()
        if not line.strip("?!") and line != "!!":
            return Route("clarify", text, problem=Failure("needs_answer", "input", "Type a command or a request."))
        if line.startswith("!"):
            return Route("shell", text if _HISTORY_EXPANSION.match(line) else text.replace("!", "", 1))
        if line.startswith("/"):
            from dwim.intents import slash

            if slash.is_slash(line, self._registry(), around) and not _is_an_answer(line, around, self._registry()):
                return (not slash.is_verbatim(line, self._registry()) and _unreadable(line)) or slash.route_slash(
                    line, self._registry(), around
                )
        if around.dialogue.question and not _unreadable(line) and (answer := self.english.answer(line, around)):
            return answer
        if not line.startswith("?") and (self._commands_only or is_command(text, around, lambda: self.english.speller)):
            return Route("shell", text)
        return _unreadable(line.removeprefix("?").strip())


def _is_an_answer(line: str, around: Surroundings, registry: "Registry") -> bool:
    """To "Where to?", /backups is a path."""
    return bool(around.dialogue.question) and not registry.get(line[1:].partition(" ")[0])


def _guarded(text: str, route: Callable[[], Routed]) -> Routed | Route:
    """Every half-typed line is routed for its hint, so no fault in a parser or a plug-in may end the shell."""
    try:
        return route()
    except Exception as error:
        return Route("agent", text, confidence=0, problem=failure_from(error))


def _unreadable(line: str) -> Route | None:
    if len(line) > MAX_ENGLISH:
        code, cause = "too_long", f"A request can have at most {MAX_ENGLISH} characters."
    elif _CONTROL.search(line):
        code, cause = "not_understood", "A request is one line, with no control characters."
    else:
        return None
    return Route(
        "agent", line, confidence=0, problem=Failure(code, "input", f"{cause} If this is a command, put ! before it.")
    )
