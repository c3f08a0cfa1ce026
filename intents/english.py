"""The half of the kernel that needs the catalogue, and for English the model. It loads on first use."""

import contextlib
import ctypes
import gc
import itertools
import re
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from dwim.intents import questions, sentences, slots
from dwim.intents.binding import Reading, bind
from dwim.intents.courtesy import without_courtesy
from dwim.intents.detect import is_surely_command
from dwim.intents.learning.corrections import Corrections
from dwim.intents.learning.phrasebook import OUT_OF_SCOPE
from dwim.intents.lexicon import REQUEST_VERBS
from dwim.intents.mentioning import as_an_opening
from dwim.intents.naming import with_its_noun
from dwim.intents.openings import opening_forms
from dwim.intents.plain import opened, read_answer
from dwim.intents.plainer import keeps_its_values, plainer
from dwim.intents.rereading import other_readings
from dwim.intents.route import Correction, Route
from dwim.intents.slots.claims import Tags
from dwim.intents.slots.line import Line
from dwim.intents.spelling import Speller
from dwim.intents.surroundings import Surroundings
from dwim.intents.understanding import (
    ACT_ON_CHANGE,
    Candidate,
    decide,
    is_about_files,
    only_names_files,
    with_long_shots,
    without_changes,
)
from dwim.services.capability.declaration import Capability
from dwim.services.capability.registry import Registry, is_built_in
from dwim.services.config.folders import Folders
from dwim.services.failure import Failure
from dwim.services.models.download import ModelFiles

if TYPE_CHECKING:
    from dwim.intents.kernel import Kernel
    from dwim.intents.learning.classifier import Guess
    from dwim.intents.learning.model import Encoded, Model

_CONSIDERED, _CONSIDERED_AT_MOST, _NEGLIGIBLE = 4, 5, 0.02
_PLAINER_MAY_HELP = re.compile(
    r"(?i)^(?:instead of|rather than|could the|can the|to|into) |change no\b|conflict\b| please be "
)
"""Lines that restraint refuses for a word which plainer words do without."""


