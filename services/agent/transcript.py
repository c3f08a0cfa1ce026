"""What a run has said and done so far, as the user sees it."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from dwim.services.capability.context import Progress
from dwim.services.capability.results import Said, Step
from dwim.services.models.errand import Tab

_COMMANDS = re.compile(r"^ *```(?:sh|bash|zsh|fish|shell|console)?[ \t]*\n(.*?)^ *```", re.DOTALL | re.MULTILINE)
_LONGEST_OFFER, _LONGEST_TITLE = 5, 300


@dataclass
class Transcript:
    tab: Tab
    parts: list[str | Step] = field(default_factory=list)
    models: dict[str, None] = field(default_factory=dict)
    notes: dict[str, None] = field(default_factory=dict)
    report: Callable[[Progress], None] = lambda progress: None
    before_call: Callable[[str], None] = lambda title: None
    after_call: Callable[[str, str], None] = lambda title, result: None
    _seconds: float = 0
    _since: float | None = None

    def start(self, report: Callable[[Progress], None]) -> None:
        self.report, self._since = report, time.monotonic()

    def pause(self) -> None:
        """The user's time to answer is not the agent's."""
        self._seconds, self._since = self._elapsed(), None

    def show(self, doing: str, writing: str = "") -> None:
        self.report(Progress(doing, said=self.said(writing)))

    def relay(self, doing: str) -> Callable[[Progress], None]:
        """For a call's own reports, such as the latest lines of a command."""
        return lambda progress: self.report(Progress(doing, progress.partial, self.said()))

    def add_step(self, title: str, trouble: str = "") -> None:
        self.parts.append(Step(" ".join(title.split())[:_LONGEST_TITLE], trouble))

    def said(self, writing: str = "", paused: str = "") -> Said:
        parts, note = (*self.parts, *[writing] * bool(writing)), " · ".join(self.notes)
        model, tab = ", ".join(self.models), self.tab
        return Said(parts, model, round(self._elapsed(), 2), tab.spent, tab.is_estimate, note=note, paused=paused)

    def _elapsed(self) -> float:
        return self._seconds + (0 if self._since is None else time.monotonic() - self._since)


def command_in(text: str) -> str:
    """The one short command that an answer proposes, if it has just one."""
    blocks = _COMMANDS.findall(text) if text.count("```") == 2 else []
    lines = [line.strip() for block in blocks for line in block.splitlines() if line.strip()]
    lines = [line[2:] for line in lines if line.startswith("$ ")] or lines
    return "\n".join(lines) if len(lines) <= _LONGEST_OFFER and all(map(str.isprintable, lines)) else ""
