"""Reads the files in which a project declares what it depends on. Nothing in them is run."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from dwim.services.failure import Failed


class Dependency(NamedTuple):
    name: str
    version: str
    group: str = ""


def text_of(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace") if path.is_file() else ""


def document(path: Path) -> Mapping[str, Any]:
    """A JSON or TOML file; empty if there is none."""
    import tomllib

    text = text_of(path)
    try:
        return table(json.loads(text or "{}") if path.suffix == ".json" else tomllib.loads(text))
    except ValueError as error:
        raise _broken(path, error) from error


def table(data: object, *keys: str) -> Mapping[str, Any]:
    """The mapping below some keys; empty if something else is there."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}


def declared(folder: Path) -> dict[Path, list[Dependency]]:
    """For each of the folder's manifests, its direct dependencies."""
    return {path: list(read(path)) for name, read in _READERS for path in sorted(folder.glob(name)) if path.is_file()}


def _broken(path: Path, error: Exception) -> Failed:
    return Failed("bad_file", f"{path} cannot be read: {error}. Mend it and try again.")


def _versions(versions: Mapping[str, Any], group: str) -> Iterator[Dependency]:
    for name, wanted in versions.items():
        if isinstance(wanted, dict):
            source = wanted.get("version") or wanted.get("path") or wanted.get("git")
            wanted = source or "workspace" * ("workspace" in wanted)
        yield Dependency(name, wanted if isinstance(wanted, str) else "", group)


def _sections(groups: Mapping[str, str]) -> Callable[[Path], Iterator[Dependency]]:
    def read(path: Path) -> Iterator[Dependency]:
        data = document(path)
        for section, group in groups.items():
            yield from _versions(table(data, *section.split(".")), group)

    return read


def _requirements(lines: object, group: str) -> Iterator[Dependency]:
    for line in lines if isinstance(lines, list) else ():
        if isinstance(line, str) and (
            match := re.match(r"\s*(\w[\w.-]*(?:\[.*?\])?)\s*([<>=!~@(][^;#\\]*|[;#]|$)", line)
        ):
            yield Dependency(match[1], match[2].strip(" ;#"), group)


def _pyproject(path: Path) -> Iterator[Dependency]:
    data = document(path)
    yield from _requirements(table(data, "project").get("dependencies"), "")
    for groups in (table(data, "project", "optional-dependencies"), table(data, "dependency-groups")):
        for group, lines in groups.items():
            yield from _requirements(lines, group)
    poetry = table(data, "tool", "poetry")
    yield from (need for need in _versions(table(poetry, "dependencies"), "") if need.name != "python")
    yield from _versions(table(poetry, "dev-dependencies"), "dev")
    for group in table(poetry, "group"):
        yield from _versions(table(poetry, "group", group, "dependencies"), group)


def _requirements_file(path: Path) -> Iterator[Dependency]:
    return _requirements(text_of(path).splitlines(), path.stem.removeprefix("requirements").strip("-_."))


def _go(path: Path) -> Iterator[Dependency]:
    for block, single in re.findall(r"(?m)^require\s*(?:\(([^)]*)\)|(.*))", text_of(path)):
        for name, version, rest in re.findall(r"(?m)^\s*([^\s/]\S*) +(v\S+)(.*)", block or single):
            if "// indirect" not in rest:
                yield Dependency(name, version)


def _maven(path: Path) -> Iterator[Dependency]:
    from xml.etree import ElementTree

    try:
        project = ElementTree.parse(path)
    except ElementTree.ParseError as error:
        raise _broken(path, error) from error
    for need in project.iterfind("{*}dependencies/{*}dependency"):
        owner, name, version, scope = (
            need.findtext(f"{{*}}{t}", "") for t in ("groupId", "artifactId", "version", "scope")
        )
        yield Dependency(f"{owner}:{name}", version, scope)


def _matches(pattern: str) -> Callable[[Path], Iterator[Dependency]]:
    def read(path: Path) -> Iterator[Dependency]:
        for match in re.finditer(pattern, text_of(path), re.MULTILINE):
            yield Dependency(**match.groupdict(""))

    return read


_NPM = {"dependencies": "", "devDependencies": "dev", "peerDependencies": "peer", "optionalDependencies": "optional"}
_CARGO = {
    "dependencies": "",
    "dev-dependencies": "dev",
    "build-dependencies": "build",
    "workspace.dependencies": "workspace",
}
_GRADLE = (
    r"""^\s*(?P<group>\w*(?:[iI]mplementation|[aA]pi|Only))[\s(]+["']"""
    r"""(?P<name>[^:"']+:[^:"']+):?(?P<version>[^"']*)"""
)
_READERS: tuple[tuple[str, Callable[[Path], Iterable[Dependency]]], ...] = (
    ("pyproject.toml", _pyproject),
    ("requirements*.txt", _requirements_file),
    ("Pipfile", _sections({"packages": "", "dev-packages": "dev"})),
    ("package.json", _sections(_NPM)),
    ("Cargo.toml", _sections(_CARGO)),
    ("go.mod", _go),
    ("pom.xml", _maven),
    ("build.gradle", _matches(_GRADLE)),
    ("build.gradle.kts", _matches(_GRADLE)),
    ("composer.json", _sections({"require": "", "require-dev": "dev"})),
    ("Gemfile", _matches(r"""^\s*gem\s+["'](?P<name>[^"']+)["'](?:\s*,\s*["'](?P<version>[^"']+))?""")),
    ("mix.exs", _matches(r'\{:(?P<name>\w+),\s*(?:"(?P<version>[~<>=\d][^"]*)"|git(?:hub)?:|path:)')),
)
