"""The one place where the parts are put together.

Each part is imported and made when it is first used, so that a command can run before English has loaded.
"""

import contextlib
import os
import re
import secrets
import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from dwim.intents.dialogue import Dialogue
from dwim.intents.kernel import Kernel
from dwim.intents.surroundings import Surroundings
from dwim.services.agent.staff import Staff
from dwim.services.capability.context import PRINCIPAL_VARIABLE, USER, Caller, another
from dwim.services.config.folders import Folders, home_of
from dwim.services.config.settings import Settings, load_settings
from dwim.services.failure import Failed, Failure, failure_from

if TYPE_CHECKING:
    from dwim.intents.conversation import Conversation
    from dwim.services.capability.registry import Registry
    from dwim.services.effects.undo_store import UndoStore
    from dwim.services.events.history import History
    from dwim.services.events.log import EventLog
    from dwim.services.events.visits import Visits
    from dwim.services.gate import Gate
    from dwim.services.memory.keeping import Memory
    from dwim.services.memory.profile import Profile
    from dwim.services.models.download import ModelFiles
    from dwim.services.policy.source import PolicyFile
    from dwim.services.protection.protector import Protector

SESSION_VARIABLE = "DWIM_SESSION"


def current_directory() -> Path:
    """As the user's shell spells it, through links; and still, if it has been deleted."""
    logical = os.environ.get("PWD", "")
    try:
        real = os.getcwd()
    except FileNotFoundError:
        return Path(logical if os.path.isabs(logical) else "/nonexistent")
    return Path(logical if os.path.isabs(logical) and os.path.realpath(logical) == real else real)


def _unix_session() -> str:
    """So that the calls of one script, or from one terminal, share their leave and their limits."""
    import hashlib

    import psutil

    number, began = os.getsid(0), 0.0
    # The leader may have ended, or be outside this container. Counted from boot, a start ignores the clock being set.
    for pid in (1, number):
        with contextlib.suppress(psutil.Error):
            began = psutil.Process(pid).create_time() - psutil.boot_time()
    return hashlib.sha256(f"{number} {began:.2f}".encode()).hexdigest()[:12]


