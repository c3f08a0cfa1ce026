"""What the shell's own punctuation and keywords mean."""

import re

TOKENS = {
    "|": "Send the output of the command before to the command after.",
    "|&": "Send the output and errors of the command before to the command after.",
    "&&": "Run what follows only if that succeeded.",
    "||": "Run what follows only if that failed.",
    ";": "Then run what follows, whatever happened.",
    "&": "Run that in the background.",
    "!": "Turn success into failure, and failure into success.",
    "(": "Start a subshell, whose variables and folder do not outlast it.",
    ")": "End the subshell.",
    "{": "Start a group of commands.",
    "}": "End the group.",
    "if": "Run a command, and choose by whether it succeeds.",
    "then": "If it succeeded, run what follows.",
    "elif": "Otherwise, try another condition.",
    "else": "Otherwise, run what follows.",
    "fi": "End the if.",
    "for": "Repeat for each value.",
    "select": "Offer a menu of values.",
    "in": "The values follow.",
    "while": "Repeat as long as a command succeeds.",
    "until": "Repeat until a command succeeds.",
    "do": "Start the commands to repeat.",
    "done": "End the loop.",
    "case": "Choose by the first pattern that matches.",
    ";;": "End this choice.",
    "esac": "End the case.",
}

CONSTRUCTS = {
    "test_command": "Test a condition, and succeed if it holds.",
    "comment": "A comment, which the shell ignores.",
    "variable_name": "The name of a variable.",
    "heredoc_body": "The lines given as input.",
    "binary_expression": "An arithmetic expression.",
    "postfix_expression": "An arithmetic expression.",
}

SUBSTITUTIONS = {
    "$(": "Run the command inside, and put its output here.",
    "`": "Run the command inside, and put its output here.",
    "<(": "Run the command inside, and pass its output as a file.",
    ">(": "Run the command inside, and pass its input as a file.",
}

_STREAMS = {"0": "input", "1": "output", "2": "errors", "&": "output and errors"}


def redirection(text: str) -> str:
    match = re.match(r"(\d+|&)?(<<<|<<-?|>>|>&|<&|>\||<>|>|<)\s*(.*)", text)
    if not match:
        return "A redirection."
    number, operator, target = match.groups()
    stream = _stream(number or ("0" if operator[0] == "<" else "1"))
    if operator.startswith("<<"):
        return "Give this text as input." if operator == "<<<" else f"Give the lines up to {target} as input."
    if operator[-1] == "&" and target == "-":
        return f"Close the {stream}."
    if operator[-1] == "&" and target.isdigit():
        return f"Send the {stream} to the same place as the {_stream(target)}."
    if operator[0] == "<":
        return f"Read the {stream} from {target}."
    stream = _STREAMS["&"] if operator == ">&" else stream
    if target == "/dev/null":
        return f"Throw the {stream} away."
    if operator == ">>":
        return f"Add the {stream} to the end of {target}."
    return f"Write the {stream} to {target}, replacing what it holds."


def expansion(text: str) -> str:
    """What the shell does to a word before the program sees it, if that is worth saying."""
    if variable := re.fullmatch(r'"?\$\{?(\w+)\}?"?', text):
        return f"The value of the variable {variable[1]}."
    if text.startswith("$(("):
        return "The result of this arithmetic."
    unquoted = re.sub(r"""\\.|'[^']*'|"[^"]*"|\$\{[^}]*\}|\$\(.*\)|`.*`|\$.""", "", text)
    if re.search(r"[*?]|\[.+\]", unquoted):
        return "The names of the files that match this pattern."
    return "One word for each choice in the braces." if re.search(r"\{.*(,|\.\.).*\}", unquoted) else ""


def _stream(number: str) -> str:
    return _STREAMS.get(number, f"stream {number}")
