"""Each check, with its thing broken; and mended, where --fix can."""

import json
import shutil
import sys

import pytest

from dwim.services.daemons import starting
from dwim.services.daemons.standing import Standings
from dwim.services.doctor import checkup, stores, terminal
from dwim.services.models import download
from dwim.shell.wiring import Runtime
from support import HUB, environment, needs, put, run_dwim, run_json, until, without_root_powers

CONFIG = ".config/dwim"


class Patient:
    def __init__(self, home):
        self.home, self.env = home, environment(home)
        self.state = Runtime(self.env).folders.state

    def check(self, name):
        runtime = Runtime(self.env)
        oversight = runtime.gate.oversight
        with oversight.lent(oversight.bare_case("doctor", runtime.user(self.home))) as context:
            found = checkup.checkup(context, (name,))[name]
        runtime.staff.close()
        return found

    def do(self, name, **arguments):
        runtime = Runtime(self.env)
        outcome = runtime.gate.call(name, arguments, user := runtime.user(self.home))
        outcome = runtime.gate.approve(outcome, user) if outcome.approval else outcome
        assert outcome.ok, outcome.failure

    def program(self, name, script):
        put(self.home / "bin" / name, f"#!/bin/sh\n{script}\n").chmod(0o755)
        self.env["PATH"] = f"{self.home}/bin:{self.env['PATH']}"


