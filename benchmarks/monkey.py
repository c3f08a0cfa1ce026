"""Seeded random keys and requests at a real dwim. usage: monkey.py [MINUTES [SEED]]

It runs in bubblewrap, with no network, its own processes, and nothing writable but a throw-away home. It fails if dwim
meets a fault of its own, dies, or stops answering.
"""

import contextlib
import fcntl
import random
import re
import struct
import sys
import tempfile
import termios
import time
from pathlib import Path

import psutil
from terminals import Terminal
from world import make_world

from dwim.intents.evaluation.scoring import SPLITS, read_rows
from dwim.intents.questions import example
from dwim.services.terminal.emulator import Emulator

WATCHED = """
import os, sys, traceback
from dwim.services import failure
def failure_from(error, plain=failure.failure_from):
    if (found := plain(error)).code == "internal_error":
        with open(os.environ["FAULTS"], "a") as faults:
            print("".join(traceback.format_exception(error)[-4:]), file=faults)
    return found
failure.failure_from = failure_from
from dwim.shell.cli import main
sys.exit(main([]))
"""
KEYS = [*"\r\r\r\t\x7f\x1b\x03\x0f\x12\x10\x0c\x17\x15\x0a\x01\x05\x06\x1aeyn 123/?!"]
KEYS += [
    f"\x1b[{key}"
    for key in "A A B B C D H F Z 3~ 5~ 6~ 1;5A 1;5B I O <64;9;9M <65;9;9M <0;5;5M <32;30;9M <0;30;9m".split()
]
KEYS += ["\x1bOP", "\x1bOQ", "\x1bOR", "\x1bOS", "\x1b[200~two\nlines\t日本語 💰\x1b[201~", "é", "\x1b[999;x"]
COMMANDS = [
    "ls -la",
    "seq 20000",
    "cat /bin/ls | head -c 9000",
    "sleep 1",
    "false",
    "cd ..",
    "cd",
    "cd project",
    "undo",
]
COMMANDS += [
    "rm -r src",
    "echo x > a.txt",
    "mv a.txt b.txt",
    "git init",
    "cat",
    "redo",
    "/history",
    "make that a report",
]
A_ROUND = 40


def start(home: Path, faults: Path) -> Terminal:
    walls = "bwrap --unshare-all --unshare-user --uid 1000 --die-with-parent --ro-bind / / --dev /dev --proc /proc"
    own = ["--tmpfs", "/tmp", "--tmpfs", "/run", "--bind", home.parent, home.parent, "--setenv", "FAULTS", faults]
    terminal = Terminal([*walls.split(), *own, sys.executable, "-c", WATCHED], home)
    terminal.wait_for("F1", 60)
    return terminal


def answers(terminal: Terminal, mark: int) -> bool:
    """After backing out of whatever is open."""
    for _ in range(8):
        for keys in ("\x03", "\x1b", ":qa!\r", "q", "\x03", "\x1c", "\x1b[F", "\x03"):
            terminal.send(keys)
            terminal.wait_for(None, 0.15)
        if b"READY>" in terminal.latest[-500:]:  # the shell's own prompt
            terminal.send("\x1d")
            terminal.wait_for(None, 0.5)
        terminal.send(f"printf '\\n\\n%s\\n' $(({mark}*7919))\r")
        with contextlib.suppress(TimeoutError):
            terminal.wait_for(str(mark * 7919), 4)
            return True
    return False


def screen_of(terminal: Terminal) -> str:
    emulator = Emulator(80, 24, lambda reply: None, lambda: None)
    emulator.feed(terminal.latest)
    return re.sub(r"\x1b\[[\d;]*m", "", b"\n".join(emulator.screen()).decode(errors="replace"))


def main(minutes: float = 60, seed: float = 1) -> None:
    chance, lines = random.Random(seed), [row["text"] for row in read_rows(SPLITS["validation"])]
    steps = starts = stuck = biggest = 0
    end = time.monotonic() + 60 * minutes
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        faults = Path(folder, "faults")
        while time.monotonic() < end:
            starts += 1
            runtime, _ = make_world(home := Path(folder, f"home{starts}"))
            examples = [example(each) for each in runtime.registry if each.name != "update"]
            with start(home, faults) as terminal, contextlib.suppress(OSError):  # a key may have ended it
                while time.monotonic() < end:
                    for _ in range(A_ROUND):
                        if chance.random() < 0.03:
                            size = struct.pack("HHHH", chance.choice((3, 24, 60)), chance.choice((12, 80, 200)), 0, 0)
                            fcntl.ioctl(terminal.master, termios.TIOCSWINSZ, size)
                        pool = chance.choice((lines, lines, examples, COMMANDS, None, None, None))
                        terminal.send(f"{chance.choice(pool)}\r" if pool else "".join(chance.choices(KEYS, k=3)))
                        terminal.wait_for(None, chance.choice((0.02, 0.2, 0.6)))
                        steps += 1
                    fcntl.ioctl(terminal.master, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 80, 0, 0))
                    if not answers(terminal, 100_000 + steps):
                        stuck += 1
                        inside = psutil.Process(terminal.process.pid).children(recursive=True)
                        print(f"no answer at step {steps}, with {[each.name() for each in inside]}", flush=True)
                        print(screen_of(terminal), flush=True)
                        break
                    with contextlib.suppress(psutil.Error, IndexError):
                        biggest = max(biggest, psutil.Process(terminal.process.pid).children(True)[1].memory_info().rss)
            if (status := terminal.process.returncode) not in (0, -1, 129):
                print(f"it ended with {status} by step {steps}", flush=True)
        found = faults.read_text() if faults.exists() else ""
    print(f"{found}{steps:,} steps in {starts} starts; {stuck} without an answer; at most {biggest >> 20} MB")
    sys.exit(bool(found or stuck))


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
