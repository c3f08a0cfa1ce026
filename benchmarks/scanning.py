"""Finding files and measuring disk usage, beside find and du, on a warm cache.

usage: scanning.py [FILES]
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from table import aside, row
from world import environment

from dwim.shell.wiring import Runtime

EXTENSIONS = "py js txt md json png log csv c h html css yaml go rs sh jpg xml toml pdf".split()
JOBS = {
    "find the pdfs": ["find", ".", "-iname", "*.pdf", "-type", "f", "-printf", r"%p %s %T@\n"],
    "find files named f7.csv": ["find", ".", "-iname", "f7.csv"],
    "find files over 2 kb": ["find", ".", "-type", "f", "-size", "+2k"],
    "what's eating my disk": ["du", "-x", "-d", "1", "."],
}
RUNS = 7


def plant(root: Path, files: int) -> None:
    """Fifty files a folder, three levels deep. One in a hundred has content."""
    for number in range(files):
        folder = root / f"a{number // 20000}" / f"b{number // 1000 % 20}" / f"c{number // 50 % 20}"
        if not number % 50:
            folder.mkdir(parents=True)
        (folder / f"f{number % 50}.{EXTENSIONS[number % 20]}").write_bytes(b"x" * 3000 * (number % 100 == 0))


def seconds(work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measure(runtime: Runtime, root: Path, line: str) -> tuple[float, float]:
    """From the line to the whole answer, routing included; and the peer from its start to its end."""

    def ours() -> None:
        route = runtime.kernel.route(line, runtime.surroundings(root))
        assert runtime.conversation.take(route, runtime.user(root)).outcome.ok

    def theirs() -> None:
        subprocess.run(JOBS[line], cwd=root, stdout=subprocess.DEVNULL, check=True)

    ours(), theirs()
    pairs = [(seconds(ours), seconds(theirs)) for _ in range(RUNS)]
    return tuple(statistics.median(times) for times in zip(*pairs, strict=True))


def main() -> None:
    files = int(sys.argv[1]) if sys.argv[1:] else 200_000
    with tempfile.TemporaryDirectory() as home:
        runtime, small, large = Runtime(environment(Path(home))), Path(home, "small"), Path(home, "large")
        plant(small, files // 10), plant(large, files)
        for line, peer in JOBS.items():
            (tenth, _), (ours, theirs) = measure(runtime, small, line), measure(runtime, large, line)
            row(f"{line}, in {files:,} files", ours * 1000, theirs * 1000, peer[0], 2)
            aside(f"That is {ours / tenth:.1f}× the time for a tenth of the files.")


if __name__ == "__main__":
    main()
