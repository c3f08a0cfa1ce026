"""The project that the current folder belongs to: its own commands, and what it depends on."""

import os

from dwim import Column, Context, Failed, Offer, Table, capability
from dwim.intents.catalog.listing import joined
from dwim.services.capability.results import Result
from dwim.services.system import programs, projects, units


def _offer(context: Context, job: projects.Job, doing: str) -> Offer:
    task = projects.task_for(context, job)
    if task is None:
        message = f"I cannot tell how to {doing} this project. Type the command, or give a Makefile a {job} target."
        raise Failed("not_found", message, alternatives=("what tasks does this project have",))
    program, command = task.command.split()[0], task.command
    missing = "/" not in program and not programs.installed(context, program)
    if task.folder != context.cwd:
        command = projects.from_elsewhere(context, command, os.path.relpath(task.folder, context.cwd))
    return Offer(command, f"From {context.show(task.source)}", note=f"{program} is not installed" * missing)


@capability("run the tests")
def run_tests(context: Context) -> Result:
    """Run this project's tests."""
    return _offer(context, "test", "test")


@capability("build this project")
def run_build(context: Context) -> Offer:
    """Build this project."""
    return _offer(context, "build", "build")


@capability("run the linter")
def run_lint(context: Context) -> Result:
    """Run this project's linter."""
    return _offer(context, "lint", "lint")


@capability("format the code")
def run_format(context: Context) -> Offer:
    """Run this project's formatter."""
    return _offer(context, "format", "format")


@capability("start the dev server")
def run_project(context: Context) -> Result:
    """Start this project, or its development server."""
    return _offer(context, "run", "start")


@capability("what tasks does this project have")
def project_tasks(context: Context) -> Table:
    """List this project's make targets, just recipes and scripts."""
    found = projects.tasks(context)
    rows = [{"task": t.name, "command": t.command, "about": t.about, "path": str(t.source)} for t in found]
    note = "No Makefile, justfile or package scripts here"
    if found:
        sources = ", ".join(dict.fromkeys(context.show(task.source) for task in found))
        note = f"{units.counted(len(rows), 'task')} in {sources}"
    return Table((Column("command", label=""), Column("about", label="")), rows, note)


@capability("what does this project depend on")
def dependencies(context: Context) -> Table:
    """List the dependencies that this project declares."""
    from dwim.services.system.manifests import declared

    found = next(filter(None, map(declared, projects.folders(context))), {})
    rows = [need._asdict() | {"path": str(path)} for path, needs in found.items() for need in needs]
    count = units.counted(len(rows), "dependency", "dependencies")
    note = joined(count, ", ".join(map(context.show, found))) if rows else "No dependencies are declared here"
    return Table((Column("name", label=""), Column("version", label=""), Column("group", label="")), rows, note)
