"""Units, and lines that ask for one in another."""

import re
from datetime import datetime
from functools import cache
from typing import NamedTuple

from dwim.intents.reckoning.numerals import NUMERAL, value_of
from dwim.services.failure import Failed


class Unit(NamedTuple):
    measures: str
    size: float
    """In the first unit of its kind."""
    names: str
    zero: float = 0


_METRE, _LITRE, _SQUARE = "met(?:er|re)", "lit(?:er|re)", r"(?:square|sq\.?) ?"
_HOURLY, _SECONDLY = r"(?:s? (?:per|an) |/|p)(?:hour|hr?)", r"s? (?:per|a) second"
# Data is counted in powers of 1024, as everywhere in dwim; rates, as networks do, in powers of 1000.
_KINDS: dict[str, dict[str, tuple[float, str]]] = {
    "speed": {
        "m/s": (1, f"m/s|{_METRE}{_SECONDLY}"), "km/h": (1 / 3.6, f"(?:km|kilo{_METRE}){_HOURLY}|kph|kmh"),
        "mph": (0.44704, f"mph|mile{_HOURLY}"), "kn": (1852 / 3600, "knot|kn"),
        "ft/s": (0.3048, f"ft/s|feet{_SECONDLY}"),
    },
    "rate": {
        "Mbps": (1e6, f"mbps|mbit/s|megabit{_SECONDLY}"), "Gbps": (1e9, f"gbps|gbit/s|gigabit{_SECONDLY}"),
        "kbps": (1e3, "kbps|kbit/s"), "MB/s": (8e6, f"mb/s|(?:megabyte|mb){_SECONDLY}"), "KB/s": (8e3, "kb/s"),
    },
    "area": {
        "m²": (1, f"m2|m²|{_SQUARE}(?:{_METRE}|m)"), "km²": (1e6, f"km2|km²|{_SQUARE}(?:kilo{_METRE}|km)"),
        "ft²": (0.09290304, f"ft2|{_SQUARE}(?:feet|foot|ft)"), "mi²": (2589988.110336, f"{_SQUARE}(?:mile|mi)"),
        "in²": (0.00064516, f"{_SQUARE}(?:inch(?:es)?|in)"), "cm²": (1e-4, f"cm2|{_SQUARE}(?:centi{_METRE}|cm)"),
        "yd²": (0.83612736, f"{_SQUARE}(?:yard|yd)"), "acres": (4046.8564224, "acre"), "ha": (1e4, "hectare|ha"),
    },
    "volume": {
        "l": (1, f"{_LITRE}|l"), "ml": (1e-3, f"milli{_LITRE}|ml|cc"), "cl": (1e-2, f"centi{_LITRE}|cl"),
        "m³": (1e3, f"cubic {_METRE}|m3"), "ft³": (28.316846592, "cubic f(?:ee|oo)t"),
        "gal": (3.785411784, "(?:us )?gallon|gal"), "qt": (0.946352946, "quart|qt"), "pt": (0.473176473, "pint|pt"),
        "cups": (0.2365882365, "cup"), "fl oz": (0.0295735295625, r"fluid ounce|fl\.? ?oz"),
        "tbsp": (0.01478676478125, "table ?spoon|tbsp"), "tsp": (0.00492892159375, "tea ?spoon|tsp"),
    },
    "data": {
        "B": (1, "byte|b"), "bits": (1 / 8, "bit"), "KB": (2**10, "ki(?:lo|bi)byte|ki?b"),
        "MB": (2**20, "me(?:ga|bi)byte|mi?b|meg"), "GB": (2**30, "gi(?:ga|bi)byte|gi?b|gig"),
        "TB": (2**40, "te(?:ra|bi)byte|ti?b"), "PB": (2**50, "pe(?:ta|bi)byte|pi?b"),
        "Mbit": (2**17, "megabit|mbit"), "Gbit": (2**27, "gigabit|gbit"),
    },
    "length": {
        "m": (1, f"{_METRE}|m"), "km": (1e3, f"kilo{_METRE}|km"), "cm": (1e-2, f"centi{_METRE}|cm"),
        "mm": (1e-3, f"milli{_METRE}|mm"), "nmi": (1852, "nautical mile|nmi"), "mi": (1609.344, "mile|mi"),
        "yd": (0.9144, "yard|yd"), "ft": (0.3048, "feet|foot|ft"),
        "in": (0.0254, r"inch(?:es)?|(?<=\d)in|(?<=\d )in(?= (?:to|in)\b)|(?<=to )in$"),
    },
    "mass": {
        "kg": (1, "kilo(?:gram(?:me)?)?|kg"), "g": (1e-3, "gram(?:me)?|g"), "mg": (1e-6, "milligram|mg"),
        "t": (1e3, "tonne|(?:metric )?ton"), "lb": (0.45359237, "pound|lb"), "oz": (0.028349523125, "ounce|oz"),
        "st": (6.35029318, "stone"),
    },
    "time": {
        "s": (1, "second|sec|s"), "ms": (1e-3, "millisecond|ms|milli"), "µs": (1e-6, "microsecond|µs"),
        "ns": (1e-9, "nanosecond|ns"), "min": (60, "minute|min"), "h": (3600, "hour|hr|h"), "days": (86400, "day"),
        "weeks": (604800, "week|wk"), "fortnights": (1209600, "fortnight"), "months": (2628000, "month"),
        "years": (31536000, "year|yr"),
    },
}  # fmt: skip
UNITS = {symbol: Unit(kind, *unit) for kind, units in _KINDS.items() for symbol, unit in units.items()} | {
    "°C": Unit("temperature", 1, "celsius|centigrade|celcius|c", 273.15),
    "°F": Unit("temperature", 5 / 9, "fah?renheit|f", 459.67),
    "K": Unit("temperature", 1, "kelvin|k"),
}
_AMOUNT = (
    rf"(?P<sign>-|minus |negative )?(?:(?P<top>\d+)/(?P<bottom>[1-9]\d*)|(?P<number>{NUMERAL})"
    rf"|(?P<half>half)(?: an?)?|\ban?\b)"
)


