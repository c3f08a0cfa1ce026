"""A real language model, and real servers of it that a test or a benchmark starts for itself."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import time
import urllib.request
from pathlib import Path

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
SERVERS = Path(__file__).parents[1] / ".venv/servers"
"""Where .ci/run puts llama-server and ollama."""


def program(name):
    return shutil.which(name, path=f"{SERVERS}/llama.cpp/bin:{SERVERS}/ollama/bin:{os.environ['PATH']}")


def folder():
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(NAME, allow_patterns=["*.json", "model.safetensors", "merges.txt"]))


def converted(path):
    """The model as a GGUF file."""
    import gguf
    from safetensors.torch import load_file

    source = folder()
    config, words, chat = (
        json.loads((source / f"{name}.json").read_bytes()) for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads, shared, layers = config["num_attention_heads"], config["num_key_value_heads"], config["num_hidden_layers"]
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"]), writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(layers), writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads), writer.add_head_count_kv(shared), writer.add_vocab_size(config["vocab_size"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"]), writer.add_rope_freq_base(config["rope_theta"])
    (
        writer.add_rope_dimension_count(config["hidden_size"] // heads),
        writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0),
    )
    tokens, special = (
        sorted(words["model"]["vocab"], key=words["model"]["vocab"].get),
        {each["content"] for each in words["added_tokens"]},
    )
    writer.add_tokenizer_model("gpt2"), writer.add_tokenizer_pre("smollm"), writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges([each if isinstance(each, str) else " ".join(each) for each in words["model"]["merges"]])
    writer.add_bos_token_id(config["bos_token_id"]), writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False), writer.add_chat_template(chat["chat_template"])
    names, eight_bits = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers), gguf.GGMLQuantizationType.Q8_0
    for name, tensor in load_file(source / "model.safetensors").items():
        values, own = tensor.float().numpy(), names.get_name(name, try_suffixes=(".weight",))
        if count := {"q_proj": heads, "k_proj": shared}.get(
            name.split(".")[-2]
        ):  # llama.cpp rotates neighbours, not halves
            values = values.reshape(count, 2, -1, values.shape[1]).swapaxes(1, 2).reshape(values.shape)
        if values.ndim == 1:
            writer.add_tensor(own, values)
        else:
            writer.add_tensor(own, gguf.quantize(values, eight_bits), raw_dtype=eight_bits)
    writer.write_header_to_file(), writer.write_kv_data_to_file(), writer.write_tensors_to_file(), writer.close()
    return path


def free_port():
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        return spare.getsockname()[1]


def ask(url, body=None):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return json.load(opener.open(url, body and json.dumps(body).encode(), timeout=120))


@contextlib.contextmanager
def _serving(command, health, env=None):
    process = subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        for _ in range(1200):
            assert process.poll() is None, f"{command[0]} ended"
            with contextlib.suppress(OSError):
                ask(health)
                break
            time.sleep(0.1)
        yield process
    finally:
        process.terminate()
        process.wait()


@contextlib.contextmanager
def llama_server(model, window=4096):
    """Yields its address and its process."""
    url = f"http://127.0.0.1:{(port := free_port())}"
    options = [
        "--port",
        str(port),
        "-c",
        str(window),
        "--alias",
        "smol",
        "-np",
        "1",
        "-t",
        "1",
        "--cache-ram",
        "0",
        "-n",
        "400",
    ]
    with _serving([program("llama-server"), "-m", model, *options], f"{url}/health") as process:
        yield url, process


@contextlib.contextmanager
def ollama(model, home, names):
    url = f"http://127.0.0.1:{free_port()}"
    env = {
        "HOME": str(home),
        "PATH": os.environ["PATH"],
        "OLLAMA_HOST": url,
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_MAX_LOADED_MODELS": "3",
    }
    with _serving([program("ollama"), "serve"], f"{url}/api/version", env):
        for name in names:
            # Ollama loads two names of one file once, so each gets bytes of its own.
            (home / "own.gguf").write_bytes(
                model.read_bytes()[:-8] + name.encode().ljust(8)[:8] if name != names[0] else model.read_bytes()
            )
            (home / "Modelfile").write_text("FROM own.gguf\nPARAMETER num_thread 1\n")
            subprocess.run([program("ollama"), "create", name], cwd=home, env=env, check=True, capture_output=True)
        yield url
