"""The plan of an update: the same source, through the same installer, and never by a name that an index resolves."""

import json
import re
import shlex
import sys
from dataclasses import replace
from importlib import metadata, util
from pathlib import Path

from dwim.services.capability.context import Context
from dwim.services.effects.effect import Execute, Plan
from dwim.services.failure import Failed
from dwim.services.system import programs
from dwim.services.updates.checking import has_newer
from dwim.services.updates.source import DISTRIBUTION, Source, source_of

BACKUP = "before-update"


def update_plan(context: Context) -> Plan | None:
    """None if the source has nothing newer."""
    package = metadata.distribution(DISTRIBUTION)
    if (source := source_of(package)) is None:
        message = "There is no record of where this dwim came from, and by its name a stranger's package could come. "
        raise Failed("no_source", message + "Install it again from its repository or folder.", "unavailable")
    checkout = source.folder if source.folder and (source.folder / ".git").exists() else None
    there = replace(context, cwd=checkout or context.home)
    is_behind = bool(source.commit or checkout) and has_newer(context, source)
    if not is_behind and (
        source.commit or source.is_editable or (source.folder and _is_installed(source.folder, package))
    ):
        return None
    if source.folder and not source.folder.exists():
        raise Failed("no_source", f"dwim came from {source.folder}, which is gone. Install it again.", "unavailable")
    if checkout and is_behind and programs.output(there, "git", "status", "--porcelain", "--untracked-files=no"):
        raise Failed("no_source", f"{checkout} has changes that are not committed. Commit or stash them.", "conflict")
    installer, commands = _commands(context, package, source)
    folders, site = context.staff.folders, Path(str(package.locate_file("")))
    job = {
        "commands": commands,
        "checkout": str(checkout) if checkout and is_behind else "",
        "installed": sys.prefix if sys.prefix != sys.base_prefix else str(site),
        **{name: str(getattr(folders, name)) for name in ("config", "state", "memory", "cache", "hub")},
        "backup": str(folders.data / BACKUP),
    }
    words = [sys.executable, "-I", str(Path(__file__).with_name("upgrading.py")), json.dumps(job)]
    steps = [f"git -C {checkout} pull --ff-only"] * bool(job["checkout"]) + [*map(shlex.join, commands)]
    note = f"Your data is copied to {context.show(folders.data / BACKUP)}. A version that fails is rolled back."
    effect = Execute(shlex.join(words), "/", must_succeed=True)
    return Plan(
        f"Update dwim from {source.folder or source.url}, with {installer}",
        [effect],
        [note],
        diff="".join(f" $ {step}\n" for step in steps),
    )


def _is_installed(folder: Path, package: metadata.Distribution) -> bool:
    """Whether the folder holds just the code that runs."""
    site = Path(str(package.locate_file("")))
    own = {Path(file) for file in package.files or () if file.parts[0] == "dwim" and file.suffix != ".pyc"}
    tops = (top for top in (folder / "dwim").glob("*/") if top.name != "__pycache__")
    theirs = {path.relative_to(folder) for top in tops for path in top.rglob("*.py")}
    return theirs <= own and all(
        (folder / each).is_file() and (folder / each).read_bytes() == (site / each).read_bytes() for each in own
    )


def _commands(context: Context, package: metadata.Distribution, source: Source) -> tuple[str, list[list[str]]]:
    def found(program: str) -> str:
        if path := programs.locate(context, program):
            return path
        raise Failed("missing_program", f"dwim was installed with {program}, which is not on PATH.", "unavailable")

    prefix, extras = Path(sys.prefix), _extras(package)
    url = f"git+{source.url}" + f"@{source.revision}" * bool(source.revision) if source.commit else source.url
    url = url.replace("git+file:///", "git+file://localhost/")  # older pips refuse one with no host
    target = ["--editable", f"{source.folder}{extras}"] if source.is_editable else [f"{DISTRIBUTION}{extras} @ {url}"]
    anew = ["--reinstall-package", DISTRIBUTION]
    if (prefix / "uv-receipt.toml").exists():  # the receipt has the source, and the plug-ins that were added
        return "uv", [[found("uv"), "tool", "upgrade", *anew, prefix.name]]
    if (prefix / "pipx_metadata.json").exists():
        installer, pip = "pipx", [found("pipx"), "runpip", prefix.name]
    elif (package.read_text("INSTALLER") or "").strip() == "uv":
        return "uv", [[found("uv"), "pip", "install", "--python", sys.executable, *anew, *target]]
    else:
        installer = "pip"
        pip = [sys.executable, "-m", "pip"] if util.find_spec("pip") else [found("pip"), "--python", sys.executable]
    install = [*pip, "install", "--quiet"]
    # pip passes over a git source whose version number is the same.
    return installer, [[*install, "--force-reinstall", "--no-deps", *target]] * bool(source.commit) + [
        [*install, *target]
    ]


def _extras(package: metadata.Distribution) -> str:
    """No installer records them, so they are those whose libraries are all here."""
    here = {re.sub(r"[-_.]+", "-", each.name).lower() for each in metadata.distributions() if each.name}
    wanted: dict[str, set[str]] = {}
    for line in package.requires or ():
        if match := re.match(r"""([\w.-]+).*extra == ["'](\w+)""", line):
            wanted.setdefault(match[2], set()).add(re.sub(r"[-_.]+", "-", match[1]).lower())
    names = ",".join(name for name, libraries in wanted.items() if libraries <= here)
    return f"[{names}]" * bool(names)
