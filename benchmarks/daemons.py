"""The background process with 100 idle daemons, and last night's events beside the length of the log."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import psutil
from routing import milliseconds
from table import aside, row
from world import environment

from dwim.services.daemons.starting import COMMAND
from dwim.shell.wiring import Runtime

DAEMONS, SECONDS, EVENTS_A_DAY = 100, 60, 2000
SCHEDULES = ("0 3 1 1 *", "30 2 29 2 *", "webhook", "{watch: ~/inbox}")


def idle(home: Path) -> None:
    (folder := home / ".config/dwim/daemons").mkdir(parents=True), (home / "inbox").mkdir()
    for number in range(DAEMONS):
        text = f"schedule: {SCHEDULES[number % len(SCHEDULES)]}\nobserve: /disks\nreason: share > 90%\n"
        (folder / f"d{number}.yaml").write_text(text)
    commands = {"dwim": COMMAND, "a bare Python": (sys.executable, "-c", "import time\nwhile 1: time.sleep(1)")}
    running = {
        name: psutil.Popen(each, env=environment(home), stdout=subprocess.DEVNULL) for name, each in commands.items()
    }
    time.sleep(8)
    before = {name: sum(process.cpu_times()[:4]) for name, process in running.items()}
    time.sleep(SECONDS)
    for name, process in running.items():
        share, memory = (sum(process.cpu_times()[:4]) - before[name]) / SECONDS, process.memory_info().rss >> 20
        aside(f"{DAEMONS} idle daemons, {name:<14}{share:7.2%} of a core {memory:4} MB  (reach 0.5% and 100 MB)")
        process.terminate(), process.wait()


def with_log(home: Path, days: int) -> Runtime:
    """Lines of the log's own shape, with times in the past."""
    runtime, now, count = Runtime(environment(home)), time.time(), days * EVENTS_A_DAY
    runtime.folders.state.mkdir(parents=True)
    with runtime.log.path.open("w") as file:
        for number in range(count):
            when = datetime.fromtimestamp(now - (count - number) * 86400 / EVENTS_A_DAY, UTC)
            who = {
                "session": "s",
                "principal": "user" if 9 <= when.hour < 18 and number % 2 else f"daemon:d{number % 5}",
            }
            line = {"v": 2, "id": f"{number:016x}", "time": when.isoformat(timespec="milliseconds"), **who}
            print(json.dumps(line | {"kind": "cycle", "findings": 0, "hash": "0" * 64}), file=file)
    return runtime


def last_night(short: Path, long: Path) -> None:
    def ask(runtime: Runtime) -> None:
        assert runtime.gate.call("activity", {}, runtime.user(short)).result.rows

    runtimes = with_log(short, 2), with_log(long, 365)
    days, year = map(
        statistics.median, zip(*[[milliseconds(ask, each) for each in runtimes] for _ in range(21)], strict=True)
    )
    row("Last night's events, in a year of log", year, days, "in two days of log", 1.1)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        idle(Path(folder, "idle"))
        last_night(Path(folder, "short"), Path(folder, "long"))
