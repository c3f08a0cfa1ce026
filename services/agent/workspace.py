"""Where an agent reads, edits and runs: a sandbox that is made at its first change, or with none, the real files."""

import re
import secrets
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dwim.services.capability.context import Caller, Context
from dwim.services.capability.outcome import Outcome
from dwim.services.config.folders import in_home
from dwim.services.effects import transfer
from dwim.services.failure import Failed
from dwim.services.sandbox.backend import backends
from dwim.services.sandbox.box import Box, Boxes
from dwim.services.sandbox.changes import by_products, changes_of
from dwim.services.sandbox.keeping import checked_grants
from dwim.services.scrutiny.survey import survey

if TYPE_CHECKING:
    from dwim.services.gate.deputy import Deputy


class Workspace:
    def __init__(self, context: Context, purpose: str, ignored: Sequence[str], given: str = "") -> None:
        """A sandbox that is `given` is the caller's, who gets no plan and clears it away."""
        self.sandbox, self._is_given, self._purpose = given, bool(given), purpose
        self.has_walls = any(not backend.obstacle(context) for backend in backends(context.settings.sandbox))
        self._ignored = by_products(context, ignored)

    def call_for(self, deputy: "Deputy", tool: str, given: Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
        """The capability that does what one of the agent's own tools asks, with its arguments."""
        caller = deputy.caller
        if tool == "run":
            if "\0" in given["command"] or not given["command"].strip():
                raise Failed("bad_argument", "Give it a command, as text.")
            findings = survey(given["command"], caller.cwd, caller.env)
            named = (host for host, _ in findings.hosts if re.fullmatch(r"[\w.-]+(?::\d+)?", host, re.ASCII))
            call = {"command": given["command"], "hosts": checked_grants([*given.get("hosts", ()), *named])}
            # What only reads is also shown the machine's processes and ports, which a lasting sandbox hides.
            is_inside = self.sandbox or (not findings.only_reads and self._open(deputy))
            return ("sandbox_run", call | {"name": self.sandbox}) if is_inside else ("run_command", call)
        file = in_home(given["path"], caller.env, caller.cwd)
        if tool == "read":
            return "read_file", {"file": file, "line": given.get("line", 1), "sandbox": self.sandbox}
        call = {"file": file, "old": given.get("old", ""), "new": given["new"]}
        return ("sandbox_edit", call | {"name": self.sandbox}) if self._open(deputy) else ("edit_file", call)

    def adopt(self, box: Box) -> None:
        box.purpose, box.ignored, self.sandbox = self._purpose, self._ignored, box.name
        box.save()

    def hand_in(self, deputy: "Deputy") -> Outcome:
        """All that it has changed, as one plan. The sandbox goes with that."""
        if self._is_given or not self.sandbox:
            return Outcome()
        outcome = deputy.call("sandbox_apply", {"name": self.sandbox})
        if outcome.failure and outcome.failure.code == "nothing_matched":
            transfer.erase(Boxes(deputy.caller).get(self.sandbox).folder)
            self.sandbox = ""
            return Outcome()
        return outcome

    def leave(self, context: Context, worker: Caller) -> str:
        """After a task that did not end well. What it had changed is kept, and this says where."""
        boxes = [box for box in Boxes(worker).all() if box.name == self.sandbox and not self._is_given]
        for box in boxes:
            if (changes := changes_of(context, box)).effects or changes.conflicts:
                return f'Its changes are not applied. "diff sandbox {box.name}" shows them'
            transfer.erase(box.folder)
        return ""

    def _open(self, deputy: "Deputy") -> bool:
        if self.has_walls and not self.sandbox:
            made = deputy.glance("sandbox_create", name=(name := new_name(deputy.caller)))
            self.has_walls = made.ok and not made.plan  # if not, each change goes to the policy by itself
            if self.has_walls:
                self.adopt(Boxes(deputy.caller).get(name))
        return self.has_walls


def new_name(worker: Caller) -> str:
    return re.sub(r"[^\w.-]", "-", worker.principal.rpartition(":")[2]) + f"-{secrets.token_hex(2)}"
