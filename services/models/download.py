"""Finds the embedding model on this machine, or fetches it once."""

import io
import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dwim.services.failure import Failed

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = "onnx/model_quantized.onnx"
TOKENIZER = "tokenizer.json"
_WEIGHT_NAMES = (WEIGHTS, "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


@dataclass(frozen=True)
class ModelFiles:
    weights: Path
    tokenizer: Path


def in_folder(folder: Path) -> ModelFiles | None:
    weights = next((folder / name for name in _WEIGHT_NAMES if (folder / name).is_file()), None)
    return ModelFiles(weights, folder / TOKENIZER) if weights and (folder / TOKENIZER).is_file() else None


def configured(folder: Path) -> ModelFiles:
    if files := in_folder(folder):
        return files
    message = f"`encoder` in config.yaml names {folder}, which lacks {TOKENIZER} or {WEIGHTS}. Copy both there."
    raise Failed("model_unavailable", message, "unavailable")


def cached(hub: Path) -> ModelFiles | None:
    """Looks in the hub's cache by its documented layout: importing the client would take 0.4 s."""
    snapshots = (hub / f"models--{REPOSITORY.replace('/', '--')}" / "snapshots").glob("*")
    return next((in_folder(folder) for folder in snapshots if (folder / WEIGHTS).is_file() and in_folder(folder)), None)


def download(hub: Path, on_progress: Callable[[float], None]) -> ModelFiles:
    from huggingface_hub import constants, hf_hub_download
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            known = {name: options[name] for name in ("total", "initial") if name in options}
            super().__init__(*arguments, **known, file=io.StringIO())

        def update(self, n: float = 1) -> None:
            super().update(n)
            if self.total and self.total > 5 << 20:  # the weights, not the tokenizer
                on_progress(self.n / self.total)

    constants.DOWNLOAD_CHUNK_SIZE = 1 << 19  # the default would move the bar twice in all
    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)  # it would write over the screen
    on_progress(0)
    try:
        tokenizer, weights = (
            Path(hf_hub_download(REPOSITORY, name, cache_dir=hub, tqdm_class=Reporter)) for name in (TOKENIZER, WEIGHTS)
        )
    except Exception as error:  # the client raises its own, httpx's and the system's
        local = isinstance(error, OSError) and error.filename
        cause = f"{hub} cannot be written" if local else "huggingface.co cannot be reached"
        message = (
            f"English needs a 23 MB model, and {cause}. Commands and /slash commands work without it. "
            "Try again later, or set `encoder: FOLDER` in config.yaml."
        )
        raise Failed("model_unavailable", message, "unavailable", retryable=True) from error
    return ModelFiles(weights, tokenizer)
