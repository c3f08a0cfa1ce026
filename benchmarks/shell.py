"""The shell beside its baselines, in one run. usage: shell.py [start keys floods memory idle link]"""

import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import psutil
from table import aside, row
from terminals import BASH, DWIM, Terminal, textual_app

from dwim.shell.upkeep import MODEL_IDLE_SECONDS

LETTERS = "αβγδεζηθικλμνξοπρστυφχψω"  # each new to the screen, and in no escape sequence
DONE = "echo FIN$((1))ISHED\r", "FIN1ISHED"
MB = 1 << 20


def ready(terminal: Terminal) -> Terminal:
    terminal.time(*DONE)
    terminal.wait_for(None, 1)
    return terminal


def start(home: Path) -> None:
    def once(command: list[str], keys: str, text: str) -> float:
        with Terminal(command, home) as terminal:
            terminal.send(keys)
            return (terminal.wait_for(text) - terminal.started) * 1000

    runs = [(once(DWIM, *DONE), once(textual_app("Static"), "", "READY") + once(BASH, *DONE)) for _ in range(11)]
    medians = map(statistics.median, zip(*runs, strict=True))
    row("Start, until a typed command has run", *medians, "an empty Textual app, plus bash", 1.2)


def echo_times(terminal: Terminal, rounds: int) -> list[float]:
    times = []
    for _ in range(rounds):
        terminal.send("\x15ls ")
        for letter in LETTERS:
            terminal.wait_for(None, 0.05)
            times.append(terminal.time(letter, letter) * 1000)
    terminal.send("\x15")
    return times


def p95(times: list[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]


def keys(home: Path) -> None:
    with Terminal(textual_app("Input"), home) as bare:
        bare.wait_for("EADY")
        baseline = p95(echo_times(bare, 8))
    with Terminal(DWIM, home) as dwim:
        row("Key to echo, p95", p95(echo_times(ready(dwim), 8)), baseline, "a bare Textual input", 1.2)
        for batch in range(100):
            dwim.send("".join(f"echo block {batch} {number}\r" for number in range(19)))
            dwim.time(f"printf '%s\\n' {LETTERS[batch % 24]}{{0..30}}$((6*7))\r", f"{LETTERS[batch % 24]}3042")
        row("The same, with 2,000 blocks behind", p95(echo_times(dwim, 8)), baseline, "the same", 1.2)


def floods(home: Path) -> None:
    line = "".join(
        f"\x1b[{31 + n % 7}m{word}\x1b[0m " for n, word in enumerate("a build step of some length ok".split())
    )
    (home / "colours").write_text(f"{line}\n" * (50 * MB // (len(line) + 1)))
    times: dict[str, list[float]] = {}
    for command in (DWIM, BASH):
        with Terminal(["tmux", "-S", str(home / "tmux"), "-f", "/dev/null", "new", *command], home) as terminal:
            ready(terminal)
            for name, flood in (("`seq 3000000`", "seq 3000000"), ("50 MB of coloured output", "cat colours")):
                runs = []
                for run in range(3):
                    runs.append(terminal.time(f"{flood}; printf '\\u03a{run + 3}%s\\n' {{1..9}}\r", "ΣΤΥ"[run]))
                    terminal.send("clear\r")
                    terminal.wait_for(None, 0.5)
                times.setdefault(f"{name}, in tmux", []).append(statistics.median(runs) * 1000)
            times.setdefault("Ctrl+C in a flood, in tmux", []).append(interrupt(terminal, 1, 5))
            terminal.send("exit\r")
            terminal.wait_for("exited")
    for name, (value, baseline) in times.items():
        row(name, value, baseline, "bash in tmux", None if "Ctrl" in name else 1)


def interrupt(terminal: Terminal, seconds: float, runs: int, command: str = "seq 1000000000") -> float:
    """From Ctrl+C until the command's own last words are on the screen."""
    times = []
    for letter in LETTERS[:runs]:
        escaped = "".join(f"\\{byte:o}" for byte in letter.encode())
        terminal.send(f"""sh -c 'trap "printf \\"\\\\n{escaped}\\\\n\\"" INT; {command}'\r""")
        terminal.wait_for(None, seconds)
        times.append(terminal.time("\x03", letter) * 1000)
        terminal.wait_for(None, 0.5)
    return statistics.median(times)


def memory(home: Path) -> None:
    with Terminal(DWIM, home) as dwim:
        process = psutil.Process(ready(dwim).process.pid)
        before = process.memory_info().rss / MB
        dwim.time("yes | head -c 600M; printf '\\u03a3\\n'\r", "Σ")
        row("RSS after 600 MB of output", process.memory_info().rss / MB, before, "at the start", 1.3, "MB")


def idle(home: Path) -> None:
    def megabytes() -> float:
        return sum(process.memory_full_info().pss for process in processes) / MB

    def cpu_seconds() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    with ExitStack() as stack:
        copies = [ready(stack.enter_context(Terminal(DWIM, home))) for _ in range(12)]
        parents = [psutil.Process(copy.process.pid) for copy in copies]
        processes = parents + [child for parent in parents for child in parent.children()]
        aside(f"twelve idle copies with their shells: {megabytes():.0f} MB PSS before any English")
        for copy in copies:
            copy.time("how long has this machine been up\r", "since")
        aside(f"  {megabytes():.0f} MB with the model loaded in all")
        time.sleep(MODEL_IDLE_SECONDS + 5)
        for copy in copies:
            copy.wait_for(None, 0.05)
        used, sent = cpu_seconds(), sum(copy.received for copy in copies)
        time.sleep(20)
        for copy in copies:
            copy.wait_for(None, 0.01)
        sent = sum(copy.received for copy in copies) - sent
        aside(f"  {megabytes():.0f} MB once let go; {(cpu_seconds() - used) / 20:.2%} of a core; {sent} bytes sent")
        aside("  (reach 1 GB, 2%, none)")


def link(home: Path) -> None:
    times: dict[str, list[float]] = {}
    for command in (DWIM, BASH):
        with Terminal(command, home, delay=0.15, rate=256_000 / 8) as terminal:
            times.setdefault("Typing on a slow link, p95", []).append(p95(echo_times(ready(terminal), 2)))
            times.setdefault("Ctrl+C on a slow link", []).append(interrupt(terminal, 1, 5, "sleep 99"))
            times.setdefault("Ctrl+C in a flood on a slow link", []).append(interrupt(terminal, 3, 3))
    for name, (value, baseline) in times.items():
        row(name, value, baseline, "bash on that link", 1.5)


if __name__ == "__main__":
    measures = {measure.__name__: measure for measure in (start, keys, floods, memory, idle, link)}
    for name in sys.argv[1:] or measures:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            measures[name](Path(folder))
