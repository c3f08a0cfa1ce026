"""Takes in what happens. The latest stay in this process too, so a full disk or a locked file loses none of them."""

import contextlib
import re
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from dwim.services.capability.context import Caller, Glimpse
from dwim.services.capability.outcome import Outcome
from dwim.services.events.redact import MASK, redact
from dwim.services.failure import Failed
from dwim.services.memory import fixes
from dwim.services.memory.book import Book
from dwim.services.memory.entry import LONGEST_TEXT, OUTPUT_READ, TYPED, Entry, Kind, Scope, storable
from dwim.services.memory.erasing import BELL
from dwim.services.memory.library import Library
from dwim.services.system.checkout import checkout_of

if TYPE_CHECKING:
    from dwim.services.models.encoder import Encoder

HOT, WARM = 20, 500
_OUTPUT_KEPT, _MOST_UNSAVED, _PATIENCE_SECONDS = 1200, 1000, 1
_PRINTS_SECRETS = re.compile(
    r"(?i)\b(?:(?:go)?pass|op|bw|vault|sops|age|gpg2?|printenv|env|pwgen|keyring|security|openssl rand|history|dwim)\b"
    r"|secret|token|passw|credential|_key\b|[ ./-]keys?\b|\.pem\b|\bid_|\.netrc|\.pgpass"
)
_LIKE_A_KEY = re.compile(r"(?<![\w+=-])(?=[\w+=-]*[a-z])(?=[\w+=-]*[A-Z])(?=[\w+=-]*\d)[\w+=-]{24,}")
_NOT_KEPT = re.compile(r"^(?:exit|logout|clear)$|\bdwim (?:memory|do\b.*\b(?:remember|forget|recall|note))\b")


class Memory:
    def __init__(self, library: Library, encoder: "Callable[[], Encoder]", is_on: bool = True) -> None:
        self.library, self.encoder, self._is_on = library, encoder, is_on
        self._rung = 0
        self._hot: deque[Entry] = deque(maxlen=HOT)
        self._unsaved: deque[Entry] = deque(maxlen=_MOST_UNSAVED)
        self._saving = threading.Lock()

    @property
    def hot(self) -> list[Entry]:
        """This session's latest, the earliest first. They are read anew once any dwim has forgotten something."""
        with contextlib.suppress(FileNotFoundError):
            rung = (self.library.folder / BELL).stat().st_mtime_ns
            if rung != self._rung and self._hot:
                kept = self.library.latest(HOT, Scope(self._hot[0].time, kinds=TYPED, session=self._hot[0].session))
                self._hot = deque([*reversed(kept), *self._unsaved], HOT)
            self._rung = rung
        return list(self._hot)

    def command(self, caller: Caller, line: str, status: int | None, seconds: float | None, output: str) -> Entry:
        """As it would be kept. `output` is its end."""
        entry = self.entry(caller, "command", line)
        shown = glimpse_of(caller, line, status, output).output
        error = fixes.error_in(shown, entry.text, status)
        return replace(
            entry, status=status, seconds=seconds and round(seconds, 3), output=_end_of(shown.rstrip()), error=error
        )

    def request(self, caller: Caller, line: str, outcome: Outcome) -> Outcome:
        """Keeps it, and gives a failure the record of its like."""
        failure, intent = outcome.failure, outcome.intent or ""
        if failure and failure.code in ("cancelled", "needs_answer"):
            return outcome
        said = failure.message if failure else outcome.plan.title if outcome.plan else outcome.understood
        error = f"{intent}: {failure.code}" if failure else ""
        entry = replace(self.entry(caller, "request", line), status=int(bool(failure)), error=error, intent=intent)
        self.keep(caller, replace(entry, output=_end_of(redact(storable(said[:OUTPUT_READ]), caller.env))))
        with contextlib.suppress(Failed, OSError):
            if failure:
                return replace(outcome, failure=replace(failure, record=fixes.record_of(self.library, error, intent)))
        return outcome

    def entry(self, caller: Caller, kind: Kind, text: str) -> Entry:
        checkout = checkout_of(caller.cwd, caller.home)
        return Entry(
            kind,
            redact(storable(text.strip()[: 2 * LONGEST_TEXT]), caller.env)[:LONGEST_TEXT],
            round(caller.now.timestamp(), 3),
            caller.session if caller.conversing else "",
            caller.principal,
            storable(str(caller.cwd)),
            storable(checkout.branch) if checkout else "",
        )

    def keep(self, caller: Caller, entry: Entry) -> None:
        """It is written by the next `save`."""
        if self._is_on and entry.text and not (caller.private or _NOT_KEPT.search(entry.text)):
            self._hot.append(entry)
            self._unsaved.append(entry)

    def save(self) -> None:
        """Raises if some could not be written. They wait for the next call."""
        with self._saving:
            troubles: dict[str, Exception] = {}
            for entry in list(self._unsaved):
                if (name := self.library.name_for(Path(entry.folder))) in troubles:
                    continue
                try:
                    self.library.use(name, lambda book: _write(book, entry), _PATIENCE_SECONDS)  # noqa: B023
                    self._unsaved.remove(entry)
                except Exception as error:
                    troubles[name] = error
            for trouble in troubles.values():
                raise trouble

    def drop(self, is_forgotten: Callable[[str], bool]) -> None:
        """Of what is not yet written."""
        with self._saving:
            for entry in [entry for entry in self._unsaved if is_forgotten(entry.text) or is_forgotten(entry.output)]:
                self._unsaved.remove(entry)


def glimpse_of(caller: Caller, line: str, status: int | None, output: str) -> Glimpse:
    """What may be kept of a command, or shown to a model. `output` is its end."""
    typed = storable(line.strip())
    command = redact(typed[: 2 * LONGEST_TEXT], caller.env)[:LONGEST_TEXT]
    is_delicate = command != typed or (not status and _PRINTS_SECRETS.search(line))
    whole_lines = output.partition("\n")[2] if len(output.encode(errors="replace")) >= OUTPUT_READ - 500 else output
    return Glimpse(
        command, status, "" if is_delicate else _LIKE_A_KEY.sub(MASK, redact(storable(whole_lines), caller.env))
    )


def _write(book: Book, entry: Entry) -> None:
    book.add([entry, *filter(None, [fixes.lesson_from(book, entry)])])


def _end_of(text: str) -> str:
    return text if len(text) <= _OUTPUT_KEPT else "…" + text[-_OUTPUT_KEPT:]
