"""Preview a command in a sandbox, alone or against another."""

from typing import Annotated

from dwim import Column, Context, Failed, Plan, Table, Text, capability
from dwim.services.capability.slots import Reach, Sandboxed, flag

Network = Annotated[bool, flag("with (?:the )?network"), Reach("network")]


def quoted(name: str, bare: str = ".+?") -> str:
    """The pattern of a command, which may stand in quotes as a whole."""
    return rf"""(?P<{name}_q>["'`])?(?P<{name}>(?({name}_q)(?:(?!(?P={name}_q)).)+|{bare}))(?({name}_q)(?P={name}_q))"""


_OUTSIDE_QUOTES = r"""(?:"[^"]*"|'[^']*'|[^"'])+?(?<!;)"""
_ONLINE = r" (?:with (?:the )?(?:network|internet)(?: on| access| allowed)?|online)"
_TRY = r"(?:please )?(?:try(?: out| running)?|preview|dry[- ]run|simulate|what (?:would|will) happen if i (?:ran|run))"


@capability(
    "try rm -r build and git clean -fd",
    opens=rf"(?:try_both|try|compare running)(?: both)? {quoted('command', _OUTSIDE_QUOTES)}"
    rf" (?:and|or|vs\.?|versus|against) {quoted('other')}(?:,? and compare(?: them| the results)?)?",
    leaves_traces=True,
)
def try_both(context: Context, command: Sandboxed, other: Sandboxed) -> Table:
    """Run two commands, each in a sandbox of its own, and compare what came of them."""
    from dwim.services.sandbox.comparing import compare

    names, rows = compare(context, (command, other))
    note = (
        f'"diff sandbox {names[0]}" shows one; "apply sandbox {names[0]}" takes it; "destroy all sandboxes" clears up'
    )
    return Table((Column("about", label=""), *map(Column, names)), rows, note)


@capability(
    "try rm -rf build",
    name="try",
    changes=True,
    opens=rf"(?:{_TRY}:?|(?P<asked>what would)) (?:(?=(?P<network>--network |.*{_ONLINE}$)))?(?:--network )?(?:-- )?"
    rf"{quoted('command')}(?(network)(?:{_ONLINE})?)(?(asked) (?:do|change|delete)\??)(?: in a sandbox)?",
)
def try_(context: Context, command: Sandboxed = "", network: Network = False) -> Plan | Text:
    """Show what a command would do to your files, as a plan to apply."""
    from dwim.services.sandbox.trial import try_command

    if not command.strip() or command.startswith("-"):
        raise Failed("bad_argument", "Give try a command, as in: try rm -rf build. Its one option is --network.")
    return try_command(context, command, network)


@capability("/run_command git status", changes=True, opens=r"run_command (?P<command>.+)")
def run_command(
    context: Context, command: Annotated[str, Reach("command")], hosts: Annotated[tuple[str, ...], Reach("host")] = ()
) -> Plan | Text:
    """Run a command as agents do: in plain bash, behind walls, and with its changes as a plan."""
    from dwim.services.sandbox import confined

    if not command.strip() or "\0" in command:
        raise Failed("bad_argument", "Give it a command, as text.")
    return confined.run_command(context, command, hosts)
