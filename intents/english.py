"""The half of the kernel that needs the catalogue, and for English the model. It loads on first use."""

import contextlib
import ctypes
import gc
import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from dwim.intents import slots
from dwim.intents.binding import vocabulary
from dwim.intents.lexicon import ASKING, COMMON_WORDS, CONDITIONS, FILLER, FUNCTION_WORDS
from dwim.intents.route import Route
from dwim.intents.slots import nouns
from dwim.intents.spelling import Speller
from dwim.intents.surroundings import Surroundings
from dwim.intents.understanding import decide
from dwim.services.capability.registry import Registry
from dwim.services.models.download import ModelFiles

if TYPE_CHECKING:
    from dwim.intents.classify import Head
    from dwim.services.models.encoder import Encoder


class English:
    def __init__(self, registry: Registry, find_model: Callable[[], ModelFiles], cache: Path) -> None:
        general = nouns.WORDS | COMMON_WORDS | FUNCTION_WORDS | FILLER | ASKING | CONDITIONS
        self.speller = Speller(general.union(*map(vocabulary, registry)))
        self.model: tuple[Encoder, Head] | None = None
        self._registry, self._find_model, self._cache = registry, find_model, cache
        self._loading = threading.Lock()

    def load(self) -> "tuple[Encoder, Head]":
        """Slow the first time, and it may download. Raises Failed if there is no model."""
        with self._loading:
            if self.model is None:
                files = self._find_model()
                from dwim.intents.classify import load_head
                from dwim.services.models.encoder import Encoder

                encoder = Encoder(files)
                self.model = encoder, load_head(self._registry, encoder, self._cache)
            return self.model

    def unload(self) -> None:
        """Gives the model's memory back. The next English line loads it again."""
        with self._loading:
            self.model = None
        gc.collect()
        with contextlib.suppress(AttributeError):  # glibc alone has it, and alone needs it
            ctypes.CDLL(None).malloc_trim(0)

    def route(self, text: str, around: Surroundings) -> Route:
        encoder, head = self.load()
        line = slots.parse(text, around, lambda word: self.speller.correct(word, encoder.knows))
        return decide(text, line, head.probabilities(encoder, line.masked()), self._registry)
