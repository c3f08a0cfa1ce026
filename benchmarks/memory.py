"""Recall beside sqlite-vec's plain float scan, Ctrl+R, and the start, as memory grows.

    python benchmarks/memory.py DATA [--sizes 10000 100000 1000000] [--keep FOLDER]

The first 10,000 memories are real commands with their real embeddings. A million would take hours to embed, so each
further one joins two of those, and its vector is a blend of theirs with some noise.
"""

import argparse
import re
import statistics
import tempfile
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import apsw
import numpy as np
import sqlite_vec
from recall import key, questions, real_commands
from routing import milliseconds, p95
from table import aside, row
from terminals import DWIM, Terminal
from world import environment

from dwim.services.memory import adapter, meaning
from dwim.services.memory.book import Book
from dwim.services.memory.entry import ANYTHING, Entry
from dwim.services.memory.gloss import gloss
from dwim.services.memory.library import GENERAL
from dwim.shell.wiring import Runtime

REAL, BATCH, ASKED, YEAR = 10_000, 10_000, 60, 365 * 86400
OLD_LINE = "zpool scrub tank7"


def commands(data: Path) -> list[str]:
    with zipfile.ZipFile(data / "tldr-pages.en.zip") as pages:
        text = "".join(pages.read(name).decode() for name in pages.namelist() if name.endswith(".md"))
    examples = {re.sub(r"\{\{|\}\}", "", line) for line in re.findall(r"(?m)^`(.+)`$", text)}
    return list(dict.fromkeys([OLD_LINE, *real_commands(data), *sorted(examples, key=key)]))[:REAL]


def grow(runtime: Runtime, book: Book, floats: apsw.Connection, real: list[str], size: int) -> None:
    encoder, now = runtime.memory.encoder(), time.time()
    meaning.start_over(book, adapter.identity(encoder), 384)
    bases = [np.frombuffer(each[0], np.float32) for each in floats.execute(f"SELECT v FROM f WHERE rowid <= {REAL}")]
    bases = np.array(bases or [meaning.of_memory(encoder, "command", each, gloss(each)) for each in real])
    for start in range(book.count("memories"), size, BATCH):
        chance, texts, vectors = np.random.default_rng(start), real, bases
        if start:
            first, second = chance.integers(1, REAL, (2, BATCH))
            texts = [f"{real[a]} && {real[b]}; {start + n}" for n, (a, b) in enumerate(zip(first, second, strict=True))]
            vectors = bases[first] + chance.uniform(0.3, 1, (BATCH, 1)) * bases[second]
            vectors += chance.normal(0, 0.02, vectors.shape)
            vectors = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)
        book.add(Entry("command", text, now - YEAR + (start + n) * 30, status=0) for n, text in enumerate(texts))
        meaning.store(book, adapter.identity(encoder), enumerate(vectors, start + 1))
        with floats:
            floats.executemany("INSERT INTO f (rowid, v) VALUES (?, ?)", enumerate(map(bytes, vectors), start + 1))


def recalls(runtime: Runtime, book: Book, floats: apsw.Connection, home: Path) -> str:
    user, encoder = replace(runtime.user(home), conversing=True), runtime.memory.encoder()
    scans, own, shared = [], [], 0

    def recall(question: str) -> None:
        assert runtime.gate.call("recall", {"question": question}, user).result.rows

    for asked in questions("validation")[::4][:ASKED]:
        vector, began = meaning.of_question(encoder, asked["question"]), time.perf_counter()
        best = floats.execute("SELECT rowid FROM f WHERE v MATCH ? AND k = 3", (bytes(vector),)).get
        scans.append((time.perf_counter() - began) * 1000)
        own.append(milliseconds(recall, asked["question"]))
        shared += len(meaning.nearest(book, vector, ANYTHING, 3).keys() & best)
    scan, median = statistics.median(scans), statistics.median(own)
    size = book.count("memories")
    row(f"Recall among {size:,} memories", median, scan, "sqlite-vec's float scan", 0.333 if size > REAL else None)
    return f"recall has {shared / 3 / ASKED:.1%} of the float scan's top 3; p95 {p95(own):.0f} ms"


def typing(home: Path) -> str:
    with Terminal(DWIM, home) as terminal:
        terminal.wait_for("❯")
        terminal.wait_for(None, 5)
        plain = [terminal.time(letter, letter) for letter in "ÀÁÂÃÄÅÆÇÈÉ"]
        terminal.time("\x03\x12", "history")
        searching = []
        for query in ("find name", "git co", "tar gz", "sort uniq"):
            for letter in query:
                terminal.send(letter)
                terminal.wait_for(None, 0.08)
            searching.append(terminal.time("Ø", "Ø"))
            terminal.send("\x15")
            terminal.wait_for(None, 0.5)
        oldest = terminal.time("scrub tank7", "zpool")
    keys = f"a key in Ctrl+R {statistics.median(searching) * 1000:.1f} ms"
    return f"{keys}, at the prompt {statistics.median(plain) * 1000:.1f} ms; the oldest line in {oldest * 1000:.0f} ms"


def start(home: Path, empty: Path) -> str:
    times = {home: [], empty: []}
    for each in [home, empty] * 7:
        with Terminal(DWIM, each) as terminal:
            terminal.wait_for("❯")
            terminal.send("echo $((6 * 7))x\r")
            times[each].append(terminal.wait_for("42x") - terminal.started)
    ratio = statistics.median(times[home]) / statistics.median(times[empty])
    return f"start to a first command's output {ratio:.2f}× that with no memories"


def measure(folder: Path, data: Path, sizes: list[int]) -> None:
    home, empty = folder / "home", folder / "empty"
    for each in (home, empty):
        (each / ".config/dwim").mkdir(parents=True, exist_ok=True)
        (each / ".config/dwim/config.yaml").write_text("memory: false\n")  # so that what is typed here adds nothing
    floats, runtime = apsw.Connection(str(folder / "floats.db")), Runtime(environment(home))
    floats.enable_load_extension(True)
    floats.load_extension(sqlite_vec.loadable_path())
    floats.execute("CREATE VIRTUAL TABLE IF NOT EXISTS f USING vec0(v float[384])")
    book, real = Book(runtime.memory.library.path_of(GENERAL)), commands(data)
    for size in sizes:
        grow(runtime, book, floats, real, size)
        aside(f"{size:,} memories, {book.path.stat().st_size >> 20} MB")
        for text in (recalls(runtime, book, floats, home), typing(home), start(home, empty)):
            aside(f"  {text}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="a folder to use again, so that nothing is built twice")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.keep or Path(scratch), options.data, options.sizes)
