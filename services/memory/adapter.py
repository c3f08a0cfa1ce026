"""A small layer over the encoder that brings a question and its answer together, though they share no word.

`training/recall.py` trains it, on the default encoder's states. Any other encoder's embedding is used as it is.
"""

import hashlib
from enum import IntEnum
from functools import cache
from pathlib import Path

import numpy as np

from dwim.services.models.encoder import Encoder, Vector

SHIPPED = Path(__file__).with_name("adapter.npz")
PLAIN_SHARE = 0.25
"""Of the encoder's own embedding, for what the training never showed."""


class Sort(IntEnum):
    QUESTION = 0
    COMMAND = 1
    NOTE = 2


@cache
def _shipped() -> tuple[str, str, dict[str, Vector]]:
    """The encoder that it fits, its own mark, and its weights."""
    with np.load(SHIPPED) as saved:
        weights = {name: saved[name].astype(np.float32) for name in saved.files if name != "encoder"}
        return str(saved["encoder"]), hashlib.sha256(saved["mean"].tobytes()).hexdigest()[:8], weights


def is_adapted(encoder: Encoder) -> bool:
    return _shipped()[0] == encoder.identity


def identity(encoder: Encoder) -> str:
    """Embeddings can be compared only under one identity."""
    return f"{encoder.identity}+{_shipped()[1]}" if is_adapted(encoder) else encoder.identity


def embed(encoder: Encoder, text: str, sort: Sort) -> Vector:
    """A unit vector."""
    if not is_adapted(encoder):
        return encoder.embed(text)
    states, layer = encoder.states(text), _shipped()[2]
    plain = states.mean(axis=0)
    features = np.maximum(states @ layer["token"] + plain @ layer["context"] + layer["sort"][sort], 0)
    attention = 1 + np.tanh(features @ layer["attention"] / 2)
    attention /= attention.sum() + 1e-6
    adapted = attention @ states + attention @ features @ layer["mean"] + features.max(axis=0) @ layer["peak"]
    return _unit(_unit(adapted + layer["shift"][sort]) + PLAIN_SHARE * _unit(plain))


def _unit(vector: Vector) -> Vector:
    unit: Vector = vector / np.linalg.norm(vector)
    return unit
