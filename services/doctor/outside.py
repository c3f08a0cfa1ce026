"""Checks of the programs and servers that dwim works with."""

import re
from dataclasses import replace

from dwim.services.capability.context import Context
from dwim.services.doctor.finding import Finding, fine
from dwim.services.failure import Failed
from dwim.services.system import programs, units

OLDEST_GIT = (2, 38)


def sandbox(context: Context) -> Finding:
    """One is started, since a system can have the program and still forbid it."""
    from dwim.services.sandbox.backend import backends
    from dwim.services.sandbox.trial import try_command

    try:
        try_command(replace(context, cwd=context.home, report=lambda progress: None), "true", False)
    except Failed as error:
        context.pulse()
        found = str(error).removeprefix("Nothing was run, since n").replace("o sandbox", "No sandbox", 1)
        cost = "There are no previews, and agents' commands run without walls."
        return Finding("warn", found, cost, "See docs/sandboxes.md.")
    return fine(", ".join(each.name for each in backends(context.settings.sandbox) if not each.obstacle(context)))


def git(context: Context) -> Finding:
    if not programs.installed(context, "git"):
        return Finding("warn", "git is not installed.", "Tasks, backups and the git intents fail.", "Install git.")
    version = tuple(map(int, re.findall(r"\d+", programs.output(context, "git", "--version"))[:2]))
    name = ".".join(map(str, version))
    if version < OLDEST_GIT:
        return Finding("warn", f"git is {name}.", "Tasks cannot be merged.", "Install git 2.38 or later.")
    if programs.run(context, "git", "var", "GIT_AUTHOR_IDENT").status:
        remedy = "Run: git config --global user.name NAME; git config --global user.email ADDRESS"
        return Finding("warn", "git does not know who you are.", "Commits fail.", remedy)
    return fine(name)


def providers(context: Context) -> Finding:
    """A server elsewhere is not called: that could cost money, and the user may not have agreed."""
    from dwim.services.models.discovery import looked_up

    router, troubles = context.staff.router, []
    models = router.roster().models
    for name, model in models.items():
        try:
            trouble = looked_up(router.link(context, model))[1] or router.rests.why(model)
        except Failed as error:
            trouble = str(error)
        troubles += [f"{name}: {str(trouble).rstrip('.')}."] * bool(trouble and "only answer" not in trouble)
    if troubles:
        remedy = "Start its server or store its key; or: dwim models remove NAME"
        return Finding("fail", " ".join(troubles), "Agents pass it over, or cannot work.", remedy)
    return fine(", ".join(models) or "none; only agents need one, and `dwim models` shows how to add it")


def mcp(context: Context) -> Finding:
    if not context.staff.follow_servers():
        return fine("none attached")

    async def nothing(connection: object, client: object) -> None: ...

    hub = context.staff.servers
    troubles = [*hub.problems]
    for name in [*hub.attached]:
        try:
            hub.use(context, name, nothing)
        except Failed as error:
            context.pulse()
            troubles.append(str(error))
    if troubles:
        return Finding(
            "fail", " ".join(troubles), "Its tools are missing.", "Mend mcp.json; or: dwim tools detach NAME"
        )
    return fine(", ".join(hub.attached) or "none attached")


def daemons(context: Context) -> Finding:
    from dwim.services.daemons import service, starting
    from dwim.services.daemons.daemon import load_daemons
    from dwim.services.daemons.standing import Standings

    folders = context.staff.folders
    if not (
        on := [name for name, each in load_daemons(folders.config).items() if each.daemon and each.daemon.runs_here]
    ):
        return fine("none is on")
    standings = Standings(folders.state).all()
    if failing := [name for name in on if name in standings and standings[name].failures]:
        found = f"The last cycle of {', '.join(failing)} failed."
        return Finding("fail", found, "It runs less and less often.", f"See why: dwim daemon log {failing[0]}")
    if starting.running(folders.state) is None:
        log = context.show(folders.state / "scheduler.log")
        remedy = f"`dwim doctor` starts it, as any command does. If it ends again, read {log}."
        return Finding("warn", "The background process is not running.", "No daemon keeps its schedule.", remedy)
    if advice := service.after_a_logout(context):
        return Finding("warn", "The background process ends at your last logout.", "Daemons then stop.", advice)
    return fine(f"{units.counted(len(on), 'daemon')} on, and the background process runs")
