"""Ranks descriptions by how near they are to a task, in meaning and in words."""

import contextlib
import hashlib
import io
import re
import zipfile
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dwim.services.capability.declaration import Capability
from dwim.services.config.folders import write_whole
from dwim.services.memory.words import terms_of

if TYPE_CHECKING:
    from dwim.services.models.encoder import Encoder

FOUND = 6
"""How many tools a search gives."""
_A_FILE, _QUOTED = re.compile(r"\S*\w[./]\w\S*|~\S*"), re.compile(r"""(?<!\w)(["']).+?\1(?!\w)""")
_BY_WORDS, _MOST_KEPT = 0.3, 5000


def ranked(
    job: str, capabilities: Sequence[Capability], encoder: "Encoder | None", cache: Path
) -> list[tuple[float, Capability]]:
    """The nearest first, by what a model is told of each. With no encoder, by words alone."""
    job = _QUOTED.sub("text", _A_FILE.sub("file", job[:1000]))  # what they are about says nothing of what is to be done
    scores = nearness(job, [f"{each.title}. {each.about}" for each in capabilities], encoder, cache)
    return sorted(zip(scores, capabilities, strict=True), key=lambda pair: -pair[0])


def nearness(task: str, texts: Sequence[str], encoder: "Encoder | None", cache: Path) -> list[float]:
    """A cosine, plus a little for the task's words that a text has."""
    terms = {*terms_of(task[:1000])}
    shared = [_BY_WORDS * len(terms & _terms_in(text)) / (len(terms) or 1) for text in texts]
    if encoder is None or not texts:
        return shared
    cosines = _embedded(tuple(texts), encoder, cache / f"tools-{encoder.identity}.npz") @ encoder.embed(task[:1000])
    return [float(cosine) + bonus for cosine, bonus in zip(cosines, shared, strict=True)]


@lru_cache(_MOST_KEPT)
def _terms_in(text: str) -> frozenset[str]:
    return frozenset(terms_of(text))


def _embedded(texts: tuple[str, ...], encoder: "Encoder", path: Path) -> Any:
    """The registry's take a second to embed, so they are kept."""
    import numpy as np

    known = _saved(path)
    keys = [hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16] for text in texts]
    if new := {key: encoder.embed(text) for key, text in zip(keys, texts, strict=True) if key not in known}:
        for key in known.keys() - keys if len(known) > _MOST_KEPT else ():
            del known[key]
        known |= new
        np.savez(packed := io.BytesIO(), keys=[*known], vectors=[*known.values()])
        with contextlib.suppress(OSError):
            write_whole(path, packed.getvalue())
    return np.array([known[key] for key in keys])


@lru_cache(2)
def _saved(path: Path) -> dict[str, Any]:
    import numpy as np

    with contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(path) as saved:
        return dict(zip(saved["keys"].tolist(), saved["vectors"], strict=True))
    return {}
