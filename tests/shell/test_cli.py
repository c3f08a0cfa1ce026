import json
import os
import shutil
import socket
import subprocess

import pytest

from dwim import __version__
from dwim.services.models import download
from support import DWIM, HUB, environment, put, run_dwim, run_json

pytestmark = pytest.mark.usefixtures("kernel")


def test_version_help_and_wrong_usage(home):
    assert run_dwim(home, "--version").stdout == f"dwim {__version__}\n"
    assert "undo" in run_dwim(home, "--help").stdout
    assert [run_dwim(home, *words).returncode for words in (["frobnicate"], ["do"], [])] == [2, 2, 2]


def test_route_reads_lines_from_stdin_and_runs_nothing(home):
    put(home / "a.txt")
    lines = "\ufefftouch made\r\n/undo\ndelete a.txt\nmove a.txt\nwrite me a poem\n\n"
    rows = [json.loads(line) for line in run_dwim(home, "route", "--json", "-", input=lines).stdout.splitlines()]
    assert [row["route"] for row in rows] == ["shell", "slash", "intent", "clarify", "agent", "clarify"]
    assert rows[0]["text"] == "touch made"
    assert {"text", "route", "intent", "slots", "confidence", "options", "ms"} <= rows[2].keys()
    assert os.listdir(home) == ["a.txt"]  # nor does any library leave a telemetry id


def test_a_plan_needs_yes_and_a_dry_run_changes_nothing(home):
    put(home / "a.txt")
    status, outcome = run_json(home, "do", "delete a.txt")
    assert {"ok", "route", "intent", "result", "effects", "applied", "failure", "ms"} <= outcome.keys()
    assert outcome["failure"].keys() == {"code", "category", "message", "retryable", "alternatives"}
    assert (status, outcome["effects"]) == (3, [{"kind": "trash", "path": str(home / "a.txt")}])
    assert run_json(home, "do", "--dry-run", "--yes", "delete a.txt")[0] == 0
    assert run_json(home, "do", "--dry-run", "rm a.txt")[0] == 0
    assert (home / "a.txt").exists()
    assert run_json(home, "do", "--yes", "delete a.txt")[1]["applied"]
    assert run_json(home, "undo", "--dry-run")[0] == 0 and not (home / "a.txt").exists()
    assert "Undo: Trash a.txt" in run_dwim(home, "undo").stdout and (home / "a.txt").exists()


def test_yes_never_answers_a_question(home):
    put(home / "a.txt")
    assert run_json(home, "do", "--yes", "move a.txt")[0] == 3


def test_a_command_runs_and_its_status_is_reported(home):
    status, outcome = run_json(home, "do", "echo hi; exit 4")
    assert (status, outcome["result"]["status"], outcome["result"]["stdout"]) == (1, 4, "hi\n")


def test_capabilities_lists_the_registry(home):
    rows = {row["name"]: row for row in run_json(home, "capabilities")[1]}
    assert len(rows) >= 40 and rows["trash"]["changes"] and not rows["find"]["changes"]
    assert rows["port"]["parameters"]["properties"]["port"]["type"] == "integer"


def test_names_cannot_write_to_the_terminal(home):
    put(home / "\x1b]0;x\x07[bold]\udcff.pdf")
    assert r"\x1b]0;x\x07[bold]\xff.pdf" in run_dwim(home, "do", "find the pdfs").stdout


def test_a_deleted_working_directory_is_no_crash(home):
    script = f"mkdir gone; cd gone; rmdir ../gone; {DWIM} do what is in here"
    done = subprocess.run(["bash", "-c", script], cwd=home, env=environment(home), capture_output=True, text=True)
    assert done.returncode == 1 and "gone, no longer exists" in done.stderr


def test_a_broken_config_names_the_file_line_and_key(home):
    put(home / ".config/dwim/config.yaml", "shell: bash\nspool_mb: many\n")
    done = run_dwim(home, "do", "ls")
    assert done.returncode == 1 and "config.yaml, line 2: `spool_mb`" in done.stderr


@pytest.fixture
def offline(home):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield environment(
            home, HF_HUB_CACHE=str(home / "hub"), HF_ENDPOINT=f"http://127.0.0.1:{closed.getsockname()[1]}"
        )


def test_with_no_network_english_says_so_and_the_rest_works(home, offline):
    assert "cannot be reached" in run_json(home, "do", "what's in here", env=offline)[1]["failure"]["message"]
    assert run_json(home, "do", "/list", env=offline)[0] == run_json(home, "do", "true", env=offline)[0] == 0


def test_a_folder_can_stand_in_for_the_download(home, offline):
    put(home / ".config/dwim/config.yaml", "encoder: ~/model\n")
    assert "lacks tokenizer.json" in run_dwim(home, "do", "what's in here", env=offline).stderr
    shutil.copytree(download.cached(HUB).tokenizer.parent, home / "model")
    assert run_json(home, "do", "what's in here", env=offline)[1]["intent"] == "list"


def test_a_plugin_is_one_function_and_its_phrases_and_a_broken_one_is_skipped(home):
    documented = os.path.dirname(__file__) + "/../../docs/add-an-intent.md"
    with open(documented) as page:
        put(home / "site/lines.py", page.read().split("```python\n")[1].split("```")[0])
    put(home / "site/p-1.dist-info/METADATA", "Name: p\nVersion: 1\n")
    put(home / "site/p-1.dist-info/entry_points.txt", "[dwim.capabilities]\nlines = lines\nbroken = nonesuch\n")
    put(home / "a.txt"), put(home / "b.txt")
    env = environment(home, PYTHONPATH=str(home / "site"))
    done = run_dwim(home, "do", "--yes", "put a.txt in quarantine", env=env)
    assert "The plug-in broken was skipped" in done.stderr
    run_dwim(home, "do", "--yes", "/quarantine b.txt", env=env)
    assert [(home / name).stat().st_mode & 0o777 for name in ("a.txt", "b.txt")] == [0, 0]