class English:
    def __init__(
        self,
        registry: Registry,
        find_model: Callable[[], ModelFiles],
        folders: Folders,
        report: Callable[[float], None],
    ) -> None:
        added = " ".join(text for c in registry if not is_built_in(c) for text in (*c.phrases, *c.words))
        self.speller = Speller.shipped(re.findall(r"[a-z]+", re.sub(r"\{.*?\}|<.*?>|\S*[./]\S*", "", added.lower())))
        self.registry, self.corrections = registry, Corrections(folders.state)
        self.model: Model | None = None
        self._find_model, self._cache, self._report = find_model, folders.cache, report
        self._opening = [capability for capability in registry if capability.opens]
        self._loading = threading.Lock()

    def load(self) -> "Model":
        """Slow the first time, and it may download. Raises Failed if there is no model."""
        with self._loading:
            if self.model is None:
                files = self._find_model()
                from dwim.intents.learning.building import load_model
                from dwim.services.models.encoder import Encoder

                self.model = load_model(self.registry, Encoder(files), self._cache, self._report)
            return self.model

    def unload(self) -> None:
        """Gives the model's memory back. The next English line loads it again."""
        with self._loading:
            self.model = None
        gc.collect()
        with contextlib.suppress(AttributeError):  # glibc alone has it, and alone needs it
            ctypes.CDLL(None).malloc_trim(0)

    def route(self, text: str, around: Surroundings, kernel: "Kernel") -> Route:
        forms = opening_forms(text)  # a remark is part of a note, so there the line as typed goes first
        tries = [(c, form) for c in self._opening for form in forms[:: -1 if "sentence" in c.readers else 1]]
        if reworded := as_an_opening(without_courtesy(text), around):
            tries += itertools.product(self._opening, [reworded])
        tries += itertools.product(self._opening, with_its_noun(forms[0], kernel.folders.config))
        for capability, form in tries:
            if (reading := opened(capability, form)) and (
                route := sentences.with_opening(form, reading, around, kernel)
            ):
                return replace(route, text=text)
        return sentences.route_sentence(text, around, kernel)

    def answer(self, text: str, around: Surroundings) -> Route | None:
        """The line as the answer to the open question, unless it is a command or a new request."""
        question = around.dialogue.question
        if not question or text.startswith("?") or is_surely_command(text, around):
            return None
        capability, text = self.registry[question.intent], re.sub(r"(?i)^(?:call|name) it ", "", text)
        reading = read_answer(capability, question, text, around)
        is_free_text = any(
            p.name == question.slot and p.slot.reader in ("words", "command") for p in capability.parameters
        )
        first, _, rest = text.lower().partition(" ")
        is_a_request = rest and (first in REQUEST_VERBS or first.startswith(("wh", "how"))) and not is_free_text
        if is_a_request or reading.unexplained or question.slot in reading.missing:
            return None
        if reading.missing:
            route = questions.ask_for_slot(text, reading, 1)
            return replace(route, question=route.question and replace(route.question, then=question.then))
        return replace(questions.act_or_ask_which(text, reading, around, 1), then=question.then)

    def understand(self, text: str, around: Surroundings) -> Route:
        """One request: as it stands, or else in plainer words."""
        first, request = self._understand(text, around), without_courtesy(text)
        if first.kind == "intent" and first.confidence >= ACT_ON_CHANGE:
            return first
        knows = self.load().encoder.knows
        long_forms = self.speller.long_forms(request, lambda w: knows(w) or around.can_run(w))
        if first.kind == "intent":  # a doubtful guess, perhaps at an abbreviation
            second = replace(self._understand(text, around, long_forms), text=text) if long_forms else first
            is_better = second.kind == "intent" and not self.registry[second.intent or ""].careful
            return second if is_better and second.confidence > first.confidence else first
        is_hopeless = first.kind == "agent" and not (first.options or long_forms or _PLAINER_MAY_HELP.search(request))
        if is_hopeless or not (plain := plainer(request)).rstrip(".?!"):
            return first
        if plain.rstrip(".?!") == request.rstrip(".?!") and not long_forms:
            return first
        second = replace(self._understand(plain, around, long_forms), text=text)
        if second.kind != "intent":
            return min(first, second, key=questions.distance)
        capability = self.registry[second.intent or ""]
        said = (second.arguments.get(p.name) for p in capability.parameters if p.slot.reader in ("words", "command"))
        if not capability.careful or keeps_its_values(filter(None, said), request, plain):
            return second
        return questions.or_else(second, first)

    def _understand(self, text: str, around: Surroundings, long_forms: Mapping[str, str] = {}) -> Route:
        model, encoded = self.load(), self._encode(text, around, long_forms)
        guesses, taught = self._guess(encoded), self.corrections.nearest(encoded, model.encoder)
        if taught and (capability := self.registry.get(taught.intent)):
            reading = self._read(capability, encoded, guesses, taught.wording)
            if not (reading.conditions or reading.missing or reading.objection):
                passed = tuple(word for word in reading.strange if word.lower() not in taught.text.lower().split())
                if not passed:
                    return questions.act_or_ask_which(text, replace(reading, strange=(), idle=()), around, 1)
        known = [(guess, capability) for guess in guesses if (capability := self.registry.get(guess.intent))]
        candidates = [
            Candidate(
                self._read(capability, encoded, guesses),
                sum(g.share for g, c in known if c.family == capability.family),
            )
            for place, (guess, capability) in enumerate(known[:_CONSIDERED])
            if guess.share > _NEGLIGIBLE or not place
        ]
        out_of_scope = sum(guess.share for guess in guesses if guess.intent == OUT_OF_SCOPE)
        route = decide(text, candidates, out_of_scope, around, lambda first: self._reread(first, encoded, guesses))
        if route.kind != "intent" and is_about_files(encoded.line):
            unlikely = (self._read(c, encoded, guesses) for _, c in known[len(candidates) : _CONSIDERED_AT_MOST])
            readings = itertools.chain((c.reading for c in candidates), unlikely)
            route = with_long_shots(route, filter(self._is_in_its_words, readings), around)
        if route.kind != "intent" and _is_foreign(
            encoded.line,
            lambda word: word in self.speller.words or (len(word) > 4 and word.isascii() and model.encoder.knows(word)),
        ):
            problem = Failure(
                "not_understood",
                "input",
                "I did nothing: I understand only English. If this is a command, put ! before it.",
            )
            return Route("agent", text, confidence=0, problem=problem)
        if route.intent or not route.options:
            return route
        lessons = {
            c.reading.capability.name: Correction(
                text, encoded.line.masked(), c.reading.capability.name, c.reading.wording
            )
            for c in candidates
            if not c.reading.conditions
        }
        return replace(
            route, options=tuple(replace(option, teaches=lessons.get(option.intent)) for option in route.options)
        )

    def read_as(self, capability: Capability, text: str, around: Surroundings) -> tuple[Reading, Correction]:
        """For when the user has said which it is: then the words that made it another count for nothing."""
        encoded = self._encode(text, around)
        guesses = self.load().guess(encoded)
        first = self._read(capability, encoded, guesses)
        reading = self._read(capability, encoded, guesses, first.wording)
        return replace(reading, strange=(), idle=()), Correction(
            text, encoded.line.masked(), capability.name, reading.wording
        )

    def _guess(self, encoded: "Encoded") -> "list[Guess]":
        guesses = self.load().guess(encoded)
        return without_changes(guesses, self.registry) if only_names_files(encoded.line) else guesses

    def _encode(self, text: str, around: Surroundings, long_forms: Mapping[str, str] = {}) -> "Encoded":
        from dwim.intents.learning.model import encode

        encoder = self.load().encoder

        def correct(word: str) -> str:
            return long_forms.get(word) or (
                word
                if word in self.speller.words
                else self.speller.correct(
                    word, encoder.knows, [*around.names(around.cwd), *around.names(around.home)][:500]
                )
            )

        return encode(encoder, slots.parse(without_courtesy(text), around, correct))

    def _read(
        self, capability: Capability, encoded: "Encoded", guesses: "list[Guess]", taught: tuple[str, ...] = ()
    ) -> Reading:
        return self._bind(capability, encoded, guesses, self.load().tag(capability, encoded, taught))

    def _is_in_its_words(self, reading: Reading) -> bool:
        return self.load().wording.get(reading.capability.name, {}).keys() >= {*reading.wording}

    def _reread(self, first: Reading, encoded: "Encoded", guesses: "list[Guess]") -> list[Reading]:
        return other_readings(first, lambda tags: self._bind(first.capability, encoded, guesses, tags))

    def _bind(self, capability: Capability, encoded: "Encoded", guesses: "list[Guess]", tags: Tags) -> Reading:
        model, guess = self.load(), next((guess for guess in guesses if guess.intent == capability.name), None)
        choices = (
            {
                name: {value: part / guess.share for value, part in parts.items()}
                for name, parts in guess.choices.items()
            }
            if guess
            else {}
        )
        return bind(
            capability,
            encoded.line,
            tags,
            choices,
            model.wording.get(capability.name),
        )


def _is_foreign(line: Line, is_english: Callable[[str], bool]) -> bool:
    words = [token.word for token in line.tokens if not re.search(r"[\d./,\x01]", token.word)]
    return sum(map(is_english, words)) * 3 < len(words)
