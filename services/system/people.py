"""Accounts, groups and past logins."""

import grp
import os
import pwd
import re
import sys
from typing import Any

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed
from dwim.services.system import programs

LOGINS = 20
_PEOPLE = range(501 if sys.platform == "darwin" else 1000, 2**32)
_LOGIN = re.compile(
    r"^(?P<user>\S+) +(?P<terminal>\S+) +(?P<origin>.*?) *(?P<when>[A-Z]\w\w [A-Z]\w\w +\d+ \d\d:\d\d)(?P<end>.*)",
    re.MULTILINE,
)


def user_name(uid: int) -> str:
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


def group_name(gid: int) -> str:
    try:
        return grp.getgrgid(gid).gr_name
    except KeyError:
        return str(gid)


def own_account() -> pwd.struct_passwd | None:
    """In a container, a user may have none."""
    try:
        return pwd.getpwuid(os.geteuid())
    except KeyError:
        return None


def groups_of(user: str) -> list[int]:
    for name in (user, user.lower()):
        try:
            return list(dict.fromkeys(os.getgrouplist(name, pwd.getpwnam(name).pw_gid)))
        except (KeyError, ValueError):
            continue
    raise Failed("not_found", f"There is no user called {user}. Check the name.", alternatives=("list the users",))


def accounts() -> list[dict[str, Any]]:
    rows = [
        {
            "user": entry.pw_name,
            "uid": entry.pw_uid,
            "home": entry.pw_dir,
            "shell": entry.pw_shell,
            "system": entry.pw_uid != 0 and (entry.pw_uid not in _PEOPLE or entry.pw_name == "nobody"),
        }
        for entry in pwd.getpwall()
    ]
    return sorted(rows, key=lambda row: (row["system"], row["uid"]))


def past_logins(caller: Caller) -> list[dict[str, str]]:
    whole_names = ("-w",) * (sys.platform == "linux")
    said = programs.output(caller, "last", *whole_names, "-n", str(10 * LOGINS))
    rows = []
    for login in _LOGIN.finditer(said):
        if login["user"] not in ("reboot", "shutdown", "runlevel") and login["terminal"] != "begins":
            lasted = re.search(r"\((.+)\)", login["end"])
            row = {"user": login["user"], "terminal": login["terminal"], "from": login["origin"], "when": login["when"]}
            rows.append(row | {"lasted": lasted[1] if lasted else login["end"].strip()})
    return rows[:LOGINS]
