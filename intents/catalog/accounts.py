"""Users, groups and logins, and the user's own shell and environment."""

import difflib
import os
import re
from typing import Annotated

from dwim import Column, Context, Failed, Table, Text, capability
from dwim.intents.catalog.listing import joined
from dwim.services.capability.slots import Person, asking
from dwim.services.events.redact import MASK, redact
from dwim.services.system import people, programs, units

_LISTS = re.compile(r"PATH$|_DIRS$", re.IGNORECASE)


@capability("who am i logged in as", shell="id")
def whoami(context: Context) -> Text:
    """Show your user name and id."""
    uid = os.geteuid()
    name = people.user_name(uid)
    return Text(f"{name} (uid {uid})", {"user": name, "uid": uid, "root": uid == 0}, "not root" * (uid != 0))


@capability("which groups is {alice} in", shell="id -Gn[ {user}]")
def groups(context: Context, user: Person | None = None) -> Table:
    """List the groups that you, or another user, belong to."""
    account = people.own_account()
    listed = people.groups_of(user) if user else people.groups_of(account.pw_name) if account else []
    held = listed if user else list(dict.fromkeys([os.getegid(), *os.getgroups()]))
    waiting = ", ".join(people.group_name(gid) for gid in listed if gid not in held)
    rows = [{"group": people.group_name(gid), "gid": gid} for gid in held]
    return Table((Column("group"), Column("gid", "number")), rows, waiting and f"after your next login also {waiting}")


@capability("list the user accounts", shell="getent passwd")
def users(context: Context) -> Table:
    """List the accounts on this machine, people's first."""
    rows = people.accounts()
    system = sum(row["system"] for row in rows)
    columns = (Column("user"), Column("uid", "number"), Column("home"), Column("shell"))
    return Table(columns, rows, joined(units.counted(len(rows), "account"), f"the last {system} are the system's own"))


@capability("who is logged in right now", live=True, shell="who")
def logins(context: Context) -> Table:
    """Show who is logged in."""
    import psutil

    rows = [{"user": u.name, "terminal": u.terminal, "from": u.host, "since": u.started} for u in psutil.users()]
    columns = (Column("user"), Column("terminal"), Column("from"), Column("since", "time"))
    return Table(columns, rows, "" if rows else "No login is on record now")


@capability("who logged in recently", shell="last -n 20")
def last_logins(context: Context) -> Table:
    """Show the latest logins."""
    rows = people.past_logins(context)
    columns = (Column("user"), Column("terminal"), Column("from"), Column("when"), Column("lasted"))
    return Table(columns, rows, "" if rows else "No login is on record")


@capability("what is my {EDITOR} set to", shell="printenv[ {name}]")
def environment(
    context: Context, name: Annotated[str, asking("Which variable?", "word")] | None = None
) -> Table | Text:
    """Show the environment's variables, or one of them.

    Use it for the value of PATH, HOME, EDITOR or any env var.
    """
    env, wanted = context.env, (name or "").strip("${}")
    exact = next((key for key in (wanted, wanted.upper(), *env) if key in env and key.lower() == wanted.lower()), None)
    if exact:
        value = env[exact]
        if _LISTS.search(exact) and os.pathsep in value and "://" not in value:
            return Text(value.replace(os.pathsep, "\n"), value)
        return Text(value, note="" if value else f"{exact} is set, and empty")
    rows = [{"name": key, "value": _masked(key, context)} for key in sorted(env) if wanted.lower() in key.lower()]
    notes = ["ask for one by name to see its secret"] * any(MASK in row["value"] for row in rows)
    if wanted:
        close = "" if rows else " or ".join(difflib.get_close_matches(wanted.upper(), env, 2, 0.75))
        notes = [f"{wanted} is not set", close and f"did you mean {close}?", *notes]
    return Table((Column("name", label=""), Column("value", label="")), rows, joined(*notes))


def _masked(name: str, context: Context) -> str:
    if redact(f"{name}=value", {}) != f"{name}=value":
        return MASK
    return redact(context.env[name], context.env)


@capability("which shell am i using", shell='echo "$SHELL"')
def shell(context: Context) -> Text:
    """Show which shell you use."""
    account = people.own_account()
    login = account.pw_shell if account else ""
    named = context.env.get("SHELL") or login
    if not named:
        raise Failed("not_found", "SHELL is not set, and your account names no shell. Try: ps -p $$", "system")
    name, path = os.path.basename(named), programs.locate(context, named) or named
    note = f"your login shell is {login}" if login and os.path.basename(login) != name else ""
    return Text(f"{name} ({path})", {"name": name, "path": path, "login": login}, note)
