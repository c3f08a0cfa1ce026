"""tmux panes, here and on SSH hosts; and the session's own terminal."""

import shlex
from pathlib import Path

from dwim import Column, Context, Failed, Plan, Table, Text, capability
from dwim.services.capability.results import OpenTerminal, Watch
from dwim.services.capability.slots import Command, Hosts, Number, Pane, Program
from dwim.services.effects.effect import ClosePane, Run, Send
from dwim.services.system import tmux, units

_SIDES = {"right": "on the right", "left": "on the left", "below": "below", "above": "above"}
_TEST_COMMANDS = (
    ("Makefile", "\ntest:", "make test"), ("package.json", '"test"', "npm test"), ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test ./..."), ("pyproject.toml", "", "python -m pytest"), ("setup.py", "", "python -m pytest"),
    ("pom.xml", "", "mvn test"),
)  # fmt: skip


def _spelt_out(context: Context, command: str) -> tuple[str, Path]:
    """ "The tests" are this project's, and run from its top."""
    if command.lower().split() not in (["tests"], ["the", "tests"], ["my", "tests"], ["the", "test", "suite"]):
        if command.lower().startswith(("the ", "my ")):
            raise Failed("needs_answer", f'Which command is "{command}"? Give it as you would type it.', retryable=True)
        return command, context.cwd
    for folder in (context.cwd, *context.cwd.parents):
        for name, sign, runs in _TEST_COMMANDS:
            if (folder / name).is_file() and sign in "\n" + (folder / name).read_text(errors="replace"):
                return runs, folder
    raise Failed("needs_answer", "I cannot tell how this project's tests are run. Give the command.", retryable=True)


@capability(
    """run the tests in a pane on the right | run {htop} in a new pane | start {npm run dev} in a pane below
    open a pane on the left | split the window | new pane | launch {tail -f app.log} in a split | open a new pane below
    split the screen and give me a pane on the right | run {make} in another pane | give me a pane at the bottom
    start {top} in a pane above | open a split on the right | create a new pane | split this window to the right""",
    words="tmux make add terminal",
    changes=True,
)
def open_pane(context: Context, command: Command = "", side: Pane = "right") -> Plan:
    """Open a tmux pane, and run a command in it."""
    socket, own = tmux.whereabouts(context.env)
    side, (command, folder) = side if side in _SIDES else "right", _spelt_out(context, command)
    return Plan(f"Open a pane {_SIDES[side]}", [Run(command, socket, own, side, str(folder))])


@capability(
    """open a pane on host {web1} | ssh to host {db} in a new pane | run {uptime} on hosts {web1} and {web2}
    connect to host {staging} in a pane on the right | run {df -h} on all my hosts | give me a shell on host {prod}
    execute {free -m} on servers {a1}, {a2} and {a3} | open panes on hosts {web1} and {web2} | log in to server {build}
    run {ls /srv} on server {files} | open a pane to the host {pi} | start {htop} on every host""",
    words="tmux each split terminal into",
    changes=True,
)
def open_ssh(context: Context, hosts: Hosts, command: Command = "", side: Pane = "right") -> Plan:
    """Open a pane on each of some SSH hosts, and run a command there."""
    socket, own = tmux.whereabouts(context.env)
    if not hosts or any(host.startswith("-") for host in hosts):
        raise Failed("not_found", "No such host is known. Name one, or add it to ~/.ssh/config.")
    side = "tiled" if len(hosts) > 1 else side if side in _SIDES else "right"
    lines = [shlex.join(["ssh", "-t", host, command] if command else ["ssh", host]) for host in hosts]
    effects = [Run(line, socket, own, side, str(context.cwd)) for line in lines]
    return Plan(f"Open {units.counted(len(hosts), 'pane')} on {', '.join(hosts)}", effects)


@capability(
    """list the panes | what panes are open | show my tmux panes | how many panes are there | what's running in my panes
    which panes do i have | pane list | show all the splits in this window"""
)
def panes(context: Context) -> Table:
    """List the tmux panes in this window."""
    columns = (Column("this", label=""), Column("pane", "number"), Column("command"), Column("path", "path"))
    return Table(columns, tmux.panes(context.env))


@capability(
    """what's in the other pane | show me the pane on the right | what does pane 2 say | read the left pane
    show the output of the other pane | what's happening in the pane below | capture pane 1 | look at the bottom pane
    what is the other pane showing | check the right pane""",
    words="tmux contents screen print",
)
def read_pane(context: Context, pane: Pane = "other") -> Text:
    """Show what is on another tmux pane's screen."""
    found = tmux.other_pane(context.env, pane)
    lines = tmux.command(tmux.whereabouts(context.env)[0], "capture-pane", "-p", "-J", "-t", found["id"])
    return Text(
        "\n".join(line.rstrip() for line in lines).strip("\n"), note=f"pane {found['pane']}, {found['command']}"
    )


@capability(
    """send {make} to the other pane | run {git pull} in the other pane | type {q} in the pane on the right
    send {ls -l} to pane 2 | run the tests in the left pane | enter {yes} in the bottom pane | run {clear} in pane 1
    send {exit} to the pane below | execute {make clean} in the right pane""",
    words="tmux",
    changes=True,
)
def send_to_pane(context: Context, command: Command, pane: Pane) -> Plan:
    """Type a line into another tmux pane."""
    found, socket = tmux.other_pane(context.env, pane), tmux.whereabouts(context.env)[0]
    effect = Send(_spelt_out(context, command)[0], socket, found["id"])
    return Plan(f"Type into pane {found['pane']}, which runs {found['command']}", [effect])


@capability(
    """close the other pane | kill pane 2 | close the pane on the right | get rid of the bottom pane
    shut the left pane
    remove the pane below | close pane 1 | kill the other pane | close that split""",
    words="tmux",
    changes=True,
)
def close_pane(context: Context, pane: Pane = "other") -> Plan:
    """Close another tmux pane, and end what runs in it."""
    found, socket = tmux.other_pane(context.env, pane), tmux.whereabouts(context.env)[0]
    return Plan(f"Close pane {found['pane']}", [ClosePane(found["command"], socket, found["id"])])


@capability(
    """tell me when this finishes | let me know when it's done | notify me when the job ends | ring when that completes
    ping me when {ffmpeg} finishes | alert me when process 4242 exits | beep when it is finished
    tell me when it's over
    let me know once the background job is done | wake me when this is done | tell me when {rsync} is done""",
    words="when once command task stops",
)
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


@capability(
    """give me a raw terminal | open a plain terminal | drop me into the real shell | switch to terminal mode
    i want my own prompt | full screen terminal | take me to the underlying shell | raw shell please""",
    words="normal regular bash zsh fish",
)
def terminal(context: Context) -> OpenTerminal:
    """Use the same shell as a plain terminal, with your own prompt and keys."""
    return OpenTerminal()
