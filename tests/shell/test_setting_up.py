import json
import re

import jsonschema
import pytest
import yaml

from dwim.services.config.settings import Settings, load_settings
from dwim.services.doctor.schemas import FOLDER
from support import DWIM, environment, put, run_dwim, run_json

FILES = {
    "config.yaml": ("theme: dark\nhidden_paths:\n  - ~/café\n", "theme: dark\nspool_mb: lots\n"),
    "policy.yaml": ("rules:\n  - {decision: deny, command: git push}\n", "rules:\n  - {decision: perhaps}\n"),
    "models.yaml": ("models:\n  q: {kind: ollama, model: q}\n", "models:\n  q: {kind: other, model: q}\n"),
    "phrases.yaml": ("phrases:\n  ship it: git push\n", "version: 1\nphrase: {}\n"),
    "slack.yaml": ("users:\n  - U012AB\n", "channel: C1\nuser: U1\n"),
    "daemons/a.yaml": ("schedule: every 5 minutes\nobserve: /disks\n", "schedule: hourly\nautonomy: total\n"),
    "agents/a.yaml": ("prompt: Be stern\nwork: reason\n", "prompt: x\nsteps: many\n"),
    "recipes/a.yaml": ("name: a\nsteps:\n  - run: ls\n    if: 1 == 1\n  - make\n", "name: a\nsteps: [{cmd: ls}]\n"),
    "mcp.json": ('{"mcpServers": {\n"a": {"command": "a"}}}\n', '{"mcpServers": {\n"a": {},}}\n'),
    "policy.py": ("def decide(context):\n    return None\n", "def decide(context):\nreturn\n"),
    "plugins/a.py": ("x = 1\n", "x = 1\ny = (\n"),
}
SAVED = {
    "as it is": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "blank lines and spaces": lambda text: ("\n\n" + text.replace("\n", "  \n\n")).encode(),
    "no last newline": lambda text: text.rstrip().encode(),
}


def validated(user, **arguments):
    return user.runtime.gate.call("validate_config", arguments, user.caller).result.rows


@pytest.mark.parametrize("saved", SAVED)
def test_every_kind_of_file_is_valid_however_it_was_saved(user, home, saved):
    for name, (good, _) in FILES.items():
        put(home / ".config/dwim" / name, SAVED[saved](good))
    assert [row["message"] for row in validated(user)] == [""] * len(FILES)


def test_every_kind_of_file_names_its_faulty_line(home):
    for name, (_, bad) in FILES.items():
        put(home / ".config/dwim" / name, bad)
    status, outcome = run_json(home, "validate")
    assert (status, [", line 2: " in row["message"] for row in outcome["result"]]) == (1, [True] * len(FILES))


@pytest.mark.parametrize("name", [name for name in FILES if name.endswith("yaml")])
def test_a_file_elsewhere_is_known_by_its_keys_and_its_schema_agrees(user, home, name):
    good, bad = FILES[name]
    (row,) = validated(user, files=[put(home / "draft.yml", good)])
    assert row["ok"] and name.startswith(row["name"])
    judge = jsonschema.Draft7Validator(json.loads((FOLDER / f"{row['name']}.json").read_text()))
    assert judge.is_valid(yaml.safe_load(good)) and not judge.is_valid(yaml.safe_load(bad))


def test_init_shows_what_it_found_and_writes_a_config_that_changes_nothing(home):
    put(home / ".bash_history", "ls\n")
    shown = run_dwim(home, "init")
    assert shown.returncode == 3 and ".bash_history" in shown.stdout + shown.stderr and not (home / ".config").exists()
    assert run_dwim(home, "init", "--yes").returncode == 0
    text = (path := home / ".config/dwim/config.yaml").read_text()
    assert "is there already" in run_dwim(home, "init", "--yes").stdout and path.read_text() == text
    assert load_settings(path.parent) == Settings()
    assert run_dwim(home, "config", "set", "unprotected-commands", "[rsync, git clean]").returncode == 0
    assert {*text.splitlines()} < {*path.read_text().splitlines()}
    assert run_json(home, "config", "get", "unprotected_commands")[1]["result"]["value"] == ["rsync", "git clean"]
    put(path, re.sub(r"(?m)^#(?=\w)", "", text))
    assert load_settings(path.parent) == Settings() and len(yaml.safe_load(path.read_text())) == len(vars(Settings()))


@pytest.mark.parametrize(
    ("line", "cause"),
    [("/config set thme dark", "Did you mean theme"), ("/config set theme pink", "`theme`"), ("/config set undo_mb -1", "more than 0"), ("/config set keys.try nonsense", "not a key"), ("/config colour", "not a setting")],
)  # fmt: skip
def test_a_wrong_setting_is_refused(user, home, line, cause):
    assert cause in user.do(line).failure.message and not (home / ".config").exists()


def test_a_broken_setting_can_be_set_right_and_status_then_answers(home):
    put(home / ".config/dwim/config.yaml", "theme: pink  # mine\n")
    assert "dwim doctor" in run_dwim(home, "status").stderr
    assert run_dwim(home, "config", "set", "theme", "dark").returncode == 0
    assert "# mine" in (home / ".config/dwim/config.yaml").read_text()
    assert {"about": "waiting", "value": "none"} in run_json(home, "status")[1]["result"]


def test_tab_completes_commands_and_verbs(tmux, home, shell):
    script = put(home / "_dwim", run_dwim(home, "completions", shell).stdout)
    path = f"{DWIM.rpartition('/')[0]}:{environment(home)['PATH']}"
    tmux.start(shell, ready="", PATH=path)
    tmux.enter(
        f"{'fpath+=~; autoload -Uz compinit; compinit -u' if shell == 'zsh' else f'source {script}'}; echo re''ady",
        "ready",
    )
    tmux.type("dwim daem\t"), tmux.sees("dwim daemon")
    tmux.type("auton\t"), tmux.sees("dwim daemon autonomy")
