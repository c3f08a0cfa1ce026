"""Every fenced example of the README and the docs is run, routed or read, by its language."""

import json
import re
import socket
from pathlib import Path

import pytest

from dwim.services.capability.registry import Registry
from examples import furnish, run_example
from support import git, needs, put

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCKS = [(page.name, *block) for page in PAGES for block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text())]
MISREAD = (
    "not_understood",
    "no_language_model",
    "unknown_capability",
    "bad_argument",
    "needs_answer",
    "internal_error",
)


def examples(*languages):
    return pytest.mark.parametrize(
        "block", [pytest.param(text, id=page) for page, kind, text in BLOCKS if kind in languages]
    )


def test_no_example_is_passed_over_and_no_link_is_broken():
    assert {kind for _, kind, _ in BLOCKS} <= {"sh", "console", "yaml", "json", "python", "text"}
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            titles = re.findall(r"(?m)^#+ (.+)", target.read_text()) if anchor else []
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles
            ], (page.name, anchor)


@examples("sh")
def test_commands(block, home, kernel, model, tmp_path):
    if block.startswith("make run"):  # the tests themselves were started so; the other is in test_install.py
        assert {*re.findall(r"make (\w+)", block)} <= {*re.findall(r"(?m)^(\w+):", (ROOT / "Makefile").read_text())}
        return
    for program in re.findall(r"\b(?:curl|fish|journalctl)\b", block):
        needs(program)
    furnish(home), model("Nothing is wrong."), git(tmp_path, "init", "--bare", "remote")
    put(home / ".config/dwim/phrases.yaml", "version: 1\n")
    with socket.create_server(("127.0.0.1", 0)) as free:
        block = block.replace("7946", str(free.getsockname()[1])).replace(" URL", f" {tmp_path}/remote")
    for line in re.findall(r"(?m)^.*# fish$", block):
        run_example(home, line, shell="fish")
    # With no terminal to ask on, this is the user's yes.
    yes = 'dwim() { case $1 in backup|restore) command dwim "$@" --yes;; serve) exec dwim "$@";; *) command dwim "$@";; esac; }'
    run_example(home, f"set -e; {yes}\n" + re.sub(r"(?m)^.*# fish$", "", block))


@examples("console")
def test_sessions(block, home, walls):
    furnish(home)
    for line, printed in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", block):
        done = run_example(home, line, 3 if "waits for the user" in printed or "approve" in line else 0)
        assert printed in done.stdout + done.stderr


@examples("yaml")
def test_files(block, user, home):
    file = put(home / "example.yaml", "rules:\n" * block.startswith("- {decision") + block)
    outcome = user.runtime.gate.call("validate_config", {"files": [file]}, user.caller)
    assert outcome.ok, outcome.result.rows


@examples("json")
def test_data(block):
    assert json.loads(block)


@examples("python")
def test_plug_ins(block, tmp_path):
    put(tmp_path / "plugins/example.py", block)
    registry = Registry.installed(tmp_path)
    assert not registry.problems and (
        registry.get("quarantine") or registry.apps.get("example", lambda: "def decide" in block)()
    )


@examples("text")
def test_lines(block, user, home, model):
    furnish(home), model("Done."), put(home / "servers.json", '{"mcpServers": {"a": {"command": "a"}}}')
    for name in (
        "Downloads/a.pdf",
        "Downloads/b.pdf",
        "Downloads/c.pdf",
        "Documents/x",
        "app/Makefile",
        "notes.md",
        "test_sums.py",
    ):
        put(home / name, "x" * (30_000_000 if name.endswith(("a.pdf", "b.pdf")) else 1))
    put(home / "bin/xdg-open", "#!/bin/sh\n").chmod(0o755)
    user.runtime.env |= {"PATH": f"{home}/bin:{user.runtime.env['PATH']}", "DISPLAY": ":0"}
    for line in re.findall(r"(?m)^(?:❯ |(?=/))(\S.*)", block):
        route = user.kernel.route(line, user.runtime.surroundings(home))
        if route.kind != "shell":
            failure = user.runtime.conversation.take(route, user.caller, dry_run=True).outcome.failure
            assert not failure or failure.code not in MISREAD, (line, failure)
