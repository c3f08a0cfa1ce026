"""Sentence embeddings on one CPU thread."""

import hashlib
import os

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from dwim.services.failure import Failed
from dwim.services.models.download import ModelFiles

MAX_TOKENS = 128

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
        with files.weights.open("rb") as weights:
            size = weights.seek(0, 2)
            weights.seek(size // 2)
            self.identity = hashlib.sha256(b"%d" % size + weights.read(1 << 16)).hexdigest()[:16]

    def embed(self, text: str) -> Vector:
        """A unit vector. One line at a time: with int8 weights, a batch changes each member's result."""
        ids = np.array([self._tokenizer.encode(text.encode(errors="replace").decode()).ids], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        hidden = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        pooled: Vector = hidden[0].mean(axis=0)
        return pooled / np.linalg.norm(pooled)

    def knows(self, word: str) -> bool:
        """Whether a word is common enough to be in the model's vocabulary, and so is no typo."""
        return self._tokenizer.token_to_id(word) is not None
