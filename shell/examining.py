"""`dwim eval agent`: gives a model real tasks, each in a sandbox of its own, and scores what comes of them.

Nothing is applied. The checks run in the sandbox too, since they run what the model wrote.
"""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib import resources
from pathlib import Path
from typing import Any, Literal

from dwim.services.agent.profile import DEFAULT
from dwim.services.capability.context import another
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Said
from dwim.services.capability.view import printable
from dwim.services.config.folders import xdg_folder
from dwim.services.config.yaml_file import parse_yaml
from dwim.services.effects import transfer
from dwim.services.failure import Failed, Failure
from dwim.services.policy.ledger import dollars
from dwim.services.sandbox.box import Boxes
from dwim.shell.wiring import Runtime

_GIT = {
    f"GIT_{who}_{what}": said
    for who in ("AUTHOR", "COMMITTER")
    for what, said in (("NAME", "dwim"), ("EMAIL", "dwim@localhost"))
}
_NOT_THE_MODELS_FAULT = (
    "no_language_model",
    "not_found",
    "bad_config",
    "no_key",
    "bad_key",
    "unreachable",
    "no_sandbox",
)


@dataclass(frozen=True)
class Task:
    ask: str
    solution: str
    files: dict[str, str] = field(default_factory=dict)
    setup: str = "true"
    check: str = "true"
    answer: str = ""


@dataclass(frozen=True)
class _Tasks:
    version: Literal[1] = 1
    tasks: dict[str, Task] = field(default_factory=dict)


def tasks() -> dict[str, Task]:
    return parse_yaml(
        resources.files("dwim.services.agent").joinpath("tasks.yaml").read_bytes(), "tasks.yaml", _Tasks
    ).tasks


def examine(runtime: Runtime, model: str, only: Sequence[str], as_json: bool) -> int:
    every, rows = tasks(), list[dict[str, Any]]()
    if unknown := next((name for name in only if name not in every), None):
        raise Failed("not_found", f"There is no task called {unknown}. The tasks are: {', '.join(every)}.")
    if DEFAULT not in runtime.staff.able():
        raise Failed(
            "no_language_model", "No language model is set up. `dwim models` shows how to add one.", "unavailable"
        )
    with tempfile.TemporaryDirectory() as home:
        # The user's models, policy and budgets, but none of their files and none of their memory.
        own = {f"XDG_{kind}_HOME": str(xdg_folder(runtime.env, kind)) for kind in ("CONFIG", "STATE", "CACHE")}
        own |= {"HOME": home, "XDG_DATA_HOME": f"{home}/data", "HF_HUB_CACHE": str(runtime.folders.hub)}
        apart, session = Runtime({**runtime.env, **own, **_GIT}), runtime.user(Path(home)).session
        for name in only or every:
            rows.append(row := {"task": name} | _attempt(apart, session, Path(home) / name, every[name], model))
            if not as_json:
                mark, figures = "✓" if row["passed"] else "✗", f"{row['steps']:>2} steps {row['seconds']:>5.1f} s"
                print(printable(f"{mark} {name:<16} {figures}  {row['why']}".rstrip()), flush=True)
        apart.staff.close()
    passed, cost = sum(row["passed"] for row in rows), sum(row["cost"] for row in rows)
    report = {"passed": passed, "total": len(rows), "score": passed / len(rows), "cost": round(cost, 6), "tasks": rows}
    print(
        json.dumps(report)
        if as_json
        else f"{passed} of {len(rows)} tasks ({passed / len(rows):.0%}) for {dollars(cost)}"
    )
    return 0


def _attempt(runtime: Runtime, session: str, folder: Path, task: Task, model: str) -> dict[str, Any]:
    folder.mkdir()
    for name, content in task.files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content)
    subprocess.run(["bash", "--norc", "-c", task.setup], cwd=folder, env=runtime.env, check=True, capture_output=True)
    user = replace(runtime.user(folder, session), private=True, conversing=False)
    agent, box = replace(user, principal=another(DEFAULT), off_record=True), f"eval-{os.getpid()}"
    _require(runtime.gate.call("sandbox_create", {"name": box}, agent).failure)
    try:
        outcome = runtime.gate.call("agent", {"task": task.ask, "model": model, "sandbox": box}, user, dry_run=True)
        if outcome.failure and outcome.failure.code in _NOT_THE_MODELS_FAULT:
            _require(outcome.failure)
        if outcome.plan:
            raise Failed("needs_approval", "That model is not on this machine. First run: dwim models allow NAME")
        checked = runtime.gate.call("sandbox_run", {"name": box, "command": task.check}, agent)
        return _scored(task, outcome, checked.ok)
    finally:
        transfer.erase(Boxes(agent).get(box).folder)


def _scored(task: Task, outcome: Outcome, is_as_asked: bool) -> dict[str, Any]:
    said = (outcome.said or Said((), "", 0, 0, False)).data()
    why = "the files are not as asked" * (not is_as_asked) or "the answer is wrong" * (
        not re.search(task.answer, said["text"])
    )
    why = outcome.failure.message if outcome.failure else why
    return {"passed": not why, "why": why, "steps": len(said["steps"])} | {
        key: said[key] for key in ("seconds", "cost", "model")
    }


def _require(failure: Failure | None) -> None:
    if failure:
        raise Failed(failure.code, failure.message, failure.category)
