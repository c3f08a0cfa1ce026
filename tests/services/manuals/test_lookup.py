import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from dwim.services.failure import Failed
from dwim.services.manuals import index, tldr
from support import put

ENCRYPT = "encrypt notes.txt with a passphrase"


def test_an_example_is_offered_with_the_users_values(machine):
    [found] = machine.fetch_tldr().suggest("extract the sound from talk.mp4 as mp3")
    assert (found.command, found.source) == ("ffmpeg -i talk.mp4 -vn talk.mp3", "tldr ffmpeg")
    assert found.description == "Extract the sound from a video"


def test_man_pages_alone_offer_a_program_and_the_option_that_fits(machine):
    best = machine.suggest("split big.log into pieces of 500 lines")[0]
    assert (best.command, best.source, best.installed) == ("split -l 500 big.log", "man split", True)


def test_the_pages_are_found_without_the_man_program(machine):
    machine.install("squash", "flatten nested trees", "")
    assert machine.with_env(PATH=str(machine.caller.home / "bin")).commands("flatten nested trees") == ["squash"]


def test_with_no_pages_there_is_no_answer(machine):
    shutil.rmtree(machine.man)
    assert machine.suggest("split a file into pieces") == []


@pytest.mark.parametrize("line", ["", "thanks", "how is the sound of my car", "book a table for two", '" OR * NEAR(', "\udcff\0", "x" * 9999, "a " * 9999])  # fmt: skip
def test_small_talk_and_noise_get_no_answer(machine, line):
    assert machine.fetch_tldr().suggest(line) == []


def test_an_installed_program_comes_first(machine):
    found = machine.fetch_tldr().suggest("order lines alphabetically")
    assert [(one.source, one.installed) for one in found] == [("tldr presentsort", True), ("tldr absentsort", False)]
    assert len(machine.suggest("order lines alphabetically", limit=1)) == 1


def test_this_platforms_page_comes_first(machine):
    assert machine.fetch_tldr().commands("paste the clipboard selection")[0] == "nativeclip"


def test_embeddings_reorder_what_the_words_found(machine):
    def embed(text):
        return np.array([0.0, 1.0] if text.startswith("presentsort") else [1.0, 0.0])

    assert machine.fetch_tldr().suggest("order lines alphabetically", embed=embed)[0].source == "tldr absentsort"


def test_control_characters_and_key_presses_never_reach_the_prompt(machine):
    [found] = machine.fetch_tldr().suggest("squeeze loud trees")
    assert (found.command, found.description) == ("mirror -zv", "Squeeze loud trees")
    assert machine.suggest("abandon the transfer") == []


def test_the_index_is_built_once_and_again_when_the_pages_change(machine, monkeypatch):
    builds = []
    machine = replace(machine, caller=replace(machine.caller, report=builds.append))
    assert machine.commands(ENCRYPT) == machine.commands(ENCRYPT) == []
    assert len(builds) == 1
    assert machine.fetch_tldr().commands(ENCRYPT) == ["gpg -c notes.txt"]
    machine.install("squash", "flatten nested trees", "")
    assert machine.commands("flatten nested trees") == ["squash"]
    monkeypatch.setattr(index, "VERSION", index.VERSION + 1)
    machine.suggest(ENCRYPT)
    assert len(builds) == 4
    assert not (machine.caller.home / "ran").exists()


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_damaged_index_is_rebuilt(machine, kept):
    machine.fetch_tldr().suggest(ENCRYPT)
    whole = (machine.cache / index.FILE).read_bytes()
    put(machine.cache / index.FILE, whole[: int(len(whole) * kept)].ljust(len(whole), b"x"))
    assert machine.commands(ENCRYPT) == ["gpg -c notes.txt"]


def test_a_cache_that_cannot_be_written_costs_one_build(machine):
    builds = []
    blocked = put(machine.cache) / "below"  # which stops root too
    machine = replace(machine.fetch_tldr(), cache=blocked, caller=replace(machine.caller, report=builds.append))
    assert machine.commands(ENCRYPT) == machine.commands(ENCRYPT) == ["gpg -c notes.txt"]
    assert len(builds) == 1


def test_several_processes_can_build_at_once(machine):
    script = f"""
import os, pathlib
from dwim.services.capability.context import Caller
from dwim.services.manuals.lookup import suggest
home = pathlib.Path.home()
print(suggest(Caller(principal="user", session="", cwd=home, env=os.environ), {ENCRYPT!r}, home / "data", home / "cache")[0].command)
"""
    env = machine.fetch_tldr().caller.env
    racers = [subprocess.Popen([sys.executable, "-c", script], env=env, stdout=subprocess.PIPE) for _ in range(3)]
    assert [racer.communicate()[0] for racer in racers] == [b"gpg -c notes.txt\n"] * 3
    assert [path.name for path in machine.cache.iterdir()] == [index.FILE]


def test_a_stopped_build_leaves_nothing(machine):
    machine.caller.cancel.set()
    with pytest.raises(Failed, match="Stopped"):
        machine.fetch_tldr().suggest(ENCRYPT)
    assert not machine.cache.exists()


def test_a_damaged_zip_is_named(machine):
    put(machine.data / tldr.FILE, "junk")
    with pytest.raises(Failed, match=f"{tldr.FILE} is damaged"):
        machine.suggest(ENCRYPT)
