"""Softmax regression over named features and a vector."""

import itertools
from array import array
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
_STEP = 1 / 24
"""Weights of features are kept as bytes, in steps of this. Most round to nothing, so the file stays small."""


@dataclass(frozen=True)
class Linear:
    labels: Sequence[str]
    features: Mapping[str, int]
    sparse: NDArray[np.int8]
    dense: Floats
    """One row for each dimension of the vector, then the bias."""

    def weigh(self, features: Iterable[str]) -> Floats:
        known = self.features
        total: Floats = self.sparse[[known[f] for f in features if f in known]].sum(axis=0, dtype=np.float32)
        return total * _STEP

    def weigh_each(self, rows: Iterable[Iterable[str]]) -> Floats:
        """In one pass, since each call into numpy costs more than its sums."""
        find = self.features.get
        found = [[index for index in map(find, features) if index is not None] for features in rows]
        ends = list(itertools.accumulate(map(len, found), initial=0))
        running = np.zeros((ends[-1] + 1, len(self.labels)), np.float32)
        self.sparse.take(list(itertools.chain(*found)), axis=0).cumsum(axis=0, dtype=np.float32, out=running[1:])
        edges = running.take(ends, axis=0)
        totals: Floats = (edges[1:] - edges[:-1]) * _STEP
        return totals

    def project(self, vectors: Floats) -> Floats:
        projected: Floats = vectors @ self.dense[:-1] + self.dense[-1]
        return projected

    def arrays(self, prefix: str) -> dict[str, Any]:
        names = np.frombuffer("\n".join(self.features).encode(errors="replace"), np.uint8)
        parts = {"labels": self.labels, "features": names, "sparse": self.sparse, "dense": self.dense.astype("f2")}
        return {f"{prefix}_{name}": part for name, part in parts.items()}

    @classmethod
    def from_arrays(cls, saved: Mapping[str, Any], prefix: str) -> "Linear":
        names = saved[f"{prefix}_features"].tobytes().decode().split("\n")
        features = dict(zip(names, range(len(names)), strict=True))
        dense = saved[f"{prefix}_dense"].astype(np.float32)
        return cls(saved[f"{prefix}_labels"].tolist(), features, saved[f"{prefix}_sparse"], dense)


@dataclass(frozen=True)
class Recipe:
    epochs: int
    batch: int
    sparse_rate: float
    dense_rate: float
    dropout: float
    """The share of features hidden at each step, so that the vector must carry a line whose words are all new."""
    smallest: int
    """Weights below so many steps are dropped."""
    rarest: int = 2
    runs: int = 1
    """Each has a fixed seed of its own, and their mean is kept."""


class Examples:
    def __init__(self) -> None:
        self._names: dict[str, int] = {"": 0}  # every row has this one, so that none is empty
        self._features, self._ends = array("i"), array("q", [0])
        self._vectors: list[NDArray[np.float16]] = []
        self._targets: list[int] = []
        self._weights: list[float] = []

    def add(self, features: Iterable[str], vector: Floats, target: int, weight: float = 1) -> None:
        names = self._names
        self._features.extend([0, *(names.setdefault(feature, len(names)) for feature in features)])
        self._ends.append(len(self._features))
        self._vectors.append(np.append(vector, 1).astype(np.float16))
        self._targets.append(target)
        self._weights.append(weight)

    def fit(self, labels: Sequence[str], recipe: Recipe) -> Linear:
        runs = (self._descend(len(labels), recipe, np.random.default_rng(seed)) for seed in range(recipe.runs))
        sparse, dense = next(runs)
        for more_sparse, more_dense in runs:
            sparse += more_sparse
            dense += more_dense
        sparse /= recipe.runs
        dense /= recipe.runs
        dense[-1] += sparse[0]
        steps = np.clip(np.rint(sparse / _STEP), -127, 127).astype(np.int8)
        steps[np.abs(steps) < recipe.smallest] = steps[0] = 0
        useful, names = np.flatnonzero(steps.any(axis=1)), list(self._names)
        return Linear(labels, {names[old]: new for new, old in enumerate(useful)}, steps[useful], dense)

    def _descend(self, labels: int, recipe: Recipe, random: np.random.Generator) -> tuple[Floats, Floats]:
        """By Adagrad."""
        features, ends, vectors = np.array(self._features), np.array(self._ends), np.array(self._vectors)
        targets, weights = np.array(self._targets), np.array(self._weights, np.float32)
        common = np.bincount(features) >= recipe.rarest
        sparse, dense = (np.zeros((rows, labels), np.float32) for rows in (len(self._names), vectors.shape[1]))
        sparse_seen, dense_seen = np.full_like(sparse, 0.05), np.full_like(dense, 0.05)
        batches = max(1, len(targets) // recipe.batch)
        for epoch in range(recipe.epochs):
            for step, batch in enumerate(np.array_split(random.permutation(len(targets)), batches)):
                # Down to nothing, or the last few batches decide the close cases.
                cooling = min(1.0, 1.5 * (1 - (epoch + step / batches) / recipe.epochs))
                sizes = ends[batch + 1] - ends[batch]
                rows = np.repeat(np.arange(len(batch)), sizes)
                ids = features[np.arange(sizes.sum()) + np.repeat(ends[batch] - sizes.cumsum() + sizes, sizes)]
                hidden = recipe.dropout * 2 * random.random(len(batch))[rows]
                kept = (ids == 0) | (common[ids] & (random.random(len(ids)) >= hidden))
                touched, columns = np.unique(ids[kept], return_inverse=True)
                present, inputs = np.zeros((len(batch), len(touched)), np.float32), vectors[batch].astype(np.float32)
                present[rows[kept], columns] = 1
                error = softmax(present @ sparse[touched] + inputs @ dense)
                error[np.arange(len(batch)), targets[batch]] -= 1
                error *= weights[batch, None]
                gradient = present.T @ error
                sparse_seen[touched] = seen = sparse_seen[touched] + gradient**2
                sparse[touched] -= cooling * recipe.sparse_rate * gradient / np.sqrt(seen)
                gradient = inputs.T @ error
                dense_seen += gradient**2
                dense -= cooling * recipe.dense_rate * gradient / np.sqrt(dense_seen)
        return sparse, dense


def softmax(scores: Floats) -> Floats:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    raised[raised < 1e-9] = 0  # or their squares become denormal, which is many times slower
    shares: Floats = raised / raised.sum(axis=-1, keepdims=True)
    return shares
