"""Containers and images, through the `docker` or `podman` command, whose templates agree."""

import difflib
import re
import shlex
from typing import Any, NamedTuple

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed
from dwim.services.system import programs

_BEST_SHELL = "command -v bash >/dev/null && exec bash; exec sh"


class Container(NamedTuple):
    engine: str
    id: str
    name: str
    image: str
    state: str
    status: str
    ports: str

    @property
    def running(self) -> bool:
        return self.status.startswith(("Up", "Restarting"))


def _listed(caller: Caller, verb: tuple[str, ...], fields: str, seconds: float = 20) -> list[list[str]]:
    """From every engine that answers. Where `docker` is Podman by another name, each thing comes once."""
    engines = [engine for engine in ("docker", "podman") if programs.installed(caller, engine)]
    if not engines:
        raise Failed("missing_program", "Neither docker nor podman is installed. Install one.", "unavailable")
    template = "\t".join(f"{{{{.{field}}}}}" for field in fields.split())
    rows: dict[tuple[str, ...], list[str]] = {}
    problems = []
    for engine in engines:
        try:
            lines = programs.output(caller, engine, *verb, "--format", template, seconds=seconds).splitlines()
        except Failed as error:
            caller.pulse()
            problems.append(str(error))
            continue
        for values in (line.split("\t") for line in lines):
            if len(values) == len(fields.split()):
                rows.setdefault(tuple(values[:3]), [engine, *values])
    if len(problems) == len(engines):
        denied = "permission denied" in problems[0].lower()
        advice = "Join the docker group, or use sudo." if denied else "Check that its engine is running."
        raise Failed("engine_unavailable", f"{problems[0]}\n{advice}", "unavailable", retryable=True)
    return list(rows.values())


def containers(caller: Caller, seconds: float = 20) -> list[Container]:
    return [Container(*row) for row in _listed(caller, ("ps", "--all"), "ID Names Image State Status Ports", seconds)]


def images(caller: Caller) -> list[dict[str, Any]]:
    return [
        {"name": f"{name}:{tag}".removesuffix(":<none>"), "id": id, "size": _bytes(size), "created": age, "engine": by}
        for by, id, name, tag, size, age in _listed(caller, ("images",), "ID Repository Tag Size CreatedSince")
    ]


def _bytes(size: str) -> int | None:
    """Both engines count in thousands."""
    found = re.fullmatch(r"([\d.e+]+) ?([kMGT]?)B", size)
    return round(float(found[1]) * 1000 ** " kMGT".index(found[2] or " ")) if found else None


def find(caller: Caller, name: str) -> Container:
    """By its name, the start of its id, a word of its name (`db` in `shop-db-1`), or its image."""
    every, wanted = containers(caller), name.lower()
    for matches in (
        [c for c in every if c.name == name],
        [c for c in every if c.name.lower() == wanted or (len(name) >= 4 and c.id.startswith(wanted[:12]))],
        [c for c in every if f"-{wanted}-".replace("_", "-") in f"-{c.name.lower()}-".replace("_", "-")],
        [c for c in every if c.image.rpartition("/")[2].partition(":")[0] == wanted],
    ):
        if len(matches) == 1:
            return matches[0]
        if matches:
            names = tuple(c.name if len({m.name for m in matches}) > 1 else c.id for c in matches)
            raise Failed("needs_answer", f"Which container? {', '.join(names)}", retryable=True, alternatives=names)
    close = " or ".join(difflib.get_close_matches(name, [c.name for c in every], 2))
    advice = f"Did you mean {close}?" if close else "Check the name."
    raise Failed("not_found", f"There is no container called {name}. {advice}", alternatives=("list all containers",))


def log(caller: Caller, container: Container, lines: int) -> str:
    done = programs.run(caller, container.engine, "logs", "--tail", str(lines), container.id, merged=True)
    if done.status:
        raise Failed("program_failed", f"{container.engine} says: {done.output.strip()}", "system")
    return done.output


def command(container: Container, action: str) -> str:
    name = programs.operand(container.name)
    if action == "shell":
        return shlex.join([container.engine, "exec", "-it", name, "sh", "-c", _BEST_SHELL])
    verb = ["rm", *["--force"] * container.running] if action == "remove" else [action]
    return shlex.join([container.engine, *verb, name])
