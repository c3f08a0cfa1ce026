"""Whether a sed or an awk script does more than print."""

import re

_PLAIN = r"(?:(?!(?P=D))[^\\\n]|\\.)*"
_BRACKETED = r"(?:\[\^?\]?(?:\[:\w+:\]|[^\]\n])*\]|(?!(?P=D))[^\\\n\[]|\\.)*"


def _sed_command(regex: str) -> re.Pattern[str]:
    def delimited(name: str, *bodies: str) -> str:
        return rf"(?P<{name}>[^\\\n])" + "".join(f"(?>{body})(?P=D)" for body in bodies).replace("P=D", f"P={name}")

    def address(name: str) -> str:
        return rf"(?:\d+(?:~\d+)?|[+~]\d+|\$|(?:(?=/)|\\){delimited(name, regex)}[IM]*)"

    substitution = "s" + delimited("s", regex, _PLAIN) + r"[\dgpiImM \t]*"
    return re.compile(
        rf"[\s;]*(?:{address('a')}(?:\s*,\s*{address('b')})?)?[\s!]*"
        rf"(?:\{{|(?:{substitution}|y{delimited('y', _PLAIN, _PLAIN)}|[}}=dDgGhHnNpPxzF]|[lqQ] *\d*"
        r"|[:btT] *\w*)[ \t]*(?=[;\n}#]|$)|#[^\n]*|[aic](?:[^\\\n]|\\.)*|$)",
        re.DOTALL,
    )


_SED_COMMANDS = _sed_command(_BRACKETED), _sed_command(_PLAIN)


def sed_only_prints(script: str) -> bool:
    """Versions of sed differ on a delimiter inside brackets, so where the other reading fails it must meet no write."""
    careful, simple = (_unread(command, script) for command in _SED_COMMANDS)
    return not careful and not re.search(r"[wWe]\s|[/|,#:]\w*[we]\b", simple)


def _unread(command: re.Pattern[str], script: str) -> str:
    at = 0
    while at < len(script) and (match := command.match(script, at)) and match.end() > at:
        at = match.end()
    return script[at:]


_AWK_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|#[^\n]*|\\\n|\w+|\+\+|--|\|\||>=|\n|\S')
_AWK_REGEX = re.compile(r"/(?:\[\^?\]?(?:\[:\w+:\]|[^\]\n\"])*\]|[^/\\\n\[]|\\.)*/")
_BEFORE_A_REGEX = frozenset([*"(,{};~!&=<>?:+-*%^\n", "||", ">=", "", "print", "printf", "return", "in", "else", "do"])


def awk_only_prints(script: str) -> bool:
    if re.search(r"\bsystem\b|\bARGV\b|/inet", script):
        return False
    at, previous, depth, printing, reading = 0, "", 0, None, False
    while token := _AWK_TOKEN.search(script, at):
        text, at = token[0], token.end()
        if text == "/" and previous in _BEFORE_A_REGEX:
            if not (regex := _AWK_REGEX.match(script, token.start())):
                return False
            text, at = "0", regex.end()
        depth += (text == "(") - (text == ")")
        redirects = text in (">", ">=") and printing is not None and depth <= printing
        if text in ("|", "@", '"', "'") or redirects or (reading and text == "<") or depth < 0:
            return False
        if text in ("print", "printf"):
            printing = depth
        elif text in (";", "}") or (text == "\n" and previous not in (",", "&", "||", "?", ":") and not depth):
            printing, reading = None, False
        reading |= text == "getline"
        if not (text.startswith("#") or text == "\\\n" or (text == "\n" and printing is not None)):
            previous = text
    return True
