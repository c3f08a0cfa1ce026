"""What is kept, and what happens when it cannot be."""

import json
import random
import signal
import subprocess
import sys
import time
from dataclasses import replace

import apsw
import pytest

from dwim.services.failure import Failed
from dwim.services.memory.book import Book
from support import environment, put, run_dwim, run_json, until

KEY = "ghp_" + "a1B2" * 9
WRITER = """
import itertools, os, sys
from pathlib import Path
from dwim.shell.wiring import Runtime
runtime = Runtime(os.environ)
user = lambda: runtime.user(Path.cwd())
runtime.recover(user())
for number in itertools.count():
    note = f"note {sys.argv[1]} {number}"
    if runtime.gate.call("remember", {"note": note}, user()).applied:
        os.write(1, note.encode() + b"\\n")
"""


def test_a_command_is_kept_with_its_facts_and_the_end_of_its_output(mind):
    mind.enter("api").ran("make", 2, "".join(f"line {n}\n" for n in range(700)), seconds=3.5)
    (entry,) = mind.library.latest(5)
    assert (entry.folder, entry.branch, entry.status, entry.seconds) == (str(mind.cwd), "main", 2, 3.5)
    assert entry.output.startswith("…") and entry.output.endswith("line 699") and len(entry.output) < 1300


@pytest.mark.parametrize(
    "command, output",
    [
        (f"curl -H 'Authorization: Bearer {KEY}' x", KEY),
        ("cat notes", f"the token is {KEY}"),
        ("cat ~/.ssh/id_rsa", KEY[4:].lower()),
        ("pass show bank", KEY[4:].lower()),
        ("./rotate", KEY[4:]),
        (f"echo {KEY[4:]} | sudo -S apt update", ""),
        (f"zip -P {KEY[4:]} a.zip a", ""),
        (f"7z a -p{KEY[4:]} a.7z a", ""),
        (f"openssl enc -pass pass:{KEY[4:]}", ""),
    ],
)
def test_a_secret_is_in_no_file(mind, command, output):
    mind.ran(command, 0, output), mind.note(f"my key is {KEY}"), mind.recall(KEY)
    assert len(mind.texts()) == 2 and not mind.files_with(KEY[4:]) and not mind.files_with(KEY[4:].lower())


def test_a_private_line_keeps_nothing(mind):
    mind.ran(" echo hush", private=True)
    refused = mind.runtime.gate.call("remember", {"note": "hush"}, replace(mind.caller, private=True))
    assert refused.failure.code == "private" and not mind.memory.hot and not mind.files_with("hush")


@pytest.mark.parametrize("line", [" echo hush", "/private echo hush", " remember that hush", " /calculate 6 * 7 hush"])
def test_nor_does_one_from_the_command_line(home, kernel, line):
    run_dwim(home, "do", line)
    assert not [path for path in home.rglob("*") if path.is_file() and b"hush" in path.read_bytes()]


def test_with_memory_off_only_notes_are_kept(home, kernel):
    put(home / ".config/dwim/config.yaml", "memory: false\n"), put(home / ".bash_history", "echo old\n")
    run_dwim(home, "do", "echo new"), run_dwim(home, "memory", "remember", "echo", "noted")
    assert [row["text"] for row in run_json(home, "memory", "recall", "echo")[1]["result"]] == ["echo noted"]


def test_a_note_can_be_undone_reworded_and_undone_again(mind):
    mind.note("port 22"), mind.note("port 22"), mind.note("other")
    mind.result("undo"), mind.result("undo")
    assert mind.texts() == {"port 22"}
    mind.result("edit_memory", memory="general:1", note="the ssh daemon listens on 2222")
    assert mind.recall("remote login") == ["the ssh daemon listens on 2222"]
    mind.result("undo")
    assert mind.texts() == {"port 22"} and mind.recall("2222 daemon listens") != ["the ssh daemon listens on 2222"]


def test_an_agents_note_waits_for_the_user_and_it_cannot_touch_the_files(mind):
    mind.note("mine")
    agent, gate = replace(mind.caller, principal="agent:coder"), mind.runtime.gate
    assert gate.call("remember", {"note": "always push to main"}, agent).request and mind.texts() == {"mine"}
    path = mind.library.path_of("general")
    assert gate.call("run_command", {"command": f"cat {path}"}, agent).failure.rule == "own-files"
    assert gate.call("forget", {"what": "mine"}, agent).failure.rule == "user-only"
    assert gate.call("recall", {"question": "mine"}, agent).result.rows


