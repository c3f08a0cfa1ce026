"""tmux panes, here and on SSH hosts; and the session's own terminal."""

import shlex
from pathlib import Path

from dwim import Column, Context, Failed, Plan, Table, Text, capability
from dwim.services.capability.results import OpenTerminal, Watch
from dwim.services.capability.slots import Command, Hosts, Number, Pane, Program
from dwim.services.effects.effect import ClosePane, Run, Send
from dwim.services.system import projects, tmux, units

_SIDES = {"right": "on the right", "left": "on the left", "below": "below", "above": "above"}


def _spelt_out(context: Context, command: str) -> tuple[str, Path]:
    """ "The tests" are this project's, and run from its top."""
    if command.lower().split() not in (["tests"], ["the", "tests"], ["my", "tests"], ["the", "test", "suite"]):
        if command.lower().startswith(("the ", "my ")):
            raise Failed("needs_answer", f'Which command is "{command}"? Give it as you would type it.', retryable=True)
        return command, context.cwd
    if task := projects.task_for(context, "test"):
        return task.command, task.folder
    raise Failed("needs_answer", "I cannot tell how this project's tests are run. Give the command.", retryable=True)


@capability("run {npm run dev} in a pane below", changes=True, personal=True)
def open_pane(context: Context, command: Command = "", side: Pane = "right") -> Plan:
    """Open a tmux pane, and run a command in it."""
    socket, own = tmux.whereabouts(context.env)
    side, (command, folder) = side if side in _SIDES else "right", _spelt_out(context, command)
    return Plan(f"Open a pane {_SIDES[side]}", [Run(command, socket, own, side, str(folder))])


@capability("run {uptime} on hosts {web1} and {web2}", changes=True, personal=True)
def open_ssh(context: Context, hosts: Hosts, command: Command = "", side: Pane = "right") -> Plan:
    """Open a pane on each of some SSH hosts, and run a command there."""
    socket, own = tmux.whereabouts(context.env)
    if not hosts or any(host.startswith("-") for host in hosts):
        raise Failed("not_found", "No such host is known. Name one, or add it to ~/.ssh/config.")
    side = "tiled" if len(hosts) > 1 else side if side in _SIDES else "right"
    lines = [shlex.join(["ssh", "-t", host, command] if command else ["ssh", host]) for host in hosts]
    effects = [Run(line, socket, own, side, str(context.cwd)) for line in lines]
    return Plan(f"Open {units.counted(len(hosts), 'pane')} on {', '.join(hosts)}", effects)


@capability("what panes are open", shell="tmux list-panes", live=True, personal=True)
def panes(context: Context) -> Table:
    """List the tmux panes in this window."""
    columns = (Column("this", label=""), Column("pane", "number"), Column("command"), Column("path", "path"))
    return Table(columns, tmux.panes(context.env))


@capability("what's in the other pane", personal=True)
def read_pane(context: Context, pane: Pane = "other") -> Text:
    """Show what is on another tmux pane's screen."""
    found = tmux.other_pane(context.env, pane)
    lines = tmux.command(tmux.whereabouts(context.env)[0], "capture-pane", "-p", "-J", "-t", found["id"])
    return Text(
        "\n".join(line.rstrip() for line in lines).strip("\n"), note=f"pane {found['pane']}, {found['command']}"
    )


@capability("send {make} to the other pane", changes=True, personal=True)
def send_to_pane(context: Context, command: Command, pane: Pane) -> Plan:
    """Type a line into another tmux pane."""
    found, socket = tmux.other_pane(context.env, pane), tmux.whereabouts(context.env)[0]
    line, folder = _spelt_out(context, command)
    if line != command and folder != Path(found["path"]):
        line = projects.from_elsewhere(context, line, str(folder))
    effect = Send(line, socket, found["id"])
    return Plan(f"Type into pane {found['pane']}, which runs {found['command']}", [effect])


@capability("close the other pane", changes=True, personal=True)
def close_pane(context: Context, pane: Pane = "other") -> Plan:
    """Close another tmux pane, and end what runs in it."""
    found, socket = tmux.other_pane(context.env, pane), tmux.whereabouts(context.env)[0]
    return Plan(f"Close pane {found['pane']}", [ClosePane(found["command"], socket, found["id"])])


@capability("tell me when this finishes", personal=True)
def notify(context: Context, name: Program | None = None, pid: Number | None = None) -> Watch:
    """Ring the bell when a command, a job or a process ends."""
    if not context.conversing:
        raise Failed("no_session", "This needs the dwim shell, which stays to watch. Here, use: wait; tput bel")
    if name is None and pid is None:
        return Watch(())
    from dwim.services.system import processes

    rows = [r for r in processes.processes() if r["pid"] == pid or (name and processes.is_called(r, name))]
    if not rows:
        raise Failed("nothing_matched", "No such process is running.")
    return Watch(tuple(row["pid"] for row in rows))


@capability("give me a raw terminal", personal=True)
def terminal(context: Context) -> OpenTerminal:
    """Use the same shell as a plain terminal, with your own prompt and keys."""
    return OpenTerminal()
