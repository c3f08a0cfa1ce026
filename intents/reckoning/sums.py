"""Arithmetic, from "15% of 80" to an expression, and from an expression to its value."""

import ast
import math
import operator
import re
from collections.abc import Callable
from datetime import datetime
from typing import Any

from dwim.intents.reckoning.numerals import NUMERAL, value_of
from dwim.services.failure import Failed

MOST_DIGITS = 4000
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sqrt": math.sqrt, "cbrt": math.cbrt, "log": math.log10, "log10": math.log10, "log2": math.log2, "ln": math.log,
    "exp": math.exp, "sin": math.sin, "cos": math.cos, "tan": math.tan, "abs": abs, "round": round,
    "floor": math.floor, "ceil": math.ceil, "factorial": lambda n: math.factorial(n) if n < 1400 else math.exp(n),
}  # fmt: skip
_CONSTANTS = {"pi": math.pi, "e": math.e}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: operator.pow, ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}  # fmt: skip
_N = r"-?\d[\d.]*(?:e[-+]?\d+)?"
_PERCENT = r" ?(?:%|per ?cent|pct)"
_LIST = rf"{_N}(?: (?:, and|,|and|plus|with|to) {_N}| {_N})+"
_PARTS = {
    "half": "1/2",
    "third": "1/3",
    "quarter": "1/4",
    "fifth": "1/5",
    "tenth": "1/10",
    "double": "2",
    "twice": "2",
    "triple": "3",
}
# Each is rewritten in turn, so the more particular come first.
_IDIOMS = (
    (rf"(?:what )?percent(?:age)? (?:change|increase|decrease|difference|growth|drop) (?:is it )?(?:from"
     rf"|between) ({_N}) (?:to|and) ({_N})", r"(\2-\1)/\1*100"),
    (rf"({_N}) (?:is|as) (?:what|an?) (?:percent(?:age)?|%) of ({_N})", r"\1/\2*100"),
    (rf"(?:percent(?:age)?|%) of ({_N}) is ({_N})", r"\2/\1*100"),
    (rf"(?:(?:percent(?:age)?|%) is )({_N}) (?:out of|of) ({_N})|({_N}) (?:out of|of|over) ({_N}) (?:as an?"
     rf"|in|is what) percent(?:age)?", r"\1\3/\2\4*100"),
    (rf"(?:increase|raise) ({_N}) by ({_N}){_PERCENT}|({_N}) (?:plus"
     rf"|\+) ({_N}){_PERCENT}(?! of)", r"\1\3*(1+\2\4/100)"),
    (rf"(?:decrease|reduce|lower|discount) ({_N}) by ({_N}){_PERCENT}|({_N}) (?:minus|less"
     rf"|-) ({_N}){_PERCENT}(?! of)", r"\1\3*(1-\2\4/100)"),
    (rf"add ({_N}){_PERCENT}(?: \w+)? to ({_N})", r"\2*(1+\1/100)"),
    (rf"(?:(?:take|knock) )?({_N}){_PERCENT} off(?: of)? ({_N})", r"\2*(1-\1/100)"),
    (rf"({_N}){_PERCENT} (?:of|(?:(?:tip|tax|vat) )?(?:on|for)) ", r"\1/100*"),
    (rf"(?:subtract|take(?: away)?) ({_N})(?: away)? from ({_N})", r"\2-\1"),
    (rf"difference (?:between|of) ({_N}) and ({_N})", r"abs(\1-\2)"),
    (rf"(?:remainder|modulo) (?:of|when|from) ({_N}) (?:is )?(?:divided by|/|over|and) ({_N})", r"\1 % \2"),
    (rf"(?:divide|split|share) ({_N}) (?:by|between|among|into|with) ({_N})", r"\1/\2"),
    (rf"(?:split ({_N})|({_N}) split) ({_N}) ways", r"\1\2/\3"),
    (rf"times does ({_N}) (?:go|fit) in(?:to)? ({_N})", r"\2/\1"),
    (rf"(?:multiply|product of) ({_N}) (?:by|and|with) ({_N})", r"\1*\2"),
    (rf"log(?:arithm)? (?:base )?({_N}) of ({_N})", r"ln(\2)/ln(\1)"),
    (rf"(?:the )?cube root (?:of )?({_N})", r"cbrt(\1)"),
    (rf"(?:the )?(?:(?:square )?root|sqrt|√) ?(?:of |from )?({_N})", r"sqrt(\1)"),
    (rf"(?:the )?natural log(?:arithm)? (?:of )?({_N})", r"ln(\1)"),
    (rf"\b({'|'.join(_FUNCTIONS)}) (?:of )?({_N})", r"\1(\2)"),
    (rf"({_N})(?: factorial|!)", r"factorial(\1)"),
    (rf"(?:the )?square (?:of )?({_N})", r"\1**2"),
    (rf"(?:raise )?({_N}) (?:raised )?to the (?:power (?:of )?)?({_N})(?:st|nd|rd|th)?(?: power)?", r"\1**\2"),
    (r" ?\^ ?| (?:to the )?power(?: of)? ", "**"), (" squared", "**2"), (" cubed", "**3"),
    (r" (?:plus|added to) ", " + "),
    (r" (?:minus|less|take away) |−", " - "), (r" (?:times|multiplied (?:by|with)|multiply(?: by)?) "
        r"|(?<=[\d)]) ?[x×] ?(?=[\d(])", " * "),
    (r" (?:divided (?:by|on|with|for|between)|div(?:ide)?(?: by)?|over) | ?÷ ?", " / "), (r" mod(?:ulo)? ", " % "),
    (r"(?:negative|minus) (?=\d)", "-"),
)  # fmt: skip
_TERM = rf"(?:[\d.]+(?:e[-+]?\d+)?|(?:{'|'.join(_FUNCTIONS)})(?=\()|\bpi\b|[-+*/%()])"
_FIRST_WORD = re.compile(r"\d|\b(?:pi|half|double|twice|triple)\b")