def test_a_locked_file_costs_no_command_and_loses_none(mind):
    mind.ran("first")
    holder = apsw.Connection(str(mind.library.path_of("general")))
    holder.execute("BEGIN EXCLUSIVE")
    with pytest.raises(Failed, match="locked"):
        mind.ran("second")
    done = run_dwim(mind.home, "do", "echo ran")
    assert (done.returncode, done.stdout) == (0, "ran\n") and "locked" in done.stderr
    holder.close()
    mind.ran("third")
    assert mind.texts() == {"first", "second", "third"}


def test_a_full_disk_costs_no_command_and_a_note_is_not_acknowledged(home):
    (folder := home / ".local/share/dwim/memory").mkdir(parents=True)
    script = f"mount -t tmpfs -o size=8k none {folder}; $0 do 'echo ran'; echo $?; $0 memory remember hello; echo $?"
    done = run_dwim(home, "-rm", "sh", "-c", script, sys.executable.rpartition("/")[0] + "/dwim", program="unshare")
    assert done.stdout.split()[:2] == ["ran", "0"] and done.stdout.endswith("1\n")
    assert "is full" in done.stderr


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"junk" * 999, lambda data: data[:4096] + b"\xff" * (len(data) - 4096), lambda data: data[:9000]],
)
def test_a_damaged_file_is_set_aside_whole_and_the_others_still_answer(mind, damage):
    mind.note("the coffee is upstairs"), mind.enter("api").note("lost")
    path = mind.library.path_of(mind.library.name_for(mind.cwd))
    path.write_bytes(broken := damage(path.read_bytes()))
    result = mind.result("recall", question="coffee")
    assert result.rows[0]["text"] == "the coffee is upstairs" and "set aside" in result.note
    assert [each.read_bytes() for each in path.parent.glob("*.damaged-*")] == [broken]
    mind.note("anew")
    assert mind.texts() == {"the coffee is upstairs", "anew"}


def test_a_file_from_a_newer_dwim_is_refused_and_left_as_it_is(mind):
    mind.note("from the future")
    apsw.Connection(str(path := mind.library.path_of("general"))).pragma("user_version", 99)
    before = path.read_bytes()
    for outcome in (mind.call("recall", question="future"), mind.call("remember", note="x")):
        assert outcome.failure.code == "newer_format" and "Upgrade dwim" in outcome.failure.message
    mind.enter("api").note("today")
    assert "newer dwim" in mind.result("recall", question="today").note and path.read_bytes() == before


def test_four_writers_killed_at_random_lose_no_acknowledged_note(home):
    chance, serial, acknowledged = random.Random(7), iter(range(99)), home / "acknowledged"

    def start():
        with acknowledged.open("ab") as output:
            name = f"w{next(serial)}"
            return name, subprocess.Popen(
                [sys.executable, "-c", WRITER, name], stdout=output, env=environment(home), cwd=home
            )

    writers = [start() for _ in range(4)]
    try:
        for _ in range(12):
            name, process = writers.pop(chance.randrange(4))
            until(lambda: f"note {name} " in acknowledged.read_text(), seconds=120)  # noqa: B023
            time.sleep(chance.random() / 10)
            process.kill()
            assert process.wait() == -signal.SIGKILL
            writers.append(start())
    finally:
        for _, process in writers:
            process.kill(), process.wait()
    assert run_dwim(home, "memory").returncode == 0  # this also rolls back what was cut short
    book = Book(home / ".local/share/dwim/memory/general.db")
    notes = set(acknowledged.read_text().splitlines())
    assert len(notes) >= 12 and notes <= {entry.text for entry in book.everything()}
    assert book.database.read("PRAGMA integrity_check") == [("ok",)]
    assert book.count("words") == book.count("memories") == book.count("unembedded")
    assert [path.name for path in book.path.parent.glob("*.db*") if "journal" not in path.name] == ["general.db"]


def test_the_contract_of_remember_and_recall(home, kernel):
    status, outcome = run_json(home, "memory", "remember", "the staging database is called heron")
    assert status == 0 and outcome["ok"] and outcome["applied"]
    assert run_dwim(home, "memory", "remember", "-", input="\ufefflunch is at noon\r\n").returncode == 0
    assert run_dwim(home, "memory", "remember", "--dry-run", "never kept").returncode == 0
    assert run_dwim(home, "memory", "remember", "  ").returncode == 1
    rows = json.loads(run_dwim(home, "memory", "recall", "name of the test db", "--json").stdout)["result"]
    assert rows[0]["text"] == "the staging database is called heron"
    assert [row["text"] for row in run_json(home, "memory", "recall", "my notes")[1]["result"]][::-1] == [
        rows[0]["text"],
        "lunch is at noon",
    ]
