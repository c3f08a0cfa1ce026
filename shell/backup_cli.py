"""`dwim backup`: its arguments, as calls of the capabilities."""

from dwim.shell.policy_cli import AddCommand


def add_commands(command: AddCommand, call: AddCommand) -> None:
    pass
