"""Screens reached by key presses, captured as SVG, and compared as YAML. `make snapshots` updates them."""

import asyncio
import contextlib
import difflib
import os
import random
import time
from datetime import datetime
from pathlib import Path

import pytest
import yaml

from dwim.shell.app import DwimApp
from dwim.shell.driver import Typed
from dwim.shell.keys import split
from dwim.shell.snapshot import svg_to_yaml
from dwim.shell.wiring import Runtime
from support import environment, git, needs, put, run_dwim

SNAPSHOTS = Path(__file__).parents[2] / "snapshots"
NOW = datetime(2030, 6, 15, 12).timestamp()
F1, ESCAPE, DOWN = "\x1bOP", "\x1b", "\x1b[B"
FILES = {
    "Downloads/invoice.pdf": (90_000, 30), "Downloads/manual.pdf": (2_400_000, 200), "Downloads/cat.png": (700_000, 3),
    "Downloads/💰 日本語 é.csv": (1200, 5), "Downloads/[bold]odd\n.mp3": (4_000_000, 9),
    "work/logs/march.log": (1_200_000, 95), "work/logs/january.log": (200_000, 160), "work/logs/today.log": (40, 1),
}  # fmt: skip
SCREENS = {
    "welcome": [],
    "help": [F1],
    "commands": [
        "printf '\\e[31mred\\e[0m \\e[1mbold\\e[0m [/dim]\\n'\r",
        "cd logs\r",
        "(exit 3)\r",
        "echo one\necho two",
    ],
    "hint": ["what's eating my disk"],
    "slash_menu": ["/git_", DOWN],
    "table": ["what's in my downloads\r"],
    "bars": ["biggest files in downloads\r"],
    "tree": ["show the folder structure\r"],
    "diff": ["show me the diff\r"],
    "plan": ["trash logs older than 30 days\r"],
    "plan_edited": ["organize my downloads\r", "e", " "],
    "applied_and_undone": ["trash logs older than 30 days\r", "\r", "undo\r", "/history\r"],
    "protected": ["rm -r logs\r", "DWIM_UNDO=off rm app.py\r"],
    "preview": ["sed -i s/one/1/ app.py && mv logs/today.log . && chmod 700 logs && echo edited", "\x1bOS"],
    "question": ["move the logs\r"],
    "agent": ["write a poem about the sea\r"],
    "failure": ["show me ap.py\r"],
    "lesson": ["cat lgos/today.log\r"],
    "history_search": ["echo first\r", "echo second\r", "\x12ecf"],
    "completion": ["wc -l logs/\t"],
    "palette": ["\0git"],
    "found": ["seq 100\r", "\x1342"],
    "light": ["trash logs older than 30 days\r", "\x1b]11;rgb:ffff/ffff/ffff\x07"],
    "request": ["/review\r"],
    "request_answered": ["/review\r", "3\r"],
    "narrow": ["organize my downloads\r"],
}


@contextlib.asynccontextmanager
async def shell(home, size):
    for name, (length, days) in FILES.items():
        os.utime(put(home / name, b"x" * length), (NOW - days * 86400 - 7200,) * 2)
    work = home / "work"
    put(work / "app.py", "one\ntwo\n")
    git(work, "init", "-b", "main"), git(work, "add", "app.py"), git(work, "commit", "-m", "First")
    put(work / "app.py", "one\n2\n")
    put(home / ".hushlogin")
    app = DwimApp(Runtime(environment(home)), work, clock=lambda: NOW)
    async with app.run_test(size=size) as pilot:
        yield app, pilot


async def settle(app, pilot):
    deadline = time.monotonic() + 30
    await pilot.pause()
    while not (app.session.idle and app.session.upkeep.branch and not app.session.tasks.running):
        assert time.monotonic() < deadline
        await asyncio.sleep(0.01)
    app.draw()
    await pilot.pause()


@pytest.mark.parametrize("name", SCREENS)
async def test_the_screen_is_as_recorded(name, home, kernel, request, monkeypatch):
    if name.startswith(("preview", "request")):
        needs("bwrap")
    monkeypatch.delenv("NO_COLOR", raising=False)
    async with shell(home, (40, 20) if name == "narrow" else (80, 24)) as (app, pilot):
        for line in ("sed -i s/one/1/ app.py", "make test") if name.startswith("request") else ():
            run_dwim(home, "do", "--as", "tidy", f"!{line}", cwd=home / "work")
        await settle(app, pilot)
        for keys in SCREENS[name]:
            app.post_message(Typed(split(keys)[0]))
            await settle(app, pilot)
        svg = app.export_screenshot()
    put(home / "screen.svg", svg)
    actual, path = svg_to_yaml(svg.encode()), SNAPSHOTS / f"{name}.yaml"
    if request.config.getoption("--update-snapshots"):
        path.write_text(actual)
    if difference := list(difflib.unified_diff(path.read_text().split("\n"), actual.split("\n"), lineterm="")):
        pytest.fail("\n".join([f"{path.name} differs; {home}/screen.svg shows it", *difference[2:]]), pytrace=False)


async def test_the_snapshot_command_reads_any_textual_capture(home):
    from textual.app import App
    from textual.widgets import Static

    class Other(App):
        def compose(self):
            yield Static("日本 <a&b> [bold #ff0000 on #0000ff]alert[/] end")

    async with Other().run_test(size=(30, 3)) as pilot:
        put(home / "s.svg", pilot.app.export_screenshot())
    screen = yaml.safe_load(run_dwim(home, "snapshot", "s.svg").stdout)
    assert screen["size"] == {"columns": 30, "rows": 3} and screen["rows"] == ["日本 <a&b> alert end", "", ""]
    alert = {"row": 0, "column": 11, "text": "alert", "color": "#ff0000", "bold": True, "background": "#0000ff"}
    assert alert in screen["spans"]
    assert "not a Textual screen capture" in run_dwim(home, "snapshot", str(put(home / "x.svg", "<svg/>"))).stderr


async def test_no_run_of_keys_or_sizes_breaks_the_screen(home, kernel):
    """Every key but those that would run the nonsense, or leave."""
    keys = [
        *"abe /!?'\"$\\ \t\n0123cfjkwdy.日💰\u0301",
        *map(chr, {*range(32)} - {4, 13, 20, 24, 29}),
        "\x7f",
        F1,
        "\x1bb",
        "\x1b.",
        "\x1bt",
    ]
    keys += [
        f"\x1b[{code}"
        for code in "A B C D H F Z 3~ 5~ 6~ 1;5A <64;3;3M <65;3;3M <0;2;2M <32;9;30M <32;1;1M <0;9;9m".split()
    ]
    keys.append("\x1b[200~two\nlines\x07\udcff\x1b[201~")
    chance = random.Random(7)
    async with shell(home, (80, 24)) as (app, pilot):
        for line in (
            "seq 300\r",
            "printf '日本語%.0s' {1..90}\r",
            "show the folder structure\r",
            "organize my downloads\r",
        ):
            app.post_message(Typed(split(line)[0]))
            await settle(app, pilot)
        for _ in range(60):
            await pilot.resize_terminal(chance.choice([3, 12, 40, 80]), chance.choice([2, 5, 24]))
            for _ in range(25):
                app.post_message(Typed(split(chance.choice(keys))[0]))
            await settle(app, pilot)
        faults = [
            b.turn.outcome.failure for b in app.session.blocks if getattr(b, "turn", None) and b.turn.outcome.failure
        ]
        assert app.fault is None and not [failure for failure in faults if failure.category == "internal"]
