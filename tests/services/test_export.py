import json
import subprocess
import sys
from importlib.util import find_spec

import numpy as np
import pytest

from dwim.services.failure import Failed
from dwim.services.models.download import in_folder
from dwim.services.models.encoder import Encoder
from dwim.services.models.export import export, exported, load
from support import HUB

pytestmark = pytest.mark.skipif(not find_spec("sentence_transformers"), reason="the extra `train` is not installed")

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
LINES = ["ls", "Trash the Café photos", "rename every draft in this folder so that it starts with today's date"]
ASK = """
import sys
from pathlib import Path
from dwim.services.models.export import exported
files = exported(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
print(files.weights.stat().st_ino, files.weights.stat().st_mtime_ns, "torch" in sys.modules)
"""


def ask(name, cache, prelude=""):
    command = [sys.executable, "-c", prelude + ASK, name, cache, HUB]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def agreement(model, files):
    encoder = Encoder(files)
    return min(encoder.embed(line) @ model.encode(line, normalize_embeddings=True) for line in LINES)


def refusal(action, *arguments):
    with pytest.raises(Failed) as caught:
        action(*arguments)
    assert caught.value.failure.code == "model_unavailable"
    return str(caught.value)


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    return cache, [process.communicate() for process in [ask(MODEL, cache), ask(MODEL, cache)]]


@pytest.fixture
def model():
    return load(MODEL, HUB, "cpu")


@pytest.fixture
def shallow(model):
    """One layer of the six, which exports faster."""
    del model[0].auto_model.encoder.layer[1:]
    model[0].auto_model.config.num_hidden_layers = 1
    return model


def test_two_processes_share_one_silent_export_and_neither_imports_torch(race):
    cache, (first, second) = race
    assert first == second
    assert first[0].split()[2:] == ["False"] and first[1] == ""
    assert sorted(path.name for path in cache.glob("*/*")) == ["model_quantized.onnx", "tokenizer.json"]


def test_a_later_call_needs_no_torch_no_network_and_no_child(race):
    cache, (first, _) = race
    barred = "import sys, socket, subprocess; sys.modules['onnx'] = socket.socket = subprocess.run = None"
    assert ask(MODEL, cache, barred).communicate() == first


def test_the_copy_is_small_and_embeds_as_the_model_does(race, model):
    files = exported(MODEL, race[0], HUB)
    assert files.weights.stat().st_size < 25 << 20
    assert agreement(model, files) > 0.95
    _, states = Encoder(files).read(["move", "the", "files"])
    expected = model.encode("move the files", output_value="token_embeddings").numpy()[1:-1]
    cosines = (states * expected).sum(axis=1) / np.linalg.norm(states, axis=1) / np.linalg.norm(expected, axis=1)
    assert cosines.min() > 0.95


def test_a_folder_keeps_its_own_pooling_dense_layer_and_length_and_is_exported_anew_when_changed(shallow, tmp_path):
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling

    shallow[1], shallow[2] = Pooling(384, pooling_mode="cls"), Dense(384, 48)
    shallow.max_seq_length = 32
    shallow.save(str(tmp_path / "mine"), create_model_card=False)
    files = exported(str(tmp_path / "mine"), tmp_path / "cache", HUB)
    assert agreement(shallow, files) > 0.95
    embedding, states = Encoder(files).read(["word"] * 100)
    assert (embedding.shape, states.shape) == ((48,), (100, 384))
    assert exported(f"{tmp_path}/mine/../mine", tmp_path / "cache", HUB) == files

    (tmp_path / "mine/model.safetensors").write_text("damaged")
    assert "mine cannot be loaded" in refusal(exported, str(tmp_path / "mine"), tmp_path / "cache", HUB)
    assert [path for path in (tmp_path / "cache").iterdir() if path.is_dir()] == [files.weights.parent]


def test_a_model_that_traces_wrongly_is_refused_and_the_earlier_export_stays(shallow, tmp_path):
    import torch

    class Untraceable(torch.nn.Module):
        def forward(self, features):
            return {**features, "sentence_embedding": features["sentence_embedding"] * (-1) ** torch.jit.is_tracing()}

    files = export(shallow, tmp_path)
    before = files.weights.read_bytes()
    shallow.append(Untraceable())
    assert "agrees with it only to a cosine" in refusal(export, shallow, tmp_path)
    assert in_folder(tmp_path) == files and files.weights.read_bytes() == before
    assert len(list(tmp_path.iterdir())) == 2


def test_code_that_comes_with_a_model_is_never_run(shallow, tmp_path):
    shallow.save(str(tmp_path), create_model_card=False)
    load(str(tmp_path), HUB)
    (tmp_path / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Pooling: ...")
    modules = json.loads((tmp_path / "modules.json").read_text())
    modules[1]["type"] = "custom.Pooling"
    (tmp_path / "modules.json").write_text(json.dumps(modules))
    assert "code of its own" in refusal(load, str(tmp_path), HUB)
    assert not (tmp_path / "ran").exists()


def test_an_unknown_name_says_what_to_check(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    message = refusal(load, "nobody/no-such-model", tmp_path)
    assert "nobody/no-such-model" in message and "Check its name" in message


def test_without_the_extra_the_message_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    assert "'.[train]'" in refusal(exported, MODEL, tmp_path, HUB)


def test_a_cache_that_cannot_be_made_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert str(tmp_path / "file") in refusal(exported, MODEL, tmp_path / "file", HUB)
