"""Programs whose job is to run another."""

import re
from dataclasses import dataclass, field

from dwim.services.scrutiny.findings import ANY, NAME, Words, is_known
from dwim.services.scrutiny.usages import Usage, change_by, parse


def _usage(only: str = "", valued: str = "") -> Usage:
    return Usage(only=["--", *only.split(), *valued.split()], valued=valued.split())


_WRAPPERS = {
    **{name: _usage() for name in ("builtin", "exec", "busybox", "nohup", "setsid", "coproc")},
    "command": _usage("-p -v -V"),
    "env": _usage("-i -0 --ignore-environment --null", "-u --unset"),
    "nice": _usage(" ".join(f"-{digit}" for digit in range(10)), "-n --adjustment"),
    "ionice": _usage("-t", "-c -n"),
    "stdbuf": _usage("", "-i -o -e"),
    "time": _usage("-p -v --verbose", "-f --format"),
    "timeout": _usage("-v --foreground --preserve-status", "-s -k --signal --kill-after"),
    "watch": _usage("-d -t -c -g -e -b --differences --no-title --color", "-n --interval"),
    "xargs": _usage("-0 -r -t -x --null --no-run-if-empty --verbose", "-I -n -L -P -d -s -E -a --max-args --max-procs"),
    **{name: _usage("", "-u -g -C -D -p") for name in ("sudo", "doas", "pkexec", "run0")},
    **{name: _usage("-c -e -u -x --norc --noprofile", "-o") for name in ("sh", "bash", "dash")},
}
_THEMSELVES = {
    "nohup": "nohup writes nohup.out",
    "coproc": "coproc leaves a program running",
    **{name: f"{name} runs it as another user" for name in ("sudo", "doas", "pkexec", "run0")},
}


@dataclass
class Wrapped:
    words: Words = ()
    line: str = ""
    """In place of words: what a shell is given."""
    variables: list[str] = field(default_factory=list)
    """As NAME=value."""
    reads: list[str] = field(default_factory=list)
    change: str = ""


def unwrapped(program: str, words: Words, fed_by: Words) -> Wrapped | None:
    """None if it is no wrapper. `fed_by` is the command whose output is its input."""
    if program == "eval":
        line = " ".join(words)
        return Wrapped(line=line * is_known(line), change="eval runs text that it has put together")
    if (usage := _WRAPPERS.get(program)) is None:
        return None
    parsed = parse(words, usage, stop_at_operand=True)
    change, inner = _THEMSELVES.get(program) or change_by(program, usage, parsed), tuple(parsed.operands)
    if program == "command" and parsed.has(["-v", "-V"]):
        return Wrapped(change=change)
    if program in ("env", "sudo"):
        count = next((at for at, word in enumerate(inner) if not re.match(r"\w+=", word)), len(inner))
        return Wrapped(inner[count:], variables=list(inner[:count]), change=change)
    if program == "timeout":
        return Wrapped(inner[1:], change=change)
    if program == "xargs":
        marker = "".join(parsed.values("-I")[-1:])
        is_paths = fed_by[:1] == ("find",) and not any(word.startswith(("-printf", "-exec", "-ls")) for word in fed_by)
        fed = NAME if is_paths and "-print0" in fed_by and parsed.has(["-0", "--null"]) else ANY
        inner = inner or ("echo",)
        inner = tuple(word.replace(marker, fed) for word in inner) if marker else (*inner, fed, fed)
        change = change or "xargs fills in a word that is known only when it runs" * (not is_known(marker))
        return Wrapped(inner, reads=parsed.values("-a"), change=change)
    if program in ("sh", "bash", "dash", "watch"):
        line = " ".join(inner) if program == "watch" else "".join(inner[:1]) * bool(parsed.has(["-c"]))
        if not line or not is_known(line):
            return Wrapped(change=f"{program} runs a script that dwim cannot see", reads=list(inner[:1]))
        return Wrapped(line=line, change=change)
    return Wrapped(
        inner, change=change or "exec with no program changes the shell's own files" * (program == "exec" and not inner)
    )
