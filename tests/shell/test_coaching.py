import json
import shutil

import pytest

from dwim.intents.catalog import dates, machine
from dwim.intents.evaluation import scoring
from dwim.intents.learning import building
from dwim.intents.learning.sayings import key_of
from dwim.services.capability.registry import Registry
from dwim.shell import coaching
from dwim.shell.wiring import Runtime
from support import environment, put, run_dwim, run_json


def test_the_validation_phrases_are_understood(home, kernel):
    _, report = run_json(home, "eval", "--split", "validation", timeout=600)
    assert (
        report["intent_and_slots"] > 0.92
        and report["within_one_question"] > 0.96
        and report["out_of_scope_recall"] > 0.95
    )
    assert sum(row["lines"] for row in report["calibration"]) > 1500


def test_no_test_phrase_is_among_the_training_phrases():
    trained = {key_of(phrase.text) for phrase in building.built_in_phrases(Registry.installed())}
    rows = scoring.read_rows(scoring.SPLITS["test"])
    assert len(rows) >= 600 and sum(key_of(row["text"]) in trained for row in rows) == 0


def test_a_wrong_slot_a_wrong_intent_and_a_wrong_change_are_each_counted(home, kernel):
    rows = [
        {"text": "find pdfs over 1 mb", "intent": "find", "slots": {"files": {"kinds": ["pdf"], "min_size": "1MB"}}},
        {"text": "find pdfs over 2 mb", "intent": "find", "slots": {"files": {"kinds": ["pdf"], "min_size": "1MB"}}},
        {"text": "delete the old folder", "intent": "trash", "slots": {"files": {"where": ["old"]}}},
        {"text": "how much memory is free", "intent": "disks"},
        {"text": "delete notes.txt", "intent": None},
    ]
    put(home / "own.jsonl", "\ufeff" + "\r\n\r\n".join(map(json.dumps, rows)))
    _, report = run_json(home, "eval", "own.jsonl", "--misses")
    assert (report["intent"], report["intent_and_slots"], report["wrong_changes"], report["out_of_scope_recall"]) == (
        0.75,
        0.25,
        2,
        0,
    )
    assert [miss["verdict"] for miss in report["misses"]] == ["wrong slots", "wrong slots", "wrong intent", "claimed"]
    assert "disks as ram" in run_dwim(home, "eval", "own.jsonl").stdout


def test_bad_phrases_are_named_and_the_test_misses_are_withheld(home, kernel):
    put(home / "own.jsonl", '{"text": "a", "intent": null}\n[1]')
    assert "own.jsonl, line 2" in run_dwim(home, "eval", "own.jsonl").stderr
    assert run_dwim(home, "eval", "--misses").returncode == 1


@pytest.fixture
def small(home, tmp_path, monkeypatch):
    """A catalogue that is learnt in seconds."""
    monkeypatch.setattr(
        building, "OUT_OF_SCOPE_FILE", put(tmp_path / "none.phrases", "# none\nbook a table\nsing a song\n")
    )

    def runtime():
        runtime = Runtime(environment(home))
        runtime.registry = Registry()
        runtime.registry.add_module(dates), runtime.registry.add_module(machine)
        return runtime

    return runtime


def test_a_tuned_encoder_is_adopted_only_if_it_scores_better(small, kernel, monkeypatch):
    runtime = small()
    stock = runtime.find_model()
    report = coaching.tune(runtime, steps=3)
    assert report["after"]["intent_and_slots"] > 0.7
    assert (
        report["adopted"]
        == (report["after"]["intent_and_slots"] > report["before"]["intent_and_slots"])
        == (runtime.find_model() != stock)
    )
    shutil.rmtree(runtime.tuned_folder, ignore_errors=True)
    for gain, wrong_changes, adopted in ((0, 0, False), (0.1, 1, False), (0.1, 0, True)):
        scores = iter(
            [
                {"intent_and_slots": 0.8, "wrong_changes": 0},
                {"intent_and_slots": 0.8 + gain, "wrong_changes": wrong_changes},
            ]
        )
        assert (
            coaching.adopt_if_better(runtime, put(runtime.folders.data / "new/tokenizer.json").parent, *scores)
            == adopted
        )
        assert runtime.tuned_folder.exists() == adopted
    coaching.train(runtime, None, reset=True, as_json=True)
    assert runtime.find_model() == stock


def test_any_sentence_transformers_model_can_be_the_encoder(small, home):
    put(home / ".config/dwim/config.yaml", "encoder: sentence-transformers/all-MiniLM-L12-v2")
    runtime = small()
    assert runtime.kernel.route("how much ram is left", runtime.surroundings(home)).intent == "ram"
    assert runtime.find_model().weights.is_relative_to(runtime.folders.cache)
