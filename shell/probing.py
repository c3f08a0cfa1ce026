"""`dwim update --probe`: whether this version works with the data that it is given. It applies and starts nothing.

An earlier dwim runs it and reads its last line, a JSON object of faults by name, so that must stay as it is.
"""

import os
import pkgutil
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import dwim
from dwim.services.daemons.standing import Standings
from dwim.services.doctor import kinds
from dwim.services.failure import Failed, failure_from
from dwim.services.models import download
from dwim.shell.wiring import Runtime

_OF_EXTRAS = "a2a fastapi httpx llguidance onnx prometheus_client slack_sdk torch transformers uvicorn".split()


def faults() -> dict[str, str]:
    runtime = Runtime(os.environ)
    user, state, oversight = runtime.user(Path("/")), runtime.folders.state, runtime.gate.oversight
    found: dict[str, str] = {}

    def attempt(name: str, work: Callable[..., object], *arguments: object) -> None:
        try:
            work(*arguments)
        except Exception as error:
            found[name] = failure_from(error).message

    def read(name: str) -> None:
        if failure := runtime.gate.read_again(name, user).failure:
            raise Failed(failure.code, failure.message)

    def english() -> None:
        if download.cached(runtime.folders.hub) or runtime.settings.encoder:
            runtime.kernel.call_for("show the biggest files", user)

    for module in pkgutil.walk_packages(dwim.__path__, "dwim.", onerror=lambda name: None):
        if not module.name.endswith("__main__"):
            attempt(module.name, _import, module.name)
    for name in ("history", "memory", "uptime"):
        attempt(name, read, name)
    works: dict[str, Callable[[], object]] = {
        "english": english,
        "approvals": oversight.approvals.waiting,
        "lines": runtime.history.news,
        "notices": runtime.staff.notices.latest,
        "daemons": Standings(state).all,
    }
    for name, work in works.items():
        attempt(name, work)
    with oversight.lent(oversight.bare_case("", user)) as context:
        for kind, path in kinds.files_in(runtime.folders.config):
            if fault := kinds.fault_of(context, kind, path):
                found[str(path.relative_to(runtime.folders.config))] = fault
    return found | {f"plug-in {number}": problem for number, problem in enumerate(runtime.registry.problems)}


def _import(name: str) -> None:
    try:
        import_module(name)
    except ModuleNotFoundError as error:
        if (error.name or "dwim").partition(".")[0] not in _OF_EXTRAS:
            raise