@pytest.fixture
def patient(home, kernel):
    put(home / ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
    return Patient(home)


def config(p):
    put(p.home / CONFIG / "config.yaml", "theme: purple\r\nspool_mb: 9\r\nedting: vi\r\n")
    return "line 1"


def policy(p):
    put(p.home / CONFIG / "policy.yaml", "rules: [{decision: deny, command: rm}]")
    p.check("policy")
    put(p.home / CONFIG / "policy.yaml", "rules: [{decision: maybe}]")
    return "last good policy holds"


def files(p):
    put(p.home / CONFIG / "Policy.yml", "trust_after: 3")
    return "dwim reads policy.yaml"


def permissions(p):
    put(p.home / CONFIG / "keys.yaml", "keys: {A_KEY: something}").chmod(0o644)
    return "keys.yaml"


def model(p):
    p.env["HF_HUB_CACHE"] = str(hub := p.home / "hub")
    snapshot = hub / download.cached(HUB).tokenizer.parent.relative_to(HUB)
    put(snapshot / download.WEIGHTS, "cut short"), put(snapshot / download.TOKENIZER, "{}")
    return ""


def databases(p):
    Runtime(p.env).log.record(Runtime(p.env).user(p.home), "exit")
    put(p.state / "history.db", "this is no database" * 100)
    return "history.db"


def memory(p):
    p.do("remember", note="something")
    with (p.home / ".local/share/dwim/memory/general.db").open("r+b") as file:
        file.seek(4096), file.write(b"\xff" * 20_000)
    return "general.db"


@pytest.mark.parametrize("breaking", [config, policy, files, permissions, model, databases, memory])
def test_it_is_reported_mended_and_the_mending_undone(patient, breaking):
    name = breaking.__name__
    assert patient.check(name).state == "ok"
    cause, found = breaking(patient), patient.check(name)
    assert found.state != "ok" and cause in found.found and found.cost and found.remedy and found.is_mendable
    patient.do("doctor_fix")
    assert patient.check(name).state == ("warn" if name == "model" else "ok")  # the model is fetched at the next start
    patient.do("undo")
    assert patient.check(name).found == found.found


def a_file(p):
    put(p.home / CONFIG / "daemons/late.yaml", "schedule: at times")
    return "files", "late.yaml, line 1"


def a_setting_that_hides(p):
    put(p.home / CONFIG / "config.yaml", "hiden_paths: [~/taxes]")
    return "config", "Did you mean `hidden_paths`"


def a_plug_in(p):
    put(p.home / CONFIG / "plugins/mine.py", "import nothing_of_the_kind")
    return "plugins", "nothing_of_the_kind"


def a_key(p):
    put(p.home / CONFIG / "keys.yaml", "keys: [").chmod(0o600)
    return "keys", "cannot be read"


def the_shell(p):
    put(p.home / CONFIG / "config.yaml", "shell: /no/zsh")
    return "shell", "/no/zsh"


def an_rc_file_that_leaves(p):
    put(p.home / ".bashrc", "echo going; exit")
    return "hooks", "going"


def an_rc_file_that_starts_another_shell(p):
    put(p.home / ".bashrc", "exec sh")
    return "hooks", "reached no prompt"


def the_locale(p):
    p.env["LC_ALL"] = "en_US.ISO-8859-1"
    return "terminal", "not UTF-8"


def the_state_folder(p):
    p.env["XDG_STATE_HOME"] = str(put(p.home / "a-file"))
    return "disk", "cannot be written"


def the_undo_store(p):
    put(p.home / "old.log", "x")
    run_dwim(p.home, "do", "rm old.log")
    shutil.rmtree(p.state / "undo")
    return "undo", "rm old.log"


def the_log(p):
    p.do("uptime"), p.do("uptime")
    put(log := p.state / "events.jsonl", log.read_text().replace("uptime", "kernel", 1))
    return "audit", "Line 1 was edited"


def the_sandbox(p):
    put(p.home / CONFIG / "config.yaml", "sandbox: bubblewrap")
    p.program(
        "bwrap",
        'case "$1" in --version) echo bubblewrap 0.11.0;; *) echo "bwrap: No permissions to create new namespace" >&2; exit 1;; esac',
    )
    return "sandbox", "No sandbox could be started"


def an_old_git(p):
    p.program("git", "echo git version 2.20.1")
    return "git", "2.20"


def a_model_s_key(p):
    put(p.home / CONFIG / "models.yaml", "models: {claude: {kind: anthropic, model: some}}")
    return "providers", "ANTHROPIC_API_KEY"


def a_server(p):
    put(
        p.home / CONFIG / "mcp.json",
        json.dumps({"mcpServers": {"notes": {"command": sys.executable, "args": ["-c", "exit('no notes here')"]}}}),
    )
    return "mcp", "no notes here"


def a_daemon(p):
    put(p.home / CONFIG / "daemons/watch.yaml", "schedule: webhook\nobserve: /uptime")
    Standings(p.state).set("watch", failures=2)
    return "daemons", "watch failed"


FOR_THE_USER = [a_file, a_setting_that_hides, a_plug_in, a_key, the_shell, an_rc_file_that_leaves, an_rc_file_that_starts_another_shell, the_locale, the_state_folder, the_undo_store, the_log, the_sandbox, an_old_git, a_model_s_key, a_server, a_daemon]  # fmt: skip


@pytest.mark.parametrize("breaking", FOR_THE_USER)
def test_it_is_reported_for_the_user_to_mend(patient, breaking, monkeypatch):
    monkeypatch.setattr(terminal, "PATIENCE_SECONDS", 2)
    name, cause = breaking(patient)
    found = patient.check(name)
    assert found.state != "ok" and cause in found.found and found.cost and found.remedy and not found.is_mendable
    assert "could not be checked" not in found.cost


def test_a_nearly_full_disk(patient, monkeypatch):
    monkeypatch.setattr(stores, "LITTLE_SPACE", 2 * shutil.disk_usage(patient.home).total)
    assert "is free" in patient.check("disk").found


def test_tmux_settings(patient, tmux, home):
    tmux("new", "-d", ";", "set", "-s", "escape-time", "500", ";", "set", "-s", "set-clipboard", "off")
    patient.env["TMUX"] = f"{tmux.socket},0,0"
    put(home / ".tmux.conf", "set -g mouse on")
    assert "escape-time is 500" in patient.check("tmux").found
    patient.do("doctor_fix")
    assert not patient.check("tmux").is_mendable and "source-file" in patient.check("tmux").remedy
    tmux("source-file", str(home / ".tmux.conf"))
    assert patient.check("tmux").state == "ok" and tmux("show", "-gv", "mouse") == "on\n"


def test_a_background_process_that_has_ended_is_started(patient, home):
    put(home / CONFIG / "daemons/watch.yaml", "schedule: webhook\nobserve: /uptime")
    assert "not running" in run_dwim(home, "doctor").stdout
    until(lambda: starting.running(patient.state))
    assert "not running" not in patient.check("daemons").found


def test_the_command_on_a_fresh_home_and_with_a_broken_config(patient, home):
    needs("bwrap")
    status, outcome = run_json(home, "doctor")
    assert (status, {row["name"]: row["status"] for row in outcome["result"]}) == (
        0,
        dict.fromkeys(checkup.CHECKS, "ok"),
    )
    config(patient)
    status, outcome = run_json(home, "doctor")
    assert (status, outcome["failure"]["code"], outcome["result"][-1]["name"]) == (1, "check_failed", "config")
    assert run_json(home, "doctor", "--fix")[0] == 3
    status, outcome = run_json(home, "doctor", "--fix", "--yes")
    assert (status, outcome["applied"], len(outcome["result"])) == (0, True, len(checkup.CHECKS))
    assert (home / CONFIG / "config.yaml").read_bytes() == b"# theme: purple\r\nspool_mb: 9\r\n# edting: vi\r\n"


def test_a_read_only_home_is_diagnosed(patient, home):
    home.chmod(0o555)
    status, outcome = run_json(home, "doctor", preexec_fn=without_root_powers)
    home.chmod(0o755)
    assert (
        status == 1
        and "cannot be written" in next(row for row in outcome["result"] if row["name"] == "disk")["message"]
    )


def test_the_start_tells_of_a_cheap_check_and_the_shell_mends_it(patient, tmux, home):
    permissions(patient)
    tmux.start().sees("/doctor --fix mends it")
    tmux.enter("/doctor", "These need mending: permissions"), tmux.sees("✗  permissions")
    tmux.enter("/doctor --fix", "644 → 600"), tmux.press("Enter"), tmux.sees("Done")
    assert patient.check("permissions").state == "ok"
