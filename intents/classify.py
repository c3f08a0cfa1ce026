"""A linear head over the sentence embedding and the words themselves, with a class for "none of these"."""

import contextlib
import hashlib
import itertools
import os
import re
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dwim.intents import slots
from dwim.intents.lexicon import stem
from dwim.intents.surroundings import Imaginary
from dwim.services.capability.registry import Registry
from dwim.services.models.encoder import Encoder

OUT_OF_SCOPE = ""
SHIPPED = Path(__file__).with_name("head.npz")
_OUT_OF_SCOPE_PHRASES = Path(__file__).with_name("out_of_scope.txt")
_LEADS = ("{} please", "can you {}", "ok {}", "{} for me", "just {}", "hey {}", "{} now", "please {}", "{} real quick")
_RECIPE = 1
"""Raise it when training or masking changes, so that heads in users' caches are built again."""
_EMBEDDING_SCALE, _WORD_SCALE, _DECAY, _STEPS = 4.0, 1.0, 4e-5, 250


@dataclass(frozen=True)
class Head:
    fingerprint: str
    labels: Sequence[str]
    features: dict[str, int]
    weights: NDArray[np.float32]
    """One row for each feature, then for each dimension of the embedding, then the bias."""

    def probabilities(self, encoder: Encoder, masked: str) -> dict[str, float]:
        rows = [self.features[feature] for feature in _features(masked) if feature in self.features]
        embedding = _EMBEDDING_SCALE * encoder.embed(masked) @ self.weights[len(self.features) : -1]
        scores = _softmax(embedding + _WORD_SCALE * self.weights[rows].sum(axis=0) + self.weights[-1])
        return {self.labels[index]: float(scores[index]) for index in np.argsort(-scores)}

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch = path.with_name(f"{os.getpid()}.{path.name}")
        try:
            np.savez_compressed(
                scratch,
                fingerprint=self.fingerprint,
                labels=self.labels,
                features="\n".join(self.features),
                weights=self.weights.astype(np.float16),
            )
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)


def load_head(registry: Registry, encoder: Encoder, cache: Path) -> Head:
    """The shipped head if it was built from these very phrases; otherwise one built here, once."""
    wanted = fingerprint(registry, encoder)
    for path in (SHIPPED, cache / "head.npz"):
        if (head := read_head(path)) and head.fingerprint == wanted:
            return head
    head = train(registry, encoder)
    with contextlib.suppress(OSError):
        head.save(cache / "head.npz")
    return head


def read_head(path: Path) -> Head | None:
    try:
        with np.load(path) as saved:
            features = {feature: index for index, feature in enumerate(str(saved["features"]).split("\n"))}
            weights = saved["weights"].astype(np.float32)
            return Head(str(saved["fingerprint"]), saved["labels"].tolist(), features, weights)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None


def _phrases(registry: Registry) -> list[tuple[str, str]]:
    lines = _OUT_OF_SCOPE_PHRASES.read_text().splitlines()
    others = [phrase.strip() for line in lines if not line.startswith("#") for phrase in line.split("|")]
    own = sorted((capability.name, phrase) for capability in registry for phrase in capability.phrases)
    return [(OUT_OF_SCOPE, phrase) for phrase in others if phrase] + own


def fingerprint(registry: Registry, encoder: Encoder) -> str:
    return hashlib.sha256(repr((_RECIPE, encoder.identity, _phrases(registry))).encode()).hexdigest()


def train(registry: Registry, encoder: Encoder) -> Head:
    around = Imaginary()
    plain = ((label, phrase.replace("{", "").replace("}", "")) for label, phrase in _phrases(registry))
    masked = {(label, slots.parse(phrase, around).masked()) for label, phrase in plain}
    examples = sorted({(label, variant) for label, text in masked for variant in _variants(text)})
    labels = sorted({label for label, _ in examples})
    every = [feature for _, text in examples for feature in _features(text)]
    seen, counts = np.unique(every, return_counts=True)
    kept = [str(feature) for feature, count in zip(seen, counts, strict=True) if count > 1 or " " not in feature]
    features = {feature: index for index, feature in enumerate(kept)}

    words = np.zeros((len(examples), len(features)), np.float32)
    for row, (_, text) in enumerate(examples):
        words[row, [features[feature] for feature in _features(text) if feature in features]] = _WORD_SCALE
    embeddings = _EMBEDDING_SCALE * np.array([encoder.embed(text) for _, text in examples])
    inputs = np.hstack([words, embeddings, np.ones((len(examples), 1))], dtype=np.float32)
    targets = np.eye(len(labels), dtype=np.float32)[[labels.index(label) for label, _ in examples]]
    return Head(fingerprint(registry, encoder), labels, features, _fit(inputs, targets))


def _variants(masked: str) -> list[str]:
    """So that neither politeness, nor a file's being an archive, counts for or against any intent."""
    lead = _LEADS[zlib.crc32(masked.encode()) % len(_LEADS)]
    return [masked, lead.format(masked), re.sub(r"(?<!the )(?<!a )\bfile\b", "archive", masked, count=1)]


def _fit(inputs: NDArray[np.float32], targets: NDArray[np.float32]) -> NDArray[np.float32]:
    """Multinomial logistic regression by Adam. Each class weighs about the same, however many phrases it has."""
    share = 1 / np.sqrt(targets @ targets.sum(axis=0))
    share = (share / share.sum())[:, None]
    weights = np.zeros((inputs.shape[1], targets.shape[1]), np.float32)
    mean, variance = np.zeros_like(weights), np.zeros_like(weights)
    for step in range(1, _STEPS + 1):
        gradient = inputs.T @ (share * (_softmax(inputs @ weights) - targets)) + _DECAY * weights
        mean += 0.1 * (gradient - mean)
        variance += 0.01 * (gradient**2 - variance)
        rate = 0.08 * (1 - step / _STEPS) + 0.002
        weights -= rate * (mean / (1 - 0.9**step)) / (np.sqrt(variance / (1 - 0.99**step)) + 1e-8)
    return weights


def _features(masked: str) -> set[str]:
    words = masked.split()
    pairs = itertools.pairwise(["^", *words, "$"])
    return {*words, *(f"{stem(word)}~" for word in words), *map(" ".join, pairs)}


def _softmax(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: NDArray[np.float32] = raised / raised.sum(axis=-1, keepdims=True)
    return shares


if __name__ == "__main__":  # `make head`
    from dwim.services.config.folders import Folders
    from dwim.services.models import download

    hub = Folders.of(os.environ).hub
    train(Registry.installed(), Encoder(download.cached(hub) or download.download(hub, lambda share: None))).save(
        SHIPPED
    )
