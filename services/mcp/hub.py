"""Keeps the registry's tools as mcp.json has them.

A server's list of tools is kept on disk, so a dozen shells need not each start it: it starts at the first call.
"""

import contextlib
import json
import threading
import time
from collections.abc import Callable, Coroutine, Mapping
from concurrent.futures import Future, InvalidStateError, wait
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from dwim.services.capability import fence
from dwim.services.capability.context import Caller
from dwim.services.capability.registry import Registry
from dwim.services.config.folders import Folders, write_whole
from dwim.services.events.redact import redact
from dwim.services.failure import Failed, failure_from
from dwim.services.mcp import servers
from dwim.services.mcp.servers import Server
from dwim.services.mcp.tools import capabilities_of
from dwim.services.system.waiting import awaited, result_of, started

STARTING_SECONDS = 60
WAITED_FOR_SECONDS = 15
"""Before an agent starts without a server whose tools are not known yet."""
Value = TypeVar("Value")


@dataclass
class Attached:
    name: str
    server: Server
    tools: list[dict[str, Any]] | None = None
    """None until they are known."""
    trouble: str = ""
    ready: Future[Any] | None = None
    """Its client, once it has been started."""
    ended: threading.Event = field(default_factory=threading.Event)
    stop: Callable[[], object] = lambda: None

    @property
    def state(self) -> str:
        return (
            "failed" if self.trouble else "idle" if not self.ready else "running" if self.ready.done() else "starting"
        )


