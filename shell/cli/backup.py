"""`dwim backup` and `dwim restore`: their arguments, as calls of the capabilities."""

from dwim.shell.cli.arguments import AddCommand, add_principal


def add_commands(command: AddCommand, call: AddCommand) -> None:
    backup = call("backup", "commit settings, daemons, recipes and memory to a git repository", "backup", plans=True)
    backup.add_argument(
        "folder", metavar="DIR", help="a new or empty folder, or an earlier backup", nargs="?", default=""
    )
    backup.add_argument("--push", action="store_true", help="then push it to the repository's remote")
    add_principal(backup, "as an agent of this name, under the policy")
    restore = call("restore", "bring back what a backup holds", "restore_backup", plans=True)
    restore.add_argument("folder", metavar="DIR", help="a backup, or a clone of one", nargs="?", default="")
