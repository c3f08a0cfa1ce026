"""Routing time beside one bare embedding call, line by line in one run."""

import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from table import row
from world import make_world

from dwim.intents.evaluation.scoring import SPLITS, read_rows

COMMANDS = """ls -la|cd src|git status|git commit -m "fix the build"|make test|grep -rn TODO src|docker compose up -d
python -m pytest|cat README.md|find . -name '*.py'|ssh prod|vim src/main.py|X=1 make|./deploy.sh|npm run build|pwd
tar xzf release.tar.gz|rm -rf build|kubectl get pods|for f in *; do echo $f; done""".replace("\n", "|").split("|")


def milliseconds(work, *arguments) -> float:
    started = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - started) * 1000


def p95(times: list[float]) -> float:
    return statistics.quantiles(times, n=20)[-1]


def main() -> None:
    english = [row["text"] for row in read_rows(SPLITS["validation"])]
    with tempfile.TemporaryDirectory() as home:
        runtime, around = make_world(Path(home))
        route, embed = runtime.kernel.route, runtime.kernel.english.load().encoder.embed
        for line in english + COMMANDS:
            route(line, around)
        pairs = [(milliseconds(embed, line), milliseconds(route, line, replace(around))) for line in english]
        commands = p95([milliseconds(route, line, replace(around)) for line in COMMANDS * 50])
    bare, routed = (p95(list(times)) for times in zip(*pairs, strict=True))
    usual_bare, usual = (statistics.median(times) for times in zip(*pairs, strict=True))
    row("Routing English, median", usual, usual_bare, "one bare embedding call", 2)
    row("Routing English, p95", routed, bare, "the same", 2)
    row("Routing a clear command, p95", commands, bare, "the same", 0.25)


if __name__ == "__main__":
    main()
