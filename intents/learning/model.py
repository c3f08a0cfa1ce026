"""The encoder with the layers that were trained over it, and their file."""

import json
import os
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from dwim.intents.learning import classifier, tagger
from dwim.intents.learning.classifier import Guess
from dwim.intents.learning.linear import Floats, Linear
from dwim.intents.learning.phrasebook import OUT_OF_SCOPE
from dwim.intents.lexicon import ASKING, FILLER, FUNCTION_WORDS, stem
from dwim.intents.slots.claims import Tags
from dwim.intents.slots.line import Line
from dwim.services.capability.declaration import Capability
from dwim.services.models.encoder import Encoder

BUILT_IN = "built-in"
"""Among the plug-ins' labels: none of them."""
_WHERE_NONE_CLAIMS, _SLIGHT = 20, 0.001


@dataclass(frozen=True)
class Layers:
    fingerprint: str
    intents: Linear
    wording: tagger.Wording
    roles: Linear | None = None
    """Plug-ins have none of their own."""

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = path.with_name(f"{os.getpid()}.{path.name}")
        arrays = self.intents.arrays("intents") | (self.roles.arrays("roles") if self.roles else {})
        wording = np.frombuffer(json.dumps(self.wording, separators=(",", ":")).encode(), np.uint8)
        try:
            np.savez_compressed(scratch, fingerprint=self.fingerprint, wording=wording, **arrays)
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)

    @classmethod
    def read(cls, path: Path, fingerprint: str) -> "Layers | None":
        """None unless the file is whole, and was built from what the fingerprint stands for."""
        try:
            with np.load(path) as saved:
                if str(saved["fingerprint"]) != fingerprint:
                    return None
                roles = Linear.from_arrays(saved, "roles") if "roles_labels" in saved else None
                wording = json.loads(saved["wording"].tobytes())
                return cls(fingerprint, Linear.from_arrays(saved, "intents"), wording, roles)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return None


@dataclass(frozen=True)
class Encoded:
    line: Line
    embedding: Floats
    states: Floats
    """One row for each token: the encoder's state at the word that stands for it."""


def encode(encoder: Encoder, line: Line) -> Encoded:
    words, places = line.masked_words()
    embedding, states = encoder.read(words)
    nothing = np.zeros((1, states.shape[1]), np.float32)
    return Encoded(line, embedding, np.vstack([states, nothing])[places])


class Model:
    def __init__(self, encoder: Encoder, built_in: Layers, plugins: Layers | None = None) -> None:
        assert built_in.roles
        self.encoder = encoder
        self._intents, self._roles, self._plugins = built_in.intents, built_in.roles, plugins and plugins.intents
        self.wording = {**(plugins.wording if plugins else {}), **built_in.wording}
        common = {*map(stem, FUNCTION_WORDS | FILLER | ASKING)}
        self._own_words = {name: {*stems} - common for name, stems in (plugins.wording if plugins else {}).items()}

    def guess(self, encoded: Encoded) -> list[Guess]:
        shares = classifier.shares(self._intents, encoded.line, encoded.embedding)
        if self._plugins:
            added = classifier.shares(self._plugins, encoded.line, encoded.embedding)
            left, unclaimed = added.pop(BUILT_IN, 0), shares.get(OUT_OF_SCOPE, 0)
            stems = {stem(token.word) for token in encoded.line.tokens}
            for label in added:  # so few phrases say little, so what the built-in layer thinks counts too
                is_in_its_words = not stems.isdisjoint(self._own_words.get(label.partition(" ")[0], ()))
                added[label] *= 1 + _WHERE_NONE_CLAIMS * unclaimed if is_in_its_words else unclaimed + _SLIGHT
            total = left + sum(added.values())
            shares = {label: share * left / total for label, share in shares.items()}
            shares |= {label: share / total for label, share in added.items()}
        return classifier.guesses(shares)

    def tag(self, capability: Capability, encoded: Encoded, taught: Iterable[str] = ()) -> Tags:
        """`taught` are stems that the user has shown to be mere wording for it."""
        wording = self.wording
        if extra := dict.fromkeys(taught, 16):
            wording = wording | {capability.name: {**wording.get(capability.name, {}), **extra}}
        return tagger.tag(self._roles, wording, capability, encoded.line, encoded.states)
