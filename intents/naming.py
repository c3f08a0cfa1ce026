"""People leave out the noun once a thing has a name: "run nightly-clean now" is about the daemon of that name."""

import contextlib
import os
import re
from pathlib import Path

_NOUNS = {"daemons": "daemon", "recipes": "recipe"}
_A_NAME = re.compile(r"(?<![\w./-])(?:the |my )?(\w+(?:[-_]\w+)+)(?![\w/-]|\.\w)")
"""Only one that can be no word of English."""


def with_its_noun(text: str, config: Path) -> list[str]:
    forms = []
    for name in _A_NAME.finditer(text):
        for folder, noun in _NOUNS.items():
            with contextlib.suppress(OSError):
                if noun not in text and name[1].lower() in {Path(each).stem for each in os.listdir(config / folder)}:
                    forms.append(f"{text[: name.start()]}the {name[1]} {noun}{text[name.end() :]}")
    return forms
