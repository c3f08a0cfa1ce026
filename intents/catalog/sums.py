"""Sums, units and number bases."""

from typing import Annotated, Literal

from dwim import Context, Text, capability
from dwim.intents.reckoning import measures, sums
from dwim.services.capability.slots import choice, written
from dwim.services.system import units

Base = Annotated[
    Literal["decimal", "hex", "binary", "octal"],
    choice(
        hex="hex(?:adecimal)?|base[- ]16",
        binary="binary|base[- ]2",
        octal="octal|base[- ]8",
        decimal="decimal|base[- ]10",
    ),
]


@capability(
    "what is 15% of 80",
    never=r"\bsum of (?:the numbers )?(?:from )?\d+ (?:to|through) \d+|(?<=\d )as a percent(?:age)?$",
)
def calculate(context: Context, expression: Annotated[str, written(sums.find_sum, "Which sum?")]) -> Text:
    """Work out a sum.

    Use it for arithmetic: plus, minus, times, divided by, percent, powers and square roots.
    """
    value = sums.evaluate(expression)
    return Text(units.number(value), value)


@capability("5 miles in km", never=r"\d ?(?:ft|foot|feet) \d+ (?:in|to) (?!in |to )")
def convert(
    context: Context,
    conversion: Annotated[measures.Conversion, written(measures.find_conversion, "How much of what, into what?")],
) -> Text:
    """Convert between units of data, length, mass, time, temperature, volume, area or speed.

    Use it for how many MB are in some GB, miles in km, pounds in kg, or Fahrenheit in Celsius.
    """
    value, kind = measures.converted(conversion), measures.UNITS[conversion.to].measures
    notes = {
        "data": "in powers of 1024",
        "volume": "US measures",
        "time": "a year is 365 days" * bool({"months", "years"} & {*conversion[1:]}),
    }
    shown = units.number(value) if value.is_integer() or abs(value) > 1e6 else f"{value:,.6g}"
    return Text(f"{shown} {conversion.to}", value, notes.get(kind, ""))


@capability("255 in hex", never=r"\d%")
def number_base(
    context: Context, number: Annotated[int, written(sums.find_integer, "Which number?")], to: Base = "decimal"
) -> Text:
    """Write a number in decimal, hex, binary or octal."""
    forms = {"decimal": str(number), "hex": hex(number), "binary": bin(number), "octal": oct(number)}
    return Text(forms[to], note=" · ".join(form for base, form in forms.items() if base != to))