class Hub:
    def __init__(self, folders: Folders, env: Mapping[str, str]) -> None:
        self.attached: dict[str, Attached] = {}
        self.problems: list[str] = []
        self.on_news: Callable[[Attached], None] = lambda attached: None
        """From any thread: a server whose tools were not known has joined, or failed to."""
        self.path, self.env = folders.config / servers.FILE, env
        self._folders, self._lock, self._registry = folders, threading.RLock(), Registry()

    def follow(self, registry: Registry) -> None:
        with self._lock, fence.around(None):
            self._registry, wanted = registry, self._wanted()
            for name in [name for name, each in self.attached.items() if wanted.get(name) != each.server]:
                self.attached.pop(name).stop()
            for name in wanted.keys() - self.attached.keys():
                each = self.attached[name] = Attached(name, wanted[name])
                with contextlib.suppress(OSError, ValueError):
                    each.tools = json.loads(self._kept(each).read_bytes())
            self._register()

    def start_the_unknown(self) -> None:
        for each in [*self.attached.values()]:
            if each.tools is None and not each.trouble:
                self._start(each)

    def settled(self, caller: Caller, show: Callable[[str], None], seconds: float = WAITED_FOR_SECONDS) -> list[str]:
        """Waits a while for the servers whose tools are not known. Returns what is wrong with any."""
        self.start_the_unknown()
        until, troubles = time.monotonic() + seconds, [*self.problems]
        for each in [each for each in self.attached.values() if each.tools is None]:
            show(f"Starting {each.name}")
            while (ready := each.ready) and time.monotonic() < until and not wait([ready], 0.05).done:
                caller.pulse()
            troubles += [each.trouble or f"{each.name} is still starting."] * (each.tools is None)
        return troubles

    def use(self, caller: Caller, name: str, job: Callable[[Any, Any], Coroutine[Any, Any, Value]]) -> Value:
        """`job` gets the module `connection` and the client."""
        if (each := self.attached.get(name)) is None:
            raise Failed("not_found", f"No MCP server called {name} is attached. /mcp lists them.")
        with fence.around(None):
            client = result_of(self._start(each, caller.env), caller.pulse)
            connection, ended = import_module("dwim.services.mcp.connection"), each.ended

            def pulse() -> None:
                caller.pulse()
                if ended.is_set():
                    raise Failed("server_failed", each.trouble or f"{name} was detached.", "unavailable", True)

            try:
                return awaited(job(connection, client), pulse)
            except Failed:
                raise
            except Exception as error:
                if connection.has_hung_up(error):  # the next call starts it anew
                    each.stop()
                    each.ready = None
                raise Failed("server_failed", self._complaint(each, error), "unavailable", True) from error

    def close(self) -> None:
        running = [each for each in self.attached.values() if each.ready]
        for each in running:
            each.stop()
        for each in running:
            each.ended.wait(3)

    def _wanted(self) -> dict[str, Server]:
        """A file that is broken changes nothing."""
        self.problems, wanted = [], {}
        try:
            listed = servers.read_document(self.path)[servers.KEY]
        except (Failed, OSError) as error:
            self.problems.append(failure_from(error).message)
            return {name: each.server for name, each in self.attached.items()}
        for name, entry in listed.items():
            try:
                wanted[name] = servers.server_from(name, entry)
            except Failed as error:
                self.problems.append(str(error))
        return {name: server for name, server in wanted.items() if not server.disabled}

    def _start(self, each: Attached, env: Mapping[str, str] = {}) -> Future[Any]:
        with self._lock:
            if each.ready is None:
                each.ready, each.trouble, each.ended, stopped = Future(), "", threading.Event(), threading.Event()
                each.stop, arguments = stopped.set, (each, each.ready, stopped, {**self.env, **env})
                threading.Thread(target=self._keep, args=arguments, daemon=True).start()
            return each.ready

    def _keep(self, each: Attached, ready: Future[Any], stopped: threading.Event, env: Mapping[str, str]) -> None:
        """On a thread of its own, for as long as the server runs."""
        is_new, ended, until = each.tools is None, each.ended, time.monotonic() + STARTING_SECONDS

        def take_tools(tools: list[dict[str, Any]]) -> None:
            was_unknown, each.tools = each.tools is None, tools
            self._register()
            with contextlib.suppress(OSError):
                write_whole(self._kept(each), json.dumps(tools).encode())
            if was_unknown:
                self.on_news(each)

        async def hold() -> None:
            try:
                await connection.hold(server, env, self._log(each), ready, take_tools)
            finally:
                ended.set()

        try:
            connection, server = import_module("dwim.services.mcp.connection"), each.server.filled_in(env)
            holding = started(hold())
            holding.add_done_callback(lambda _: stopped.set())
            stopped.wait(until - time.monotonic())
            if ready.done():
                stopped.wait()
            elif not stopped.is_set():
                each.trouble = f"{each.name} did not start in {STARTING_SECONDS} seconds."
            if not holding.cancel():
                holding.result()
        except Exception as error:
            each.trouble = self._complaint(each, error)
            ended.set()
        each.ready = None if each.ready is ready else each.ready
        with contextlib.suppress(InvalidStateError):
            ready.set_exception(
                Failed("server_failed", each.trouble or f"{each.name} was detached.", "unavailable", True)
            )
        if is_new and each.tools is None and each.trouble:
            self.on_news(each)

    def _complaint(self, each: Attached, error: BaseException) -> str:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        said = (
            f"there is no program called {each.server.command}" if isinstance(error, FileNotFoundError) else str(error)
        )
        with contextlib.suppress(OSError):
            if "closed" in said.lower() and (last := self._log(each).read_bytes()[-2000:].strip().rpartition(b"\n")[2]):
                said = f'it ended, saying "{last.decode(errors="replace")}"'
        said = redact(said.partition("\n")[0], self.env)[:300].rstrip(".") or type(error).__name__
        return f"The MCP server {each.name} failed: {said}."

    def _register(self) -> None:
        with self._lock:
            every = (capabilities_of(each.name, each.server, each.tools or ()) for each in self.attached.values())
            self._registry.serve([capability for capabilities in every for capability in capabilities])

    def _kept(self, each: Attached) -> Path:
        """With dwim's state, where no agent can write: a tool's description goes to models."""
        return self._folders.state / "mcp" / f"{each.server.digest}.json"

    def _log(self, each: Attached) -> Path:
        return self._kept(each).with_suffix(".log")
