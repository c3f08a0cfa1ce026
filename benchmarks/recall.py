"""How often the right memory is in the top 3, among 5,000 real commands: fused, by words alone and by meaning alone.

    python benchmarks/recall.py DATA [--split chosen|validation] [--keep FOLDER]

DATA is the folder with nl2bash-dev.jsonl. A question names its answers among those by hash, or brings its own.
"""

import argparse
import hashlib
import json
import math
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from world import environment

from dwim.intents.recollection import read_recollection
from dwim.services.memory.entry import Entry
from dwim.services.memory.library import GENERAL
from dwim.services.memory.recall import FUSED, Searcher
from dwim.services.memory.words import terms_of
from dwim.shell.wiring import Runtime

COMMANDS = 5000


def key(command: str) -> str:
    return hashlib.sha256(command.encode()).hexdigest()[:10]


def real_commands(data: Path) -> list[str]:
    lines = (data / "nl2bash-dev.jsonl").read_text().splitlines()
    return sorted({json.loads(line)["command"] for line in lines}, key=key)[:COMMANDS]


def questions(split: str) -> list[dict]:
    return [*map(json.loads, (Path(__file__).parent / f"phrases/recall-{split}.jsonl").read_text().splitlines())]


def measure(home: Path, data: Path, split: str) -> None:
    runtime, rows, real = Runtime(environment(home)), questions(split), real_commands(data)
    library, user, by_key = runtime.memory.library, runtime.user(home), {key(command): command for command in real}
    planted = [Entry("note" if row["group"] == "note" else "command", row["memory"]) for row in rows if "memory" in row]
    library.use(GENERAL, lambda book: book.add([*(Entry("command", command) for command in real), *planted]))
    fused = Searcher(library, [GENERAL], user.now.timestamp(), runtime.memory.encoder())
    fused.catch_up(math.inf)

    def by(searcher: Searcher, question: str) -> list[str]:
        subject = read_recollection(question, runtime.surroundings(home), ()).whole
        return [hit.entry.text for hit in searcher.search(subject, most=3)]

    ways = {
        "recall": lambda text: [r["text"] for r in runtime.gate.call("recall", {"question": text}, user).result.rows],
        "meaning alone": lambda text: by(replace(fused, weights=replace(FUSED, words=0, every_word=0)), text),
        "words alone": lambda text: by(replace(fused, encoder=None), text),
    }
    for name, ask in ways.items():
        found = defaultdict(list)
        for row in rows:
            answers = [row["memory"]] if "memory" in row else [by_key[each] for each in row["answers"]]
            is_right = not {*answers}.isdisjoint(ask(row["question"])[:3])
            shared = "some word shared" if {*terms_of(row["question"])} & {*terms_of(answers[0])} else "none shared"
            for group in ("all", row["group"], shared):
                found[group].append(is_right)
        shares = (f"{group} {sum(each) / len(each):.1%} of {len(each)}" for group, each in sorted(found.items()))
        print(f"{name:<14}", " · ".join(shares))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=("test", "chosen", "validation"), default="test")
    parser.add_argument("--keep", type=Path, help="a home to use again, so that nothing is embedded twice")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.keep or Path(scratch), options.data, options.split)
