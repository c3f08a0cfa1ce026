from functools import cache
from importlib.util import find_spec

import numpy as np
import pytest

from dwim.services.failure import Failed
from dwim.services.models.encoder import Encoder
from dwim.services.models.export import load
from dwim.services.models.tuning import fine_tune
from support import HUB

pytestmark = pytest.mark.skipif(not find_spec("sentence_transformers"), reason="the extra `train` is not installed")

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
STEPS = 8
# The last two of each label are held out.
LINES = {
    "move": "move files to folder|put files in folder|shift these over|files belong in folder|relocate file|send it to folder|transfer files into folder|relocate these to folder",
    "copy": "copy files to folder|duplicate file|clone folder|make a second one|back up files|replicate these|duplicate these into folder|make a backup of file",
    "trash": "delete files|bin these|get rid of folder|throw file away|remove it|wipe folder|erase these files|discard folder",
    "size": "how big is folder|size of files|what takes up space|disk usage|weigh file|how many megabytes|how large is file|space used by folder",
    "none": "move on with your life|copy that captain|trash talk|how big is the moon|tell me a joke|rain tomorrow|a recipe for soup|who won the match",
}
TRAINING = [(line, label) for label, lines in LINES.items() for line in lines.split("|")[:-2]]
HELD_OUT = [(line, label) for label, lines in LINES.items() for line in lines.split("|")[-2:] if label != "none"]


@pytest.fixture(scope="module")
def base():
    return load(MODEL, HUB, "cpu")


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    progress = []
    return fine_tune(MODEL, TRAINING, tmp_path_factory.mktemp("tuned"), HUB, STEPS, progress.append), progress


@pytest.fixture(scope="module")
def before_and_after(base, tuned):
    return cache(base.encode), cache(Encoder(tuned[0]).embed)


@pytest.fixture
def unexported(monkeypatch, tmp_path):
    """Tunes without the export, which takes longer than the training."""
    monkeypatch.setattr("dwim.services.models.tuning.export", lambda model, folder: model)
    return lambda rows: fine_tune(MODEL, rows, tmp_path, HUB, STEPS).encode


def closeness(embed, rows, others):
    return np.mean([embed(line) for line in rows], axis=0) @ np.mean([embed(line) for line in others], axis=0)


def having(*labels):
    return [line for line, label in TRAINING if label in labels]


def test_unseen_lines_move_towards_their_own_label(before_and_after):
    def margin(embed):
        own = [closeness(embed, [line], having(label)) for line, label in HELD_OUT]
        rest = [closeness(embed, [line], having(*LINES.keys() - {label, "none"})) for line, label in HELD_OUT]
        return np.mean(own) - np.mean(rest)

    before, after = map(margin, before_and_after)
    assert after > before + 0.05


def test_none_is_pushed_away_but_not_pulled_together(unexported):
    def trained(name):
        return unexported(
            [(line, name if label == "none" else label) for line, label in TRAINING if name or label != "none"]
        )

    def nearness(embed):
        lookalikes = zip(having("none"), ("move", "copy", "trash", "size"), strict=False)
        return np.mean([closeness(embed, [line], having(label)) for line, label in lookalikes])

    def cohesion(embed):
        return closeness(embed, having("none")[:3], having("none")[3:])

    as_none, left_out, as_a_label = trained("none"), trained(None), trained("chat")
    assert nearness(as_none) < nearness(left_out) - 0.02
    assert cohesion(as_none) < cohesion(as_a_label) - 0.05


def test_each_word_keeps_a_state_of_its_own(base, tuned):
    line = "move the old photos to my desktop"
    _, states = Encoder(tuned[0]).read(line.split())
    original = base.encode(line, output_value="token_embeddings").numpy()[1:-1]
    original /= np.linalg.norm(original, axis=1, keepdims=True)
    assert list((states @ original.T).argmax(axis=1)) == list(range(7))


def test_progress_rises_to_one(tuned):
    assert tuned[1] == [(step + 1) / STEPS for step in range(STEPS)]


def test_the_same_examples_in_any_order_give_the_same_model(unexported):
    assert unexported(TRAINING)("bin it") == pytest.approx(unexported(TRAINING[::-1])("bin it"), abs=1e-5)


def test_one_label_is_too_few(tmp_path):
    with pytest.raises(Failed, match="two labels"):
        fine_tune(MODEL, [("move it", "move"), ("hello", "none")], tmp_path, HUB)
    assert not list(tmp_path.iterdir())
