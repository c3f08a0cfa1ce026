"""How often the kernel is right. It only routes: nothing that it reads is run.

usage: accuracy.py [--data FOLDER] [--split validation|test] [--misses]
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from world import make_world

PHRASES = Path(__file__).parent / "phrases"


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


def intents(runtime, around, split: str, misses: bool) -> None:
    registry, tally = runtime.registry, Counter()
    for row in rows(PHRASES / f"{split}.jsonl"):
        route = runtime.kernel.route(row["text"], around)
        acted = route.kind == "intent"
        if row["intent"] is None:
            verdict = "claimed" if acted else "left alone"
        else:
            families = {registry[name].family for name in (row["intent"], *row.get("also", ()))}
            offered = [route.intent, *(option.intent for option in route.options if option.arguments is not None)]
            right = any(name and registry[name].family in families for name in offered)
            verdict = ("right" if right else "wrong") if acted else "asked" if right else "passed"
        tally[verdict] += 1
        tally["wrong change"] += verdict in ("wrong", "claimed") and registry[route.intent].changes
        if misses and verdict not in ("right", "left alone"):
            said = route.understood or (route.problem.message[:60] if route.problem else "")
            print(f"    {verdict} {row['intent']}: {row['text']} => {route.kind} {route.confidence:.2f} {said}")
    wanted = sum(tally[verdict] for verdict in ("right", "wrong", "asked", "passed"))
    share(f"{split}: right intent at once", tally["right"], wanted)
    share(f"{split}: right within one question", tally["right"] + tally["asked"], wanted)
    share(f"{split}: acted as another intent", tally["wrong"], wanted)
    share(f"{split}: out-of-scope lines claimed", tally["claimed"], tally["claimed"] + tally["left alone"])
    print(f"{split}: wrong changing plans: {tally['wrong change']}")


def public_data(runtime, around, folder: Path, misses: bool) -> None:
    pairs = rows(folder / "nl2bash-dev.jsonl")
    english = [pair["english"] for pair in pairs]
    shell_or_english(runtime, around, "NL2Bash commands", [pair["command"] for pair in pairs], True, misses)
    shell_or_english(runtime, around, "NL2Bash descriptions", english, False, misses)
    plain = [line.lower().rstrip(".") for line in english]
    shell_or_english(runtime, around, "the same, lower-cased, no full stop,", plain, False, misses)
    lines = (folder / "off-topic-dev.txt").read_text().splitlines()
    claimed = [route for line in lines if (route := runtime.kernel.route(line, around)).kind == "intent"]
    share("CLINC150 off-topic lines claimed", len(claimed), len(lines))
    share("  by a changing intent", sum(runtime.registry[route.intent].changes for route in claimed), len(lines))
    for route in claimed if misses else ():
        print("   ", route.text, "=>", route.understood)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder with nl2bash-dev.jsonl and off-topic-dev.txt")
    parser.add_argument("--split", choices=["validation", "test"], default="validation")
    parser.add_argument("--misses", action="store_true", help="list the misses; never for the test split")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        runtime, around = make_world(Path(home))
        intents(runtime, around, options.split, options.misses and options.split != "test")
        hard = rows(PHRASES / "routing.jsonl")
        for route in ("shell", "english"):
            lines = [row["text"] for row in hard if row["route"] == route]
            shell_or_english(runtime, around, f"hard {route} lines", lines, route == "shell", options.misses)
        if options.data:
            public_data(runtime, around, options.data, options.misses)


if __name__ == "__main__":
    main()
