"""Prints an agent's steps and paragraphs as they are finished, where nothing can be drawn again."""

import shutil
import sys
import threading
from dataclasses import replace
from typing import TYPE_CHECKING

from dwim.services.capability.context import Progress
from dwim.services.capability.results import Said, Step
from dwim.shell.printing import print_lines

if TYPE_CHECKING:
    from dwim.widgets.text import Line


class Narrator:
    """Into a pipe go the answer's own words and nothing else; the rest goes to stderr."""

    def __init__(self) -> None:
        self._printed: list[Line] = []
        self._latest: object = None
        self._finished: Said | None = None
        self._piped = 0
        self._lock = threading.Lock()

    def follow(self, progress: Progress | None) -> None:
        if not (progress and (said := progress.said)):
            return
        if said.text and progress.text == "Writing":
            finished = said.text.rpartition("\n\n")[0] * sys.stdout.isatty()
            said = replace(said, parts=(*said.parts[:-1], *[finished] * bool(finished)))
        self._print(said)

    def finish(self, said: Said) -> None:
        from dwim.services.capability.view import printable
        from dwim.widgets.said import footer_lines

        if said == self._finished:  # it comes again with its plan's answer
            return
        self._finished, is_piped = said, not sys.stdout.isatty()
        if said.text and is_piped and not said.paused:
            self._print(replace(said, parts=said.parts[:-1]))
            print("\n".join(printable(line.expandtabs(4)) for line in said.text.splitlines()), flush=True)
        else:
            self._print(said)
        if not said.paused:
            print_lines(footer_lines(said, shutil.get_terminal_size().columns), is_piped)

    def _print(self, said: Said) -> None:
        from dwim.widgets.said import part_lines

        with self._lock:
            if said.facts and not sys.stdout.isatty():
                self._pipe(said)
            elif said.parts != self._latest:
                self._latest, lines = said.parts, part_lines(said, shutil.get_terminal_size().columns, folded=False)
                pairs = enumerate(zip(lines, self._printed, strict=False))
                same = next((place for place, (new, old) in pairs if new != old), min(len(lines), len(self._printed)))
                if lines[same:]:
                    print_lines(lines[same:], not sys.stdout.isatty())
                    self._printed = lines

    def _pipe(self, said: Said) -> None:
        """What a recipe's steps print is its answer."""
        from dwim.services.capability.view import printable
        from dwim.widgets.said import step_lines

        for step in (part for part in said.parts[self._piped :] if isinstance(part, Step)):
            print_lines(step_lines(step, shutil.get_terminal_size().columns), to_stderr=True)
            for line in step.output.split("\n") if step.output else ():
                print("\t".join(map(printable, line.split("\t"))))
            sys.stdout.flush()
        self._piped = max(self._piped, len(said.parts))
