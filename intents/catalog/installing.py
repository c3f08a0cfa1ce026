"""Packages and programs: what is installed, where, in which version, and the commands that change it."""

import os
import shlex
from typing import Annotated

from dwim import Column, Context, Failed, Offer, Table, Text, capability
from dwim.intents.catalog.listing import joined
from dwim.services.capability.slots import Program, asking
from dwim.services.system import programs, software, units, versions

Package = Annotated[str, asking("Which package?", "word")]
Packages = Annotated[tuple[str, ...], asking("Which packages?", "names")]


@capability("is {curl} installed")
def packages(context: Context, name: Package | None = None) -> Table:
    """List the installed packages, or say whether one is installed."""
    rows = software.installed(context)
    note = units.counted(len(rows), "package")
    if name:
        own = software.manager(context).package(name).lower()
        exact = [row for row in rows if row["name"].lower() in (own, name.lower())]
        rows = exact or [row for row in rows if name.lower() in row["name"].lower()]
        if exact:
            note = ""
        elif path := programs.locate(context, name):
            owner = software.owner(context, path)
            note = f"{name} is at {path}, " + (f"from the package {owner}" if owner else "but no package is called so")
        else:
            note = joined(f"{name} is not installed", "these have it in their names" * bool(rows))
    return Table((Column("name"), Column("version"), Column("about")), rows, note)


@capability(
    "please install {ripgrep}", never=r"requirements\.txt|\b(?:npm|pip|node|python) (?:packages|dependencies|modules)\b"
)
def install(context: Context, names: Packages) -> Offer:
    """Install packages.

    Use it to get or add a program with apt, brew or the system's own package manager.
    """
    return Offer(software.command(context, "install", names), f"Install {', '.join(names)}")


@capability("uninstall the {nano} package")
def uninstall(context: Context, names: Packages) -> Offer:
    """Remove packages."""
    return Offer(software.command(context, "remove", names), f"Remove {', '.join(names)}")


@capability("update all my packages", never=r"\b(?:npm|pip|node|python|cargo|gems?|yarn|dependencies)\b")
def upgrade(context: Context) -> Offer:
    """Update the system's packages."""
    return Offer(software.upgrade_command(context), "Update the system's packages")


@capability("where is {python} installed", shell="which -a {name}")
def which(context: Context, name: Program) -> Table:
    """Show every program of some name on your PATH, and where links lead.

    Use it for where a command, a binary or an executable is installed.
    """
    paths = versions.on_path(context, name)
    rows = [{"path": path, "target": real if (real := os.path.realpath(path)) != path else None} for path in paths]
    columns = [Column("path", "path", ""), Column("target", "path", "leads to")]
    if not rows:
        other = versions.resolve(context, name)
        instead = f"there is {other[1]}" if other else f'for a file, say "find files named {name}"'
        return Table(columns, rows, joined(f"{name} is not on your PATH", instead))
    note = "the first is the one that runs" * (len(rows) > 1)
    return Table(columns if any(row["target"] for row in rows) else columns[:1], rows, note)


@capability("which version of {git} do i have")
def version(context: Context, name: Program) -> Text | Offer:
    """Show a program's version.

    Use it for which version of python, node, git or another tool is installed.
    """
    found = versions.resolve(context, name)
    if found and (said := versions.ask(context, found[0])):
        return Text(said, {"name": found[0], "version": versions.number(said), "path": found[1]}, found[1])
    if package := software.providing(context, name, found and found[1]):
        data = {"name": package["name"], "version": package["version"], "path": found and found[1]}
        return Text(f"{package['name']} {package['version']}", data, "from the package database")
    if found is None:
        raise Failed("not_found", f"{name} is not installed, or not on your PATH.", alternatives=(f"install {name}",))
    note = "dwim does not know what it does when run."
    return Offer(shlex.join([found[0], "--version"]), f"Ask {found[0]} for its version", note=note)
