"""A decision beside one bare embedding call, and the start beside the size of the log. usage: policy.py [DATA]"""

import json
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from routing import milliseconds, p95
from table import aside, row
from terminals import DWIM, Terminal
from world import environment, make_world

from dwim.intents.evaluation.scoring import SPLITS, read_rows
from dwim.shell.wiring import Runtime

SETS = Path(__file__).parents[1] / "tests/services/policy"
EVENTS = 500_000
RULES = "rules:\n" + "".join(
    f"""\
  - {{decision: allow, command: make target{n}}}
  - {{decision: deny, command: git push remote{n}}}
  - {{decision: allow, path: ~/project/scratch{n}, access: write}}
  - {{decision: deny, path: "private{n}/**"}}
  - {{decision: allow, host: api{n}.example.com}}
"""
    for n in range(6)
)


def commands(name: str) -> list[str]:
    return [json.loads(line) for line in (SETS / f"{name}.jsonl").read_text().splitlines()]


def decisions(home: Path, data: str | None) -> None:
    runtime, around = make_world(home)
    oversight, capability = runtime.gate.oversight, runtime.registry["run_command"]
    agent, embed = replace(runtime.user(around.cwd), principal="agent"), runtime.kernel.english.load().encoder.embed

    def decide(command: str) -> str:
        return oversight.of_call(oversight.case(capability, {"command": command}, agent)).verdict

    sets = {name: commands(name) for name in ("reading", "writing")}
    lines = [*sets["reading"], *sets["writing"]]
    if data:
        sets["NL2Bash"] = [
            json.loads(line)["command"] for line in Path(data, "nl2bash-dev.jsonl").read_bytes().splitlines()
        ]
    for name, each in sets.items():
        aside(f"{name:<9}{len(each):>6} commands: {dict(Counter(map(decide, each)))}")
    runtime.policy.path.parent.mkdir(parents=True)
    runtime.policy.path.write_text(RULES)
    english = [row["text"] for row in read_rows(SPLITS["validation"])]
    pairs = [
        (milliseconds(embed, said), milliseconds(decide, line)) for said, line in zip(english, lines, strict=False)
    ]
    for name, figure in (("median", statistics.median), ("p95", p95)):
        bare, decided = (figure(list(times)) for times in zip(*pairs, strict=True))
        row(f"A policy decision, {name}", decided, bare, "one bare embedding call", 0.25)


def start(fresh: Path, old: Path) -> None:
    def shell(home: Path) -> float:
        with Terminal(DWIM, home) as terminal:
            terminal.send("echo FIN$((1))ISHED\r")
            return (terminal.wait_for("FIN1ISHED") - terminal.started) * 1000

    def agent(home: Path) -> float:
        words = [*DWIM, "do", "--as", "tidy", "/where"]
        return milliseconds(lambda: subprocess.run(words, env=environment(home), check=True, capture_output=True))

    runtime = Runtime(environment(old))
    caller = replace(runtime.user(old), principal="agent:tidy")
    for _ in range(EVENTS):
        runtime.log.record(caller, "call", capability="where", verdict="allow", rule="reading")
    aside(f"a log of {EVENTS:,} events, {runtime.log.path.stat().st_size >> 20} MB, against none:")
    for name, once in (("Start", shell), ("An agent's `dwim do`", agent)):
        empty, full = map(statistics.median, zip(*[(once(fresh), once(old)) for _ in range(11)], strict=True))
        row(f"{name}, with {EVENTS:,} events in the log", full, empty, "with none", 1.1)
    aside(f"  audit verify      {milliseconds(runtime.log.verify):6.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        homes = [Path(folder, name) for name in ("judging", "fresh", "old")]
        for each in homes:
            each.mkdir()
        decisions(homes[0], next(iter(sys.argv[1:]), None))
        start(*homes[1:])