class Runtime:
    def __init__(self, env: Mapping[str, str]) -> None:
        self.env = dict(env)
        self.folders = Folders.of(env)
        self.settings = Settings()
        self.settings_problem: Failure | None = None
        try:
            self.settings = load_settings(self.folders.config)
        except (Failed, OSError) as error:
            self.settings_problem = failure_from(error)
        self.on_download: Callable[[float], None] = lambda share: None
        self.kernel = Kernel(lambda: self.registry, self.find_model, self.folders, self.settings.commands_only)
        self.staff = Staff(
            self.env, lambda: self.registry, lambda: self.gate.oversight, self.kernel.call_for, self._sweep
        )
        self.kernel.agents = self.staff.able
        self._fetching = threading.Lock()

    @cached_property
    def registry(self) -> "Registry":
        from dwim.services.capability.registry import Registry

        registry = Registry.installed(self.folders.config)
        self.staff.follow_servers(registry)
        return registry

    @cached_property
    def log(self) -> "EventLog":
        from dwim.services.events.log import EventLog

        return EventLog(self.folders.state, lambda: self.policy.current().policy.audit)

    @cached_property
    def policy(self) -> "PolicyFile":
        from dwim.services.policy.source import PolicyFile

        return PolicyFile(self.folders, home_of(self.env))

    @cached_property
    def history(self) -> "History":
        from dwim.services.events.history import History

        return History(self.folders.state)

    @cached_property
    def gate(self) -> "Gate":
        from dwim.services.gate import Gate

        return Gate(
            self.registry, self.undo_store, self.settings, self.folders, self.policy, self.log, self.memory, self.staff
        )

    @cached_property
    def memory(self) -> "Memory":
        from dwim.services.memory.keeping import Memory
        from dwim.services.memory.library import Library

        library = Library(self.folders.memory, home_of(self.env))
        return Memory(library, lambda: self.kernel.english.load().encoder, self.settings.memory)

    @cached_property
    def profile(self) -> "Profile":
        """The session sets it anew as the user works."""
        from dwim.services.memory.profile import Profile, profile_of

        with contextlib.suppress(Failed, OSError):  # a line must be routed even so
            return profile_of(self.memory.library)
        return Profile()

    @cached_property
    def undo_store(self) -> "UndoStore":
        from dwim.services.effects.journal import Journal
        from dwim.services.effects.undo_store import UndoStore

        return UndoStore(Journal(self.folders.state), self.settings)

    @cached_property
    def protector(self) -> "Protector":
        from dwim.services.protection.protector import Protector

        return Protector(self.undo_store, self.settings, self.log)

    def recover(self, caller: Caller) -> list[str]:
        """Call at every start. Returns what the user should be told."""
        reports = self.gate.recover(caller)
        if any((self.folders.state / "running").glob("*")):
            reports += self.protector.recover(caller)
        return reports + self.sweep_sandboxes(caller)

    def sweep_sandboxes(self, caller: Caller) -> list[str]:
        """Takes away those whose branch is over, and such worktrees of tasks."""
        from dwim.services.sandbox.box import has_ties

        reports = []
        if any(self.folders.worktrees.glob("*/*")):
            from dwim.services.tasks.remains import orphaned

            reports += self.gate.keep_house(orphaned, caller)
        if has_ties(caller):
            from dwim.services.sandbox.ties import outlived

            reports += self.gate.keep_house(outlived, caller)
        return reports

    def _sweep(self) -> list[str]:
        return self.sweep_sandboxes(replace(self.user(home_of(self.env)), principal=USER))

    @cached_property
    def conversation(self) -> "Conversation":
        return self.new_conversation()

    def new_conversation(self) -> "Conversation":
        from dwim.intents.conversation import Conversation

        return Conversation(
            self.gate, self.log, self.registry, self.memory, self.staff, lambda: self.kernel.english.corrections
        )

    @cached_property
    def visits(self) -> "Visits":
        from dwim.services.events.visits import Visits

        return Visits(self.folders.state)

    @property
    def dialogue(self) -> Dialogue:
        return self.conversation.dialogue if "conversation" in vars(self) else Dialogue()

    def end_dialogue(self, question_only: bool = False) -> None:
        """After a command, "those" could as well mean what that printed."""
        if "conversation" in vars(self):
            self.conversation.dialogue = replace(self.dialogue, question=None) if question_only else Dialogue()

    def surroundings(self, cwd: Path) -> Surroundings:
        return Surroundings(
            cwd,
            self.env,
            dialogue=self.dialogue,
            visited=lambda: self.visits.folders(),
            usual=lambda: self.profile.intents,
        )

    def user(self, cwd: Path, session: str | None = None) -> Caller:
        """The person at this terminal. A `dwim` command typed inside the shell belongs to that session."""
        session = session or self.env.get(SESSION_VARIABLE)
        stepped_down = self.env.get(PRINCIPAL_VARIABLE)
        return Caller(
            principal=USER if stepped_down is None else another(stepped_down or "agent"),
            session=session or (stepped_down is not None and _unix_session()) or secrets.token_hex(6),
            cwd=cwd,
            env=self.env,
            conversing=bool(session),
        )

    def find_model(self) -> "ModelFiles":
        """The one that `dwim train` made, if it was made from the one that is configured."""
        from dwim.services.models import download

        return download.in_folder(self.tuned_folder) or self.base_model()

    @property
    def encoder_folder(self) -> Path:
        named = self.settings.encoder or ""
        return home_of(self.env) / named[2:] if named.startswith("~/") else self.folders.config / named

    @property
    def tuned_folder(self) -> Path:
        return self.folders.data / "tuned" / re.sub(r"[^\w.-]+", "-", self.settings.encoder or "default")

    def base_model(self) -> "ModelFiles":
        from dwim.services.models import download

        if named := self.settings.encoder:
            folder = self.encoder_folder
            is_hub_name = not folder.exists() and re.fullmatch(r"\w[\w.-]*/[\w.-]+", named)
            if not is_hub_name and (download.in_folder(folder) or not (folder / "modules.json").exists()):
                return download.configured(folder)
            from dwim.services.models.export import exported

            with self._fetching:
                return exported(named if is_hub_name else str(folder), self.folders.cache, self.folders.hub)
        with self._fetching:
            return download.cached(self.folders.hub) or download.download(self.folders.hub, self.on_download)
