"""How a project is tested, built and run: by the tasks that it defines, or else by its toolchain's convention."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from dwim.services.capability.context import Caller
from dwim.services.system import toolchains
from dwim.services.system.manifests import document, table, text_of

Job = Literal["test", "build", "lint", "format", "run"]

_USUAL_NAMES: dict[Job, tuple[str, ...]] = {
    "test": ("test", "tests", "test:unit", "check"),
    "build": ("build", "compile", "all"),
    "lint": ("lint", "eslint", "clippy"),
    "format": ("format", "fmt", "prettier"),
    "run": ("dev", "start", "run", "serve", "server"),
}
_LOCKS = {
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
    "package-lock.json": "npm",
}
_COMMENT = r"^(?:#+ *(?P<above>.*)\n)?"
_TARGET = re.compile(_COMMENT + r"(?P<names>\w[\w./ -]*)::?(?![:=])(?:[^=\n#]*)(?:#+ *(?P<beside>.*))?$", re.MULTILINE)
_RECIPE = re.compile(_COMMENT + r"(?:\[.*\]\n)*@?(?P<names>[A-Za-z][\w-]*)(?: [^:\n]*)?:(?!=)", re.MULTILINE)


class Task(NamedTuple):
    name: str
    command: str
    source: Path
    about: str = ""

    @property
    def folder(self) -> Path:
        return self.source.parent


def folders(caller: Caller) -> Iterator[Path]:
    """From here up to the top of the repository. A stray file in the home folder makes no project of all below."""
    for folder in (caller.cwd, *caller.cwd.parents):
        if folder != caller.cwd and folder in (caller.home, *caller.home.parents):
            return
        yield folder
        if (folder / ".git").exists():
            return


def tasks(caller: Caller) -> list[Task]:
    """Those of the nearest folder that defines any."""
    return next(filter(None, (list(_defined(folder)) for folder in folders(caller))), [])


def task_for(caller: Caller, job: Job) -> Task | None:
    """Nothing is run to find it."""
    for folder in folders(caller):
        defined = list(_defined(folder))
        for name in _USUAL_NAMES[job]:
            for task in defined:
                # "check" runs the tests by GNU's convention alone
                if task.name == name and (name != "check" or task.command.startswith("make ")):
                    return task
        for source, commands in toolchains.conventions(folder):
            if job in commands:
                return Task(job, commands[job], source)
        if job == "build" and defined and defined[0].command.startswith("make "):
            return Task(job, "make", defined[0].source)
    return None


def from_elsewhere(caller: Caller, command: str, folder: str) -> str:
    """A line that runs a command in a folder, and leaves the user's shell where it is."""
    line = f"cd {shlex.quote(folder)} && {command}"
    return f"sh -c {shlex.quote(line)}" if caller.env.get("SHELL", "").endswith("fish") else f"({line})"


def _defined(folder: Path) -> Iterator[Task]:
    for program, rule, names in (
        ("make", _TARGET, ("GNUmakefile", "makefile", "Makefile")),
        ("just", _RECIPE, ("justfile", "Justfile", ".justfile")),
    ):
        if source := next((folder / name for name in names if (folder / name).is_file()), None):
            yield from _rules(program, rule, source)
    for source, runner in ((folder / "package.json", ""), (folder / "composer.json", "composer run-script")):
        scripts = table(document(source), "scripts")
        runner = runner or (f"{_package_manager(folder)} run" if scripts else "")
        for name, script in scripts.items():
            if not name.startswith("-") and "no test specified" not in str(script):
                yield Task(name, f"{runner} {shlex.quote(name)}", source, script if isinstance(script, str) else "")


def _rules(program: str, rule: re.Pattern[str], source: Path) -> list[Task]:
    """A target that is named like a file is a step on the way, not a task."""
    found: dict[str, Task] = {}
    text = re.sub(r"(?ms)^define .*?^endef", "", text_of(source))
    for match in rule.finditer(text):
        about = match.groupdict().get("beside") or match["above"] or ""
        for name in match["names"].split():
            if re.fullmatch(r"\w[\w-]*", name) and not (name in found and found[name].about):
                found[name] = Task(name, f"{program} {name}", source, about.strip())
    return list(found.values())


def _package_manager(folder: Path) -> str:
    """In a workspace, it is named further up."""
    for place in (folder, *folder.parents):
        named = str(document(place / "package.json").get("packageManager")).partition("@")[0]
        if named in _LOCKS.values():
            return named
        if locked := next((program for lock, program in _LOCKS.items() if (place / lock).exists()), None):
            return locked
        if (place / ".git").exists():
            break
    return "npm"
