"""`dwim do` from its start to its end, beside a bare start of the embedding model."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from routing import milliseconds
from table import row
from terminals import DWIM
from world import environment, make_world

BARE = """
import sys, numpy, onnxruntime, tokenizers
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(sys.argv[1], options)
tokenizer = tokenizers.Tokenizer.from_file(sys.argv[2])
tokenizer.no_padding()
ids = numpy.array([tokenizer.encode("how much memory is free").ids])
session.run(None, {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0})
"""
LINES = ("how much memory is free", "find the pdfs in downloads")


def main() -> None:
    def run(*words: object) -> None:
        subprocess.run(words, env=environment(Path(home)), cwd=home, check=True, capture_output=True)

    with tempfile.TemporaryDirectory() as home:
        files = make_world(Path(home))[0].find_model()
        for line in LINES:
            pairs = [
                (
                    milliseconds(run, *DWIM, "do", line),
                    milliseconds(run, sys.executable, "-c", BARE, files.weights, files.tokenizer),
                )
                for _ in range(15)
            ]
            row(
                f"`dwim do {line}`", *map(statistics.median, zip(*pairs, strict=True)), "a bare start of the model", 1.5
            )


if __name__ == "__main__":
    main()
