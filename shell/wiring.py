"""The one place where the parts are put together."""

import os
import secrets
import threading
from collections.abc import Callable, Mapping
from pathlib import Path

from dwim.intents.conversation import Conversation
from dwim.intents.kernel import Kernel
from dwim.services.capability.context import USER, Caller
from dwim.services.capability.registry import Registry
from dwim.services.config.folders import Folders, home_of
from dwim.services.config.settings import Settings, load_settings
from dwim.services.events.history import History
from dwim.services.events.log import EventLog
from dwim.services.failure import Failed, Failure, failure_from
from dwim.services.gate import Gate
from dwim.services.models import download

SESSION_VARIABLE = "DWIM_SESSION"


def current_directory() -> Path:
    """As the user's shell spells it, through links; and still, if it has been deleted."""
    logical = os.environ.get("PWD", "")
    try:
        real = os.getcwd()
    except FileNotFoundError:
        return Path(logical if os.path.isabs(logical) else "/nonexistent")
    return Path(logical if os.path.isabs(logical) and os.path.realpath(logical) == real else real)


class Runtime:
    """Cheap to make: nothing here opens a database or loads a model until it is used."""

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
        self._fetching = threading.Lock()
        self.registry = Registry.installed()
        self.log = EventLog(self.folders.state)
        self.history = History(self.folders.state)
        self.gate = Gate(self.registry, self.folders.state, self.log)
        self.kernel = Kernel(self.registry, self.find_model, self.folders.cache, self.settings.commands_only)
        self.conversation = Conversation(self.gate, self.log)

    def user(self, cwd: Path, session: str | None = None) -> Caller:
        """The person at this terminal. A `dwim` command typed inside the shell belongs to that session."""
        session = session or self.env.get(SESSION_VARIABLE)
        return Caller(
            principal=USER, session=session or secrets.token_hex(6), cwd=cwd, env=self.env, conversing=bool(session)
        )

    def find_model(self) -> download.ModelFiles:
        if named := self.settings.encoder:
            folder = home_of(self.env) / named[2:] if named.startswith("~/") else self.folders.config / named
            return download.configured(folder)
        with self._fetching:
            return download.cached(self.folders.hub) or download.download(self.folders.hub, self.on_download)
