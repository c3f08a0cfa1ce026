"""How often the kernel is right on public data. It only routes: nothing that it reads is run.

usage: accuracy.py --data FOLDER [--misses] [--sample SEED]
"""

import argparse
import json
import random
import tempfile
from pathlib import Path

from world import make_world

PHRASES = Path(__file__).parent / "phrases"
RECKONING = ("dwim.intents.catalog.sums", "dwim.intents.catalog.dates")
SAMPLE = 200


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def share(name: str, part: int, whole: int) -> None:
    print(f"{name:<58}{part:>5} of {whole:<6}{part / whole:8.2%}")


def shell_or_english(runtime, around, name: str, lines: list[str], wanted_shell: bool, misses: bool) -> None:
    to_shell = [(route := runtime.kernel.route_quickly(line, around)) and route.kind == "shell" for line in lines]
    share(f"{name} that go to the shell", sum(map(bool, to_shell)), len(lines))
    for line, went in zip(lines, to_shell, strict=True):
        if misses and bool(went) != wanted_shell:
            print("   ", line[:150])


def nl2bash(runtime, around, folder: Path, misses: bool, seed: int | None) -> None:
    pairs = rows(folder / "nl2bash-dev.jsonl")
    english = [pair["english"] for pair in pairs]
    shell_or_english(runtime, around, "NL2Bash commands", [pair["command"] for pair in pairs], True, misses)
    shell_or_english(runtime, around, "NL2Bash descriptions", english, False, misses)
    plain = [line.lower().rstrip(".") for line in english]
    shell_or_english(runtime, around, "the same, lower-cased, no full stop,", plain, False, misses)
    claimed = [
        (pair, route) for pair in pairs if (route := runtime.kernel.route(pair["english"], around)).kind == "intent"
    ]
    share("NL2Bash descriptions claimed by an intent", len(claimed), len(pairs))
    others = [
        sum(not pair["command"].startswith("find") for pair in group) for group in ([p for p, _ in claimed], pairs)
    ]
    share("  of those whose command is not find", *others)
    for number, (pair, route) in enumerate(random.Random(seed).sample(claimed, SAMPLE) if seed is not None else (), 1):
        print(f"{number}. {pair['english']}\n   $ {pair['command']}\n   > {route.understood}")


def off_topic(runtime, around, folder: Path, misses: bool) -> None:
    lines, registry = (folder / "off-topic-dev.txt").read_text().splitlines(), runtime.registry
    routes = [route for line in lines if (route := runtime.kernel.route(line, around)).kind == "intent"]
    claimed = [route for route in routes if registry[route.intent].function.__module__ not in RECKONING]
    share("CLINC150 off-topic lines claimed, sums and dates aside", len(claimed), len(lines))
    share("  by a changing intent", sum(registry[route.intent].changes for route in claimed), len(lines))
    for route in claimed if misses else ():
        print("   ", route.text, "=>", route.understood)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with nl2bash-dev.jsonl and off-topic-dev.txt")
    parser.add_argument("--misses", action="store_true", help="list the misses")
    parser.add_argument("--sample", type=int, metavar="SEED", help=f"print {SAMPLE} claimed descriptions, to be read")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        runtime, around = make_world(Path(home))
        hard = rows(PHRASES / "routing.jsonl")
        for route in ("shell", "english"):
            lines = [row["text"] for row in hard if row["route"] == route]
            shell_or_english(runtime, around, f"hard {route} lines", lines, route == "shell", options.misses)
        if options.data:
            off_topic(runtime, around, options.data, options.misses)
            nl2bash(runtime, around, options.data, options.misses, options.sample)


if __name__ == "__main__":
    main()
