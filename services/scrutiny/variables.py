"""What a line's variables and substitutions may hold, and which ones it may set."""

import re
from collections.abc import Mapping, Sequence

from dwim.services.scrutiny.findings import ANY, NAME

_FOR_DISPLAY = re.compile(r"LC_[A-Z]+|LANG|LANGUAGE|TZ|NO_COLOR|CLICOLOR|FORCE_COLOR|TERM|COLUMNS|LINES|TIME_STYLE")
_PAGERS = re.compile(r"(?:GIT_|MAN|SYSTEMD_)?PAGER")
_BASHS_OWN = re.compile(
    r"PATH|IFS|CDPATH|ENV|HOME|PWD|OLDPWD|PS\d|S?RANDOM|SECONDS|LINENO|OPT(?:IND|ARG)|REPLY|POSIXLY_CORRECT|_"
    r"|(?:BASH|HIST|GLOB|EXEC|FUNC|LD_|GIT_|MAIL|SHELL)\w*"
)
_NUMBERS = re.compile(r"[?$#]|S?RANDOM|E?UID|PPID|SECONDS|LINENO|EPOCHSECONDS")
_COUNTS = re.compile(
    r"date(?: -u)?(?: -d (?:'[\w :+-]*'|\"[\w :+-]*\"|\w+))? ['\"]?\+%s['\"]?|nproc|id -[ug]|[^;&#]*\| *wc -[lcw]"
    r"|wc -[lcw] *< *[\w./\"$-]+"
)
_NAMES = re.compile(
    r"pwd|whoami|hostname|tty|uname -\w|id -\w+|(?:which|command -v|pidof(?: -s)?) \w[\w.+-]*"
    r"|pgrep(?: -[fnoxu]+)*(?: ['\"]?\w[\w.-]*['\"]?)+(?: \| head -(?:n ?)?1)?"
    r"|date(?: -u)?(?: -d (?:'[\w :+-]*'|\"[\w :+-]*\"|\w+))? ['\"]?\+%[YFdmH][\w%:/.-]*['\"]?"
    r"|git (?:branch --show-current|(?:merge-base|describe|rev-parse|rev-list)"
    r"(?: (?:--(?:tags|always|short|abbrev-ref|abbrev=0|show-toplevel|git-dir|max-parents=0)|[\w@][\w/.~^@{}-]*))*)"
)


class Variables:
    """A value is known only if the environment has it and the line never sets it: any command may be skipped."""

    def __init__(self, env: Mapping[str, str], bindings: Mapping[str, int]) -> None:
        self.taken: set[str] = set()
        self._env, self._bindings = env, bindings
        self._values: dict[str, Sequence[str]] = {}

    def set(self, name: str, values: Sequence[str]) -> None:
        if self._bindings[name] == 1 and name not in self._env:
            self._values[name] = values

    def value(self, name: str, quoted: bool) -> str:
        if name not in self._bindings:
            self.taken.add(name)
            if name == "@":
                return ANY + ANY
            if _NUMBERS.fullmatch(name) or name in ("PWD", "OLDPWD"):
                return NAME
            return ANY if name in ("_", "IFS") or name.startswith("BASH") else self._env.get(name, ANY)
        unsafe = rf"^[-{ANY}]|^$" if quoted else rf"^-|^$|[\s*?\[{ANY}]"
        return ANY if any(re.search(unsafe, value) for value in self._values.get(name, [ANY])) else NAME

    def is_number(self, name: str) -> bool:
        """Arithmetic reads a variable's text as more arithmetic, which can run a command."""
        if name not in self._bindings:
            return bool(_NUMBERS.fullmatch(name)) or self._env.get(name, "0").isdigit()
        return all(value.isdigit() for value in self._values.get(name, [ANY]))

    def may_set(self, name: str, value: str, exported: bool) -> bool:
        if _FOR_DISPLAY.fullmatch(name):
            return ".." not in value and not value.startswith("/")
        if _PAGERS.fullmatch(name):
            return value in ("", "cat")
        return not (exported or name in self._env or _BASHS_OWN.fullmatch(name))


def is_count(command: str) -> bool:
    """Whether it prints a number and nothing else."""
    return bool(_COUNTS.fullmatch(command.strip()))


def output_of(command: str) -> str:
    return NAME if is_count(command) or _NAMES.fullmatch(command.strip()) else ANY
