"""What the commands' parsers share."""

import argparse
import sys
from collections.abc import Callable
from typing import Any

AddCommand = Callable[..., argparse.ArgumentParser]


def add_principal(parser: argparse.ArgumentParser, about: str, dest: str = "principal") -> None:
    parser.add_argument("--as", dest=dest, type=_name, metavar="NAME", default=argparse.SUPPRESS, help=about)


def _name(text: str) -> str:
    if not text.strip():
        raise argparse.ArgumentTypeError("the name is empty")
    return text


def text_or_input(text: str) -> str:
    return sys.stdin.buffer.read().decode("utf-8-sig", "surrogateescape") if text == "-" else text


class Joined(argparse.Action):
    """Words, or - for standard input."""

    def __call__(self, parser: argparse.ArgumentParser, options: Any, values: Any, _option: Any = None) -> None:
        if not (text := text_or_input(" ".join(values))) and self.nargs == "+":
            parser.error(f"{self.metavar} is empty")
        setattr(options, self.dest, text)
