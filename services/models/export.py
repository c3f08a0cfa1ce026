"""Turns a sentence-transformers model into the two files that `Encoder` runs without torch."""

import fcntl
import hashlib
import json
import logging
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from dwim.services.extras import lacking
from dwim.services.failure import Failed, failure_from
from dwim.services.models.download import TOKENIZER, ModelFiles, in_folder
from dwim.services.models.encoder import MAX_TOKENS, POOLED, Encoder

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

_WEIGHTS = "model_quantized.onnx"
_GOOD, _TOLERABLE = 0.97, 0.95
_REFUSED = 3
# Of other lengths than the traced lines, since tracing can freeze a length into the graph.
_PROBES = ("undo that", "Move the PDFs from last week into ~/reports", "which folders take up the most room, and why?")


def exported(name: str, cache: Path, hub: Path) -> ModelFiles:
    """The int8 copy of a model on the hub or in a folder. Only the first call needs torch or the network."""
    source = Path(os.path.expanduser(name))
    try:
        if name and source.is_dir():
            name = str(source.resolve())
        folder = cache / _cache_name(name)
        if files := in_folder(folder):
            return files
        _require_extra()
        cache.mkdir(parents=True, exist_ok=True)
        with (cache / f"{folder.name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            return in_folder(folder) or _export_in_child(name, folder, hub, lock.fileno())
    except OSError as error:
        raise _unavailable(f"The model {name} cannot be prepared. {failure_from(error).message}") from error


def load(name: str, hub: Path, device: str | None = None) -> "SentenceTransformer":
    """In float32, however it was saved: half precision neither trains nor quantises well."""
    _require_extra()
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # spinning threads make torch crawl when a core is busy
    from huggingface_hub import constants
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()  # type: ignore[no-untyped-call]
    logging.getLogger("huggingface_hub").setLevel(logging.CRITICAL)
    constants.HF_HUB_DISABLE_TELEMETRY = True  # the client may have read the environment already
    try:
        model = SentenceTransformer(
            os.path.expanduser(name), device=device, cache_folder=str(hub), trust_remote_code=False
        )
    except Exception as error:  # the client's, httpx's, transformers' and the system's
        if "trust_remote_code" in str(error):
            raise _unavailable(
                f"The model {name} brings code of its own, which dwim never runs. Choose another."
            ) from error
        message = f"The model {name} cannot be loaded ({_cause(error)}). Check its name or folder, and the network."
        raise _unavailable(message) from error
    model.float()
    return model


def export(model: "SentenceTransformer", folder: Path) -> ModelFiles:
    """Writes the files only once they are seen to embed as the model does. Leaves the model on the CPU."""
    _require_extra()
    files = ModelFiles(folder / _WEIGHTS, folder / TOKENIZER)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            draft = ModelFiles(Path(scratch, _WEIGHTS), Path(scratch, TOKENIZER))
            model.cpu().float().eval()
            _trace(model, Path(scratch, "float.onnx"))
            model.tokenizer.backend_tokenizer.save(str(draft.tokenizer))
            for cautious in (False, True):
                _quantise(Path(scratch, "float.onnx"), draft.weights, cautious)
                if (cosine := _agreement(model, draft)) > _GOOD:
                    break
            if not cosine > _TOLERABLE:  # NaN fails too
                raise ValueError(f"its int8 copy agrees with it only to a cosine of {cosine:.2f}")
            files.weights.unlink(missing_ok=True)  # old weights must never be found beside the new tokenizer
            draft.tokenizer.replace(files.tokenizer)
            draft.weights.replace(files.weights)
    except OSError as error:
        raise _unavailable(f"The model cannot be saved. {failure_from(error).message}") from error
    except Exception as error:  # each architecture fails in its own way
        message = f"The model cannot be exported to ONNX ({_cause(error)}). Choose another, such as all-MiniLM-L12-v2."
        raise _unavailable(message) from error
    return files


def _trace(model: "SentenceTransformer", target: Path) -> None:
    import torch

    # One line is padded, or the tracer would drop the attention mask as needless.
    sample = model.preprocess(["list the files that are here", "help"])
    if "attention_mask" not in sample:
        raise ValueError("it gives no state for each token")
    inputs = [name for name in ("input_ids", "attention_mask", "token_type_ids") if name in sample]
    limit = model.max_seq_length or MAX_TOKENS

    class Graph(torch.nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.model = model

        def forward(self, *tensors: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
            # Encoder may send more tokens than this model reads, and expects a state for each.
            features = self.model({name: tensor[:, :limit] for name, tensor in zip(inputs, tensors, strict=True)})
            states = features["token_embeddings"]
            states = torch.nn.functional.pad(states, (0, 0, 0, tensors[0].shape[1] - states.shape[1]))
            return states, features[POOLED][:, : model.truncate_dim]

    axes = {name: {0: "lines", 1: "tokens"} for name in (*inputs, "token_embeddings")} | {POOLED: {0: "lines"}}
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):  # what they warn of, _agreement checks
        torch.onnx.export(
            Graph().eval(),
            tuple(sample[name] for name in inputs),
            str(target),
            input_names=inputs,
            output_names=["token_embeddings", POOLED],
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,  # the newer exporter needs onnxscript too
        )


def _quantise(source: Path, target: Path, cautious: bool) -> None:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    spared = []
    if cautious:
        # In some models (MPNet) the layers that narrow are fed outliers, which leave int8 no room for the rest.
        graph = onnx.load(source, load_external_data=False).graph
        narrowing = {each.name for each in graph.initializer if len(each.dims) == 2 and each.dims[0] > each.dims[1]}
        spared = [node.name for node in graph.node if node.op_type == "MatMul" and node.input[1] in narrowing]

    silence = logging.NullHandler()  # without a handler, the quantiser installs one that writes over the screen
    logging.root.addHandler(silence)
    try:
        # The full range overflows on processors without VNNI; a scale for each channel wins the lost bit back.
        quantize_dynamic(source, target, per_channel=True, reduce_range=True, nodes_to_exclude=spared)
    finally:
        logging.root.removeHandler(silence)


def _agreement(model: "SentenceTransformer", files: ModelFiles) -> float:
    encoder = Encoder(files)
    encoder.read(["word"] * MAX_TOKENS)  # if the longest line breaks the graph, let it do so now
    expected = model.encode(list(_PROBES), prompt="", normalize_embeddings=True, show_progress_bar=False)
    return min(float(encoder.embed(line) @ vector) for line, vector in zip(_PROBES, expected, strict=True))


def _cache_name(name: str) -> str:
    """A folder's files count too, so that a model saved there anew is exported anew."""
    paths = sorted(Path(name).glob("*")) + sorted(Path(name).glob("[0-9]*_*/*")) if os.path.isabs(name) else []
    stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in paths if path.is_file()]
    return f"{Path(name).name[:48]}-{hashlib.sha256(repr((name, stamps)).encode()).hexdigest()[:12]}"


def _export_in_child(name: str, folder: Path, hub: Path, lock: int) -> ModelFiles:
    shutil.rmtree(folder, ignore_errors=True)  # what a killed export left
    command = [sys.executable, "-P", "-m", __name__, name, str(folder), str(hub)]
    # The child holds the lock too, in case it outlives this process.
    child = subprocess.run(command, input="", capture_output=True, text=True, errors="replace", pass_fds=[lock])
    if files := in_folder(folder):
        return files
    shutil.rmtree(folder, ignore_errors=True)
    if child.returncode == _REFUSED:
        raise _unavailable(json.loads(child.stdout.splitlines()[-1]))
    if child.returncode < 0:
        raise _unavailable(f"The export of {name} was killed, perhaps for lack of memory. Free some and try again.")
    cause = child.stderr.strip().rpartition("\n")[2]
    raise _unavailable(f"The export of {name} crashed ({cause}). {lacking('train')}")


def _require_extra() -> None:
    if not all(map(find_spec, ("torch", "sentence_transformers", "onnx"))):
        raise _unavailable(f"The model must be converted or tuned. {lacking('train')}")


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__


def _unavailable(message: str) -> Failed:
    return Failed("model_unavailable", message, "unavailable")


if __name__ == "__main__":
    try:
        export(load(sys.argv[1], Path(sys.argv[3]), "cpu"), Path(sys.argv[2]))
    except Failed as failed:
        print("\n" + json.dumps(str(failed)))
        sys.exit(_REFUSED)
