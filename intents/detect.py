"""Shell or English? Decided from the line's shape, what the shell can run and which files exist. No model.

This part loads with the shell, and lets the clearest commands through. `weighing` judges the rest.
"""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from dwim.intents.surroundings import Surroundings

if TYPE_CHECKING:
    from dwim.intents.spelling import Speller

PROSE_TAKERS = frozenset("echo printf say cowsay figlet logger wall notify-send banner".split())
EVERYDAY = frozenset("cd ls rm rmdir cat mv cp chmod ln tar".split())
"""Their bare arguments are files, and a missing one is more often a slip than English."""
_NEVER_AN_ANSWER = EVERYDAY | {"git", "pwd", "clear", "exit", "sudo"}
_TO_MEMORY = re.compile(r"(?i)(?:please )?(?:remember|forget|recall|note(?= that|:| to self)|resume|fyi)\b[:,]?(?: |$)")
_GOING_PRIVATE = re.compile(r"go (?:private|incognito|off the record)\b")


def is_command(text: str, around: Surroundings, speller: "Callable[[], Speller]") -> bool:
    """`speller` knows the catalogue's words. It is slow to make, and a clear command never asks for it."""
    text = text.strip()
    head, _, rest = text.partition(" ")
    if text in around.worked or text in _NEVER_AN_ANSWER:
        return True
    if _TO_MEMORY.match(text) and not around.can_run(head):  # a note may well quote a command
        return False
    if _GOING_PRIVATE.match(text):  # also where Go is installed
        return False
    if (head in PROSE_TAKERS or (rest[:1] == "-" and rest.lstrip("-")[:1].isalpha())) and around.can_run(head):
        return True
    from dwim.intents.weighing import reads_as_a_command

    return reads_as_a_command(text, around, speller)


def is_surely_command(text: str, around: Surroundings) -> bool:
    """Even as the answer to a question."""
    head, _, rest = text.strip().partition(" ")
    runs = head in around.commands or ("/" not in head and around.can_run(head))
    if not runs or around.entry(around.cwd, head):
        return False
    return bool(re.search(r"(?:^| )-\w|[|;&<>]", rest)) or head in _NEVER_AN_ANSWER
