"""Every kind of file that users write, each read by the code that reads it for real."""

import contextlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path

import yaml

from dwim.services.agent.profile import Profile
from dwim.services.capability.context import Context
from dwim.services.config.keys import KeysFile, read_keys
from dwim.services.config.phrases import SayingsFile
from dwim.services.config.settings import Settings
from dwim.services.config.slack import SlackSettings
from dwim.services.config.yaml_file import load_yaml, read_bounded
from dwim.services.daemons.daemon import Daemon, Filed, load_daemons
from dwim.services.failure import Failed, failure_from
from dwim.services.mcp import servers
from dwim.services.models.roster import Roster
from dwim.services.policy.rules import Policy
from dwim.services.recipes.recipe import Recipe, parse_recipe

_YAML = "[!.#]*.[yY]*[mM][lL]"


@dataclass(frozen=True)
class Kind:
    place: str
    """In the config folder."""
    shape: type | None = None
    telling_keys: str = ""
    """By which such a file is known anywhere else."""
    read: Callable[[Context, Path], object] | None = None


def _servers(context: Context, path: Path) -> None:
    for name, entry in servers.read_document(path)[servers.KEY].items():
        servers.server_from(name, entry)


def _daemon(context: Context, path: Path) -> None:
    load_yaml(path, Daemon)
    if path.parent == (config := context.staff.folders.config) / "daemons":
        for filed in _daemons_while(context.now, config):
            if filed.path == path and filed.problem:
                raise Failed("bad_config", filed.problem)


@lru_cache(1)
def _daemons_while(call: datetime, config: Path) -> list[Filed]:
    """Read once for each call, and not once for each of a thousand files."""
    return [filed for filed in load_daemons(config).values() if filed.problem]


def _python(context: Context, path: Path) -> None:
    """It is not run: the installed ones have been, at the start."""
    try:
        compile(read_bounded(path), path, "exec")
    except SyntaxError as error:
        raise Failed("bad_config", f"{path}, line {error.lineno or 1}: {error.msg}.") from error
    for problem in context.registry.problems:
        if f" {path} " in problem:
            raise Failed("bad_plugin", problem, "system")


def _script(context: Context, path: Path) -> None:
    _python(context, path)
    if not re.search(rb"\bdecide\b", path.read_bytes()):
        raise Failed("bad_config", f"{path} has no function `decide(context)`, so it denies everything.")


KINDS = {
    "policy": Kind(
        "policy.yaml", Policy, "rules budgets limits", lambda c, p: c.oversight.policy.parse(read_bounded(p), p)
    ),
    "models": Kind("models.yaml", Roster, "models chains stance"),
    "phrases": Kind("phrases.yaml", SayingsFile, "phrases"),
    "keys": Kind("keys.yaml", KeysFile, "", lambda context, path: read_keys(path)),
    "slack": Kind("slack.yaml", SlackSettings, "users"),
    "mcp": Kind("mcp.json", None, "mcpservers", _servers),
    "daemon": Kind(f"daemons/{_YAML}", Daemon, "schedule observe autonomy", _daemon),
    "agent": Kind(f"agents/{_YAML}", Profile, "prompt tools command url examples"),
    "recipe": Kind(
        f"recipes/{_YAML}", Recipe, "steps", lambda context, path: parse_recipe(read_bounded(path), str(path))
    ),
    "config": Kind("config.yaml", Settings, " ".join({*Settings.__dataclass_fields__} - {"version"})),
    "policy-script": Kind("policy.py", read=_script),
    "plugin": Kind("plugins/[!._]*.py", read=_python),
}


def files_in(config: Path) -> Iterator[tuple[str, Path]]:
    return ((name, path) for name, kind in KINDS.items() for path in sorted(config.glob(kind.place)))


def strays_in(config: Path) -> dict[Path, str]:
    """Files that dwim does not read, though they look meant for it; each with the name that it would read."""
    wanted = {Path(kind.place).stem: kind.place for kind in KINDS.values() if kind.shape and "/" not in kind.place}
    alike = (
        path for path in sorted(config.glob("*")) if re.fullmatch(r"(?i)\w+\.(?:ya?ml(?:\.txt)?|toml|json)", path.name)
    )
    named = {path: wanted.get(path.name.lower().partition(".")[0]) for path in alike}
    return {path: name for path, name in named.items() if name and name != path.name}


def kind_of(path: Path) -> str:
    """By its name or its folder; or else by its keys."""
    if by_place := next((name for name, kind in KINDS.items() if path.match(kind.place)), None):
        return by_place
    if path.suffix == ".py":
        return "plugin"
    with contextlib.suppress(yaml.YAMLError, RecursionError, ValueError):
        root = yaml.compose(read_bounded(path), yaml.SafeLoader)
        keys = {str(key.value).lower() for key, _ in root.value} if isinstance(root, yaml.MappingNode) else set()
        if by_keys := next((name for name, kind in KINDS.items() if keys & {*kind.telling_keys.split()}), None):
            return by_keys
    if by_name := next((name for name in KINDS if name in path.name.lower()), None):
        return by_name
    raise Failed("bad_config", f"{path}: its kind is not clear, or it is not YAML. Give --kind: {', '.join(KINDS)}.")


def fault_of(context: Context, kind: str, path: Path) -> str:
    """Empty if it has none."""
    shape, read = KINDS[kind].shape, KINDS[kind].read
    try:
        if read:
            read(context, path)
        elif shape:
            load_yaml(path, shape)
    except (Failed, OSError) as error:
        return failure_from(error).message
    return ""
