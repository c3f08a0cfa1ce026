"""Ranks descriptions by how near they are to a task, in meaning and in words."""

import contextlib
import hashlib
import io
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dwim.services.capability.declaration import Capability
from dwim.services.config.folders import write_whole
from dwim.services.memory.words import terms_of

if TYPE_CHECKING:
    from dwim.services.models.encoder import Encoder

_BY_WORDS, _MOST_KEPT = 0.3, 5000


def ranked(
    job: str, capabilities: Sequence[Capability], encoder: "Encoder | None", cache: Path
) -> list[tuple[float, Capability]]:
    """The nearest first, by what a model is told of each. With no encoder, by words alone."""
    scores = nearness(job, [f"{each.title}. {each.description}." for each in capabilities], encoder, cache)
    return sorted(zip(scores, capabilities, strict=True), key=lambda pair: -pair[0])


def nearness(task: str, texts: Sequence[str], encoder: "Encoder | None", cache: Path) -> list[float]:
    """A cosine, plus a little for the task's words that a text has."""
    terms = {*terms_of(task[:1000])}
    shared = [_BY_WORDS * len(terms.intersection(terms_of(text))) / (len(terms) or 1) for text in texts]
    if encoder is None:
        return shared
    query, vectors = encoder.embed(task[:1000]), _embedded(texts, encoder, cache / f"tools-{encoder.identity}.npz")
    return [float(query @ vector) + bonus for vector, bonus in zip(vectors, shared, strict=True)]


def _embedded(texts: Sequence[str], encoder: "Encoder", path: Path) -> list[Any]:
    """The registry's take a second to embed, so they are kept."""
    import numpy as np

    known: dict[str, Any] = {}
    with contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(path) as saved:
        known = dict(zip(saved["keys"].tolist(), saved["vectors"], strict=True))
    keys = [hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16] for text in texts]
    if new := {key: encoder.embed(text) for key, text in zip(keys, texts, strict=True) if key not in known}:
        known = {key: known[key] for key in (known if len(known) < _MOST_KEPT else known.keys() & keys)} | new
        np.savez(packed := io.BytesIO(), keys=[*known], vectors=[*known.values()])
        with contextlib.suppress(OSError):
            write_whole(path, packed.getvalue())
    return [known[key] for key in keys]