def find_sum(line: str, now: datetime) -> tuple[str, int, int] | None:
    """It takes the line from its first number to its last. Any number that the expression lacks means no reading."""
    text = re.sub(NUMERAL, lambda numeral: str(value_of(numeral[0])), re.sub(r"[$€£]|(?<=\d)=", "", line))
    text = re.sub(rf"(?:(?:an?|1) )?\b({'|'.join(_PARTS)})(?: of)? (?=\d)", lambda part: f"{_PARTS[part[1]]}*", text)
    text = re.sub(
        rf"(?:(average|mean) of|sum(?: of| up)?|total(?: of| up)?|add(?: up| together)?) ({_LIST})(?![\d%]| per)",
        _added,
        text,
    )
    for idiom, replacement in _IDIOMS:
        text = re.sub(idiom, replacement, text)
    runs = [run[0].strip() for run in re.finditer(rf"{_TERM}(?: ?{_TERM})*", text) if re.search(r"\d|pi", run[0])]
    marks = [*re.finditer(NUMERAL, line), *_FIRST_WORD.finditer(line)]
    if len(runs) != 1 or re.fullmatch(_N, runs[0]):
        return None
    try:
        ast.parse(runs[0], mode="eval")
    except SyntaxError:
        return None
    return runs[0], min(mark.start() for mark in marks), max(mark.end() for mark in marks)


def _added(match: re.Match[str]) -> str:
    numbers = re.findall(_N, match[2])
    return f"({' + '.join(numbers)})" + f"/{len(numbers)}" * bool(match[1])


def evaluate(expression: str) -> int | float:
    try:
        value = _value(ast.parse(expression, mode="eval").body)
        if isinstance(value, complex) or (isinstance(value, float) and not math.isfinite(value)):
            raise ValueError
        return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value
    except ZeroDivisionError:
        raise Failed("bad_argument", "That divides by zero, so it has no value.") from None
    except OverflowError:
        raise Failed("too_large", f"The answer has over {MOST_DIGITS:,} digits, or is past 1e308. Use bc.") from None
    except (ValueError, TypeError, SyntaxError, RecursionError):
        raise Failed("bad_argument", f"{expression} has no value among the real numbers. Check it.") from None


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(int() | float() as number):
            return number
        case ast.Name(name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
            return _OPERATORS[type(sign)](_value(operand))
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            first, second = _value(left), _value(right)
            if isinstance(sign, ast.Pow) and abs(first) > 1 and second * math.log10(abs(first)) > MOST_DIGITS:
                raise OverflowError
            value = _OPERATORS[type(sign)](first, second)
            if isinstance(value, int) and value.bit_length() > MOST_DIGITS * 3.3:
                raise OverflowError
            return value
        case ast.Call(ast.Name(name), [argument], []) if name in _FUNCTIONS:
            return _FUNCTIONS[name](_value(argument))
    raise ValueError


_BASES = {"x": 16, "b": 2, "o": 8, "hex": 16, "hexadecimal": 16, "binary": 2, "octal": 8}


def find_integer(line: str, now: datetime) -> tuple[int, int, int] | None:
    """0xff, "hex ff", "1010 from binary", or plain decimal."""
    base = "hex|hexadecimal|binary|octal"
    has_two = len({word[:3] for word in re.findall(rf"\b(?:{base}|decimal|base 10)\b", line)}) > 1
    patterns = [r"\b0(?P<base>[xbo])(?P<digits>[0-9a-f]+)\b", rf"\b(?P<digits>[0-9a-f]+) from (?P<base>{base})\b"]
    patterns += [
        rf"(?<!to )(?<!in )(?<!as )\b(?P<base>{base}) (?:(?:number|value) )?(?P<digits>[0-9a-f]+)\b",
        rf"\b(?P<digits>[0-9a-f]+) (?:in )?(?P<base>{base})\b(?= (?:to|in|as|into|is)\b)",
    ] * has_two
    patterns += [
        r"(?<!base )\b(?P<digits>\d[\d,]*)\b(?P<base>)",
        r"\b(?P<digits>(?=[a-f]*\d|ff)[0-9a-f]{2,})\b(?P<base>)",
    ]
    for match in (match for pattern in patterns for match in re.finditer(pattern, line)):
        digits = match["digits"].replace(",", "")
        try:
            return int(digits, _BASES.get(match["base"], 10 if digits.isdigit() else 16)), *match.span()
        except ValueError:
            continue
    return None
