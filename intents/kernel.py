"""Routes a line: to the shell, a slash command, an intent, a question, or the agent."""

import contextlib
import ctypes
import gc
import re
import threading
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dwim.intents import slash, slots
from dwim.intents.binding import vocabulary
from dwim.intents.detect import is_command
from dwim.intents.lexicon import ASKING, COMMON_WORDS, CONDITIONS, FILLER, FUNCTION_WORDS
from dwim.intents.route import Route
from dwim.intents.slots import nouns
from dwim.intents.spelling import Speller
from dwim.intents.surroundings import Surroundings
from dwim.intents.understanding import decide
from dwim.services.capability.registry import Registry
from dwim.services.failure import Failed, Failure
from dwim.services.models.download import ModelFiles

if TYPE_CHECKING:
    from dwim.intents.classify import Head
    from dwim.services.models.encoder import Encoder

MAX_ENGLISH = 500
_HISTORY_EXPANSION = re.compile(r"![!$^*]|!-?\d")


class Kernel:
    def __init__(
        self, registry: Registry, find_model: Callable[[], ModelFiles], cache: Path, commands_only: bool
    ) -> None:
        self._commands_only = commands_only
        self._registry = registry
        self._find_model = find_model
        self._cache = cache
        self._loading = threading.Lock()
        self._model: tuple[Encoder, Head] | None = None

    @property
    def loaded(self) -> bool:
        return self._model is not None

    def load(self) -> "tuple[Encoder, Head]":
        """Slow the first time, and it may download. Raises Failed if there is no model."""
        with self._loading:
            if self._model is None:
                files = self._find_model()
                from dwim.intents.classify import load_head
                from dwim.services.models.encoder import Encoder

                encoder = Encoder(files)
                self._model = encoder, load_head(self._registry, encoder, self._cache)
            return self._model

    def unload(self) -> None:
        """Gives the model's memory back. The next English line loads it again."""
        with self._loading:
            self._model = None
        gc.collect()
        with contextlib.suppress(AttributeError):  # glibc alone has it, and alone needs it
            ctypes.CDLL(None).malloc_trim(0)

    def route(self, text: str, around: Surroundings) -> Route:
        return self.route_quickly(text, around) or self._route_english(text.strip().removeprefix("?").strip(), around)

    def route_quickly(self, text: str, around: Surroundings) -> Route | None:
        """Never waits for the model. None means that the line is English."""
        line = text.strip()
        if not line.strip("?!"):
            if line == "!!":
                return Route("shell", text)
            return Route("clarify", text, problem=Failure("needs_answer", "input", "Type a command or a request."))
        if line.startswith("!"):
            return Route("shell", text if _HISTORY_EXPANSION.match(line) else text.replace("!", "", 1))
        if not line.startswith("?"):
            if slash.is_slash(line, self._registry, around):
                return self._too_long(line) or slash.route_slash(line, self._registry, around)
            if self._commands_only or is_command(text, around, self._speller):
                return Route("shell", text)
        return self._too_long(line)

    def _too_long(self, line: str) -> Route | None:
        if len(line) <= MAX_ENGLISH:
            return None
        message = f"A request can have at most {MAX_ENGLISH} characters. If this is a command, put ! before it."
        return Route("agent", line, confidence=0, problem=Failure("too_long", "input", message))

    def _route_english(self, text: str, around: Surroundings) -> Route:
        try:
            encoder, head = self.load()
        except Failed as error:
            return Route("agent", text, confidence=0, problem=error.failure)
        line = slots.parse(text, around, lambda word: self._speller.correct(word, encoder.knows))
        return decide(text, line, head.probabilities(encoder, line.masked()), self._registry)

    @cached_property
    def _speller(self) -> Speller:
        general = nouns.WORDS | COMMON_WORDS | FUNCTION_WORDS | FILLER | ASKING | CONDITIONS
        return Speller(general.union(*map(vocabulary, self._registry)))
