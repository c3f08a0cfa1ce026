"""What a dwim keeps between calls for its agents. Each part is made when it is first wanted."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dwim.services.capability import fence
from dwim.services.capability.context import Caller
from dwim.services.config.folders import Folders

if TYPE_CHECKING:
    from dwim.services.agent.profile import Profile
    from dwim.services.agent.run import Run
    from dwim.services.capability.registry import Registry
    from dwim.services.events.notices import Notice, Notices
    from dwim.services.gate.oversight import Oversight
    from dwim.services.mcp.hub import Hub
    from dwim.services.models.router import Router


class Staff:
    def __init__(
        self,
        env: Mapping[str, str],
        registry: "Callable[[], Registry]",
        oversight: "Callable[[], Oversight]",
        read_line: Callable[[str, Caller], tuple[str, Mapping[str, Any]]],
        sweep: Callable[[], list[str]],
    ) -> None:
        self.folders = Folders.of(env)
        self.read_line = read_line
        """English, a slash command or a command, as a capability's name and its arguments. It raises Failed."""
        self.sweep = sweep
        """Does dwim's own chores, and says which."""
        self.runs: dict[str, Run] = {}
        """Those at work, and those that wait for an answer."""
        self.spent = 0.0
        """By this process, in dollars."""
        self.env, self._registry, self._oversight = env, registry, oversight

    @cached_property
    def router(self) -> "Router":
        from dwim.services.models.router import Router

        return Router(self.folders, self.env, self._oversight())

    @cached_property
    def servers(self) -> "Hub":
        from dwim.services.mcp.hub import Hub

        return Hub(self.folders, self.env)

    @cached_property
    def notices(self) -> "Notices":
        from dwim.services.events.notices import Notices

        return Notices(self.folders.state)

    def notify(self, caller: Caller, text: str, about: str = "") -> "Notice":
        """Another principal's own environment has no way to the desktop."""
        return self.notices.post(replace(caller, env=self.env), text, about)

    def follow_servers(self, registry: "Registry | None" = None) -> bool:
        """Makes the registry's MCP tools those of mcp.json as it is now. False, at the cost of a stat, with none."""
        if has_any := "servers" in vars(self) or (self.folders.config / "mcp.json").exists():
            self.servers.follow(registry or self._registry())
        return has_any

    def profiles(self) -> "dict[str, Profile]":
        from dwim.services.agent.profile import load_profiles

        with fence.around(None):
            return load_profiles(self.folders.config)[0]

    def able(self) -> "dict[str, Profile]":
        """Those that have what it takes to work."""
        from dwim.services.models.roster import FILE, load_roster

        if not ((self.folders.config / FILE).exists() or (self.folders.config / "agents").exists()):
            return {}
        with fence.around(None):
            has_models = bool(load_roster(self.folders.config).models)
        return {name: profile for name, profile in self.profiles().items() if has_models or profile.is_outside}

    def close(self) -> None:
        for run in list(self.runs.values()):
            run.stop()
        if "servers" in vars(self):
            self.servers.close()
