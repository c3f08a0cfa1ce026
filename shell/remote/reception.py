"""Where a viewport gets its guests and stewards. The viewport names the principal; a client never does."""

import contextlib
import re
import secrets
import threading
from collections import OrderedDict
from pathlib import Path

from dwim.services.capability.context import PRINCIPAL_VARIABLE, VIEWPORTS, another
from dwim.services.capability.declaration import Capability
from dwim.services.failure import Failed
from dwim.shell.remote.guest import Guest
from dwim.shell.remote.pending import Pending
from dwim.shell.remote.steward import Steward
from dwim.shell.wiring import Runtime

MOST_SESSIONS = 1000
"""Past it, the one that was silent longest forgets its folder and what "those" meant."""
_SAVE_SECONDS = 0.5


class Reception:
    def __init__(self, runtime: Runtime, cwd: Path) -> None:
        self.runtime, self.cwd = runtime, cwd
        self.pending = Pending(runtime.gate.oversight.requests, self._take_up)
        self._guests: OrderedDict[tuple[str, str], Guest] = OrderedDict()
        self._stewards: dict[str, Steward] = {}
        self._session, self._lock = secrets.token_hex(6), threading.Lock()
        self._saving: threading.Timer | None = None
        self._stepped_down = runtime.env.get(PRINCIPAL_VARIABLE)

    def warm_up(self) -> None:
        """Finishes what a crash left half done, and loads English. Without the model, calls by name still work."""
        if self._stepped_down is None:
            self.runtime.recover(self.runtime.user(self.cwd))
        self.offered()
        with contextlib.suppress(Failed, OSError):
            self.runtime.kernel.english.load()

    def guest(self, principal: str, session: str = "", cwd: str | Path | None = None) -> Guest:
        """With no session, the one that lasts as long as this process. It raises Failed at a bad name or folder."""
        if session and not re.fullmatch(r"[\w.:@-]{1,64}", session, re.ASCII):
            raise Failed("bad_argument", "A session is named with at most 64 letters, digits and marks of _.:@-")
        folder = self._folder(cwd) if cwd else None
        key = self._principal(principal), session or self._session
        with self._lock:
            guest = self._guests.pop(key, None) or Guest(self.runtime, self.pending, self._save_soon, *key, self.cwd)
            self._guests[key], guest.cwd = guest, folder or guest.cwd
            if len(self._guests) > MOST_SESSIONS:
                self._guests.popitem(last=False)
        return guest

    def passer_by(self, principal: str, cwd: str | Path | None = None) -> Guest:
        """One with a new session, which is the first to be forgotten unless its client comes back to it."""
        guest = self.guest(principal, secrets.token_hex(6), cwd)
        with self._lock, contextlib.suppress(KeyError):
            self._guests.move_to_end((guest.principal, guest.session), last=False)
        return guest

    def guests(self, principal: str) -> list[Guest]:
        """The one that spoke last is first."""
        with self._lock:
            return [guest for guest in reversed(self._guests.values()) if guest.principal == self._principal(principal)]

    def offered(self) -> list[Capability]:
        """The capabilities that mean something to a program, with the tools of attached servers."""
        if self.runtime.staff.follow_servers():
            self.runtime.staff.servers.start_the_unknown()  # their tools join once they have said what those are
        return [capability for capability in self.runtime.registry if capability.is_for_programs]

    def nearest(self, job: str) -> list[Capability]:
        """Those on offer, the best for a job first."""
        from dwim.services.agent.relevance import ranked

        encoder = None
        with contextlib.suppress(Failed):
            encoder = self.runtime.memory.encoder()
        return [capability for _, capability in ranked(job, self.offered(), encoder, self.runtime.folders.cache)]

    def steward(self, principal: str) -> Steward:
        """Only for a client that has shown itself to be the user, or someone whom the user has listed."""
        if self._stepped_down is not None:
            raise Failed("denied", "This dwim was started by an agent, so it cannot answer for the user.", "denied")
        principal = self._principal(principal)
        return self._stewards.setdefault(principal, Steward(self.runtime, principal, self.cwd))

    def close(self) -> None:
        self.pending.close()
        self.runtime.staff.close()
        self._save()

    def _take_up(self, principal: str, number: int) -> None:
        entry = self.runtime.gate.oversight.approvals.entry(number)
        if entry and entry.principal == principal and principal.startswith(VIEWPORTS):
            self.guest(principal, entry.session).take_up(entry)

    def _principal(self, name: str) -> str:
        assert name.startswith(VIEWPORTS), name
        return another(name if self._stepped_down is None else self._stepped_down or "agent")

    def _folder(self, cwd: str | Path) -> Path:
        folder = self.runtime.surroundings(self.cwd).path(str(cwd))
        with contextlib.suppress(OSError, ValueError):
            if folder.is_dir():
                return folder
        raise Failed("not_found", f"There is no folder {str(cwd)[:200]} on this machine.")

    def _save_soon(self) -> None:
        """No reply waits for memory to be written."""
        with self._lock:
            if self._saving is None:
                self._saving = threading.Timer(_SAVE_SECONDS, self._save)
                self._saving.start()

    def _save(self) -> None:
        self._saving = None
        with contextlib.suppress(Failed, OSError):  # it stays in hand for the next time
            self.runtime.memory.save()
