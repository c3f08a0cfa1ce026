"""Sentence embeddings on one CPU thread."""

import hashlib
import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from dwim.services.failure import Failed
from dwim.services.models.download import ModelFiles

MAX_TOKENS = 256
POOLED = "sentence_embedding"
"""The output of a model that pools in its own way. Without it, the embedding is the mean of the first output."""
_STATE_LENGTH, _SAMPLES = 6, 64

Vector = NDArray[np.float32]


class Encoder:
    def __init__(self, files: ModelFiles) -> None:
        # Unless this is set before the import, onnxruntime keeps a device id and reports to its maker.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4
        onnxruntime.set_default_logger_severity(4)
        try:
            self._tokenizer = Tokenizer.from_file(str(files.tokenizer))
            self._session = onnxruntime.InferenceSession(files.weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # both libraries raise plain exceptions
            message = f"The model in {files.tokenizer.parent} is damaged. Remove that folder, or copy it again."
            raise Failed("model_unavailable", message, "unavailable") from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._inputs = {port.name for port in self._session.get_inputs()}
        outputs = [port.name for port in self._session.get_outputs()]
        self._pooled = outputs.index(POOLED) if POOLED in outputs else None
        with files.weights.open("rb") as weights:
            size, digest = weights.seek(0, 2), hashlib.sha256()
            for start in range(0, size, size // _SAMPLES + 1):  # all over, since tuning leaves some layers as they were
                weights.seek(start)
                digest.update(weights.read(4096))
            self.identity = digest.hexdigest()[:16]

    def embed(self, text: str) -> Vector:
        """A unit vector. One line at a time: with int8 weights, a batch changes each member's result."""
        return self._run(self._tokenizer.encode(_encodable(text)).ids)[0]

    def states(self, text: str) -> Vector:
        """A row for each of its tokens."""
        return self._run(self._tokenizer.encode(_encodable(text)).ids)[1]

    def read(self, words: Sequence[str]) -> tuple[Vector, Vector]:
        """The embedding of the words together, and a row for each word: its state in that context."""
        text = _encodable(" ".join(words))
        encoding = self._tokenizer.encode(text)
        embedding, hidden = self._run(encoding.ids)
        pieces = np.zeros((len(words), len(hidden)), np.float32)
        for piece, (start, end) in enumerate(encoding.offsets):
            if end > start:
                pieces[text.count(" ", 0, end - 1), piece] = 1
        states = pieces @ hidden
        return embedding, _STATE_LENGTH * states / (np.linalg.norm(states, axis=1, keepdims=True) + 1e-9)

    def _run(self, tokens: Sequence[int]) -> tuple[Vector, Vector]:
        ids = np.array([tokens], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        outputs = self._session.run(None, {name: inputs[name] for name in self._inputs})
        hidden = outputs[0][0]
        pooled: Vector = hidden.mean(axis=0) if self._pooled is None else outputs[self._pooled][0]
        return pooled / np.linalg.norm(pooled), hidden

    def knows(self, word: str) -> bool:
        """Whether a word is common enough to be in the model's vocabulary, and so is no typo."""
        return self._tokenizer.token_to_id(word) is not None


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