class Conversion(NamedTuple):
    amount: float
    unit: str
    to: str

    def __str__(self) -> str:
        return f"{self.amount:,.12g} {self.unit} to {self.to}"


@cache
def _measure() -> re.Pattern[str]:
    names = "|".join(f"(?P<u{index}>{unit.names})" for index, unit in enumerate(UNITS.values()))
    return re.compile(rf"(?<![\w./'])(?:{_AMOUNT}[ -]?)?(?:° ?|deg(?:rees?)? )?(?:{names})s?(?![\w'/])")


def find_conversion(line: str, now: datetime) -> tuple[Conversion, int, int] | None:
    """Two units of one kind. The one with a number is the source; with neither, the second in "how many"."""
    said = [
        (match, next(symbol for index, symbol in enumerate(UNITS) if match[f"u{index}"]))
        for match in _measure().finditer(line)
    ]
    if len(said) < 2 or len({UNITS[symbol].measures for _, symbol in said}) > 1:
        return None
    counted = [each for each in said if each[0]["number"] or each[0]["top"] or each[0]["half"]]
    asked = re.search(r"\bhow many\b| (?:in|per) an? ", line)
    sources = counted or [said[-1] if asked and not re.match(r"an? ", said[0][0][0]) else said[0]]
    targets = [each for each in said if each not in sources]
    if len(targets) != 1:
        return None
    unit = sources[-1][1]  # "5 feet 11 inches" is so many inches
    amount = sum(_amount(match) * UNITS[symbol].size / UNITS[unit].size for match, symbol in sources)
    return Conversion(amount, unit, targets[0][1]), said[0][0].start(), said[-1][0].end()


def _amount(match: re.Match[str]) -> float:
    size = (
        int(match["top"]) / int(match["bottom"])
        if match["top"]
        else value_of(match["number"])
        if match["number"]
        else 0.5
        if match["half"]
        else 1
    )
    return -size if match["sign"] else size


def converted(conversion: Conversion) -> float:
    source, target = UNITS.get(conversion.unit), UNITS.get(conversion.to)
    if not (source and target and source.measures == target.measures):
        raise Failed("bad_argument", f"{conversion.unit} cannot be had in {conversion.to}. Name two units of one kind.")
    return round((conversion.amount + source.zero) * source.size / target.size - target.zero, 12)
