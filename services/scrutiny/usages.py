"""`programs.txt`: the programs that only read, and the words with which they do more."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from dwim.services.scrutiny.findings import ANY, is_known, shown


@dataclass
class Usage:
    sees: str = "content"
    """What it makes of its operands: `content`, `tree`, `name`, `text` (no files at all) or `host`."""
    never: list[str] = field(default_factory=list)
    only: list[str] = field(default_factory=list)
    needs: list[str] = field(default_factory=list)
    valued: list[str] = field(default_factory=list)
    deep: list[str] = field(default_factory=list)
    pattern: list[str] = field(default_factory=list)
    verbs: list[str] = field(default_factory=list)
    operands: str = ""
    most: str = ""
    style: str = ""


@dataclass
class Parsed:
    options: list[tuple[str, str | None]] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)
    leading: list[str] = field(default_factory=list)
    """Options before the first operand that may have taken it as their value."""
    has_unknown: bool = False
    """Whether a word that is not known yet could be an option."""

    def has(self, names: Sequence[str]) -> str:
        """The first of them. A long one counts however it is shortened, as getopt has it."""
        given = (name for name, _ in self.options)
        return next((g for g in given for n in names if g == n or (g.startswith("--") and n.startswith(g))), "")

    def values(self, *names: str) -> list[str]:
        return [value or "" for name, value in self.options if Parsed([(name, None)]).has(names)]


@cache
def _table() -> dict[str, str]:
    entries = re.sub(r"\n +", " ", Path(__file__).with_name("programs.txt").read_text()).splitlines()
    pairs = (re.split(r"(?<=\S):", entry, maxsplit=1) for entry in entries if entry and not entry.startswith("#"))
    return {name.replace("git+", "git "): rest for names, rest in pairs for name in names.split()}


@cache
def usage_of(program: str) -> Usage | None:
    if (entry := _table().get(re.sub(r"(?<=^pip)[\d.]+$", "", program))) is None:
        return None
    usage = Usage()
    for key, _, value in (word.partition("=") for word in shlex.split(entry)):
        is_list = isinstance(getattr(usage, key), list)
        setattr(usage, key, (value.split(",") if key == "verbs" else value.split()) if is_list else value)
    return usage


def parse(words: Sequence[str], usage: Usage, stop_at_operand: bool = False) -> Parsed:
    parsed, rest, ended = Parsed(), iter(words), False
    for word in rest:
        if ended or not word.startswith("-") or word == "-":
            parsed.operands.append(word)
            parsed.has_unknown |= word.startswith(ANY) and not ended
            ended |= stop_at_operand
        elif word == "--":  # an option that is not listed may take it for its value
            ended = stop_at_operand or not (usage.never and parsed.options and parsed.options[-1][1] is None)
        elif word.startswith("--") or usage.style == "long":
            name, has_value, value = word.partition("=")
            parsed.has_unknown |= not is_known(name)
            takes = name in usage.valued and not has_value
            parsed.options.append((name, next(rest, "") if takes else value if has_value else None))
            parsed.leading += [name] * (not (parsed.operands or takes or has_value))
        else:
            for at, letter in enumerate(word[1:], 2):
                parsed.has_unknown |= not is_known(letter)
                if f"-{letter}" in usage.valued:
                    parsed.options.append((f"-{letter}", word[at:] or next(rest, "")))
                    break
                parsed.options.append((f"-{letter}", None))
                parsed.leading += [f"-{letter}"] * (not parsed.operands and at == len(word))
    return parsed


_SWITCHES = """--user --system --no-pager --failed --all --full --no-legend --json --quiet --global --version --help
--disable-pip-version-check -a -g -l -q -4 -6 -br -brief -c -d -s -j -o -p -h""".split()
"""Known to take no value before a verb, unless a program lists them as `valued`."""
_OMINOUS = re.compile(
    r"--(?!no-)(?:[\w-]*-)?(?:program|prog|command|cmd|exec|pager|editor|plugin|helper|hook|write|save|delete|remove)"
    r"|--(?:out|output|log|dump)-?(?:file|dir)|--in-?place"
)
"""Options that write or run something in whichever program has them, for those that the table does not know."""


def change_by(program: str, usage: Usage, parsed: Parsed) -> str:
    """Why these words make it do more than read, if they do."""
    is_guarded = usage.never or usage.only or usage.verbs or usage.most or usage.operands
    if parsed.has_unknown and is_guarded and usage.style != "lenient":
        return f"a word that is known only when it runs could make {program} write"
    ominous = (name for name, _ in parsed.options if _OMINOUS.fullmatch(name) and program not in ("echo", "printf"))
    if option := parsed.has(usage.never) or next(ominous, ""):
        return f"{program} {option} writes, or runs something"
    if usage.only and (option := next((name for name, _ in parsed.options if name not in usage.only), "")):
        return f"{program} {shown(option)} is not known to only read"
    if usage.needs and not any(name in usage.needs for name, _ in parsed.options):
        return f"{program} changes things"
    if usage.most and len(parsed.operands) > int(usage.most):
        return f"{program} changes something when it is given {shown(parsed.operands[int(usage.most)])}"
    if usage.operands and (odd := [word for word in parsed.operands if not re.fullmatch(usage.operands, word)]):
        return f"{program} {shown(odd[0])} is not known to only read"
    if usage.verbs:
        said = " ".join(word.replace(" ", "_") for word in parsed.operands)
        is_plain = not parsed.operands or all(name in _SWITCHES for name in parsed.leading)
        if not (is_plain and any(re.match(f"(?:{verb})(?: |$)" if verb else "$", said) for verb in usage.verbs)):
            return f"{' '.join([program, *map(shown, parsed.operands[:2])])} is not known to only read"
    return ""
