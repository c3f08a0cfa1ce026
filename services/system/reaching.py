"""Names and addresses through the system's resolver, and whether a host answers."""

import contextlib
import errno
import ipaddress
import os
import re
import selectors
import socket
import time
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed
from dwim.services.system import programs
from dwim.services.system.waiting import patiently

USUAL_PORTS = (443, 80, 22)
CONNECT_SECONDS = 4.0
RESOLVE_SECONDS = 10.0
_SCHEMES = {"https": 443, "http": 80, "ssh": 22, "ftp": 21, "postgres": 5432, "mysql": 3306, "redis": 6379}

State = Literal["open", "refused", "ping", "unroutable", "silent"]


class Answer(NamedTuple):
    host: str
    state: State
    port: int | None
    ms: float
    tried: tuple[int, ...]

    @property
    def up(self) -> bool:
        return self.state in ("open", "refused", "ping")


def check_port(port: int) -> int:
    if not 0 < port < 65536:
        raise Failed("bad_argument", f"{port} is no port. Give one from 1 to 65535.")
    return port


def is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


def is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def split(address: str) -> tuple[str, int | None]:
    """The host and the port of a URL, of `user@host:port`, or of a bare name or address."""
    if is_address(address):
        return address, None
    with contextlib.suppress(ValueError):
        parts = urlsplit(address if "://" in address else f"//{address}")
        host = parts.hostname or ""
        if is_address(host) or (re.fullmatch(r"\w[\w.-]*", host) and host.encode("idna")):
            return host, _SCHEMES.get(parts.scheme) if parts.port is None else parts.port
    raise Failed("bad_argument", f"{address!r} is not a host's name, an address or a URL. Check its spelling.")


def resolve(caller: Caller, host: str) -> list[str]:
    try:
        found = patiently(caller, lambda: socket.getaddrinfo(host, None), RESOLVE_SECONDS, "The DNS server")
    except socket.gaierror as error:
        if error.errno == socket.EAI_AGAIN:
            message = f"No DNS server answered about {host}. Check the connection."
            raise Failed("dns_unavailable", message, "unavailable", retryable=True) from error
        raise Failed("not_found", f"The name {host} does not resolve. Check its spelling.") from error
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


def names_of(caller: Caller, address: str) -> list[str]:
    try:
        name, aliases, _ = patiently(caller, lambda: socket.gethostbyaddr(address), RESOLVE_SECONDS, "The DNS server")
    except (socket.herror, socket.gaierror):
        return []
    return list(dict.fromkeys([name, *aliases]))


def probe(caller: Caller, address: str, port: int | None) -> Answer:
    """Connects and hangs up, sending nothing. Without a port it tries the usual ones at once, and then ping."""
    host, own = split(address)
    port = own if port is None else port
    real, ssh_port = _ssh_alias(caller, host)
    ports = (check_port(port),) if port is not None else tuple(dict.fromkeys((*USUAL_PORTS, *ssh_port)))
    addresses = [real] if is_address(real) else resolve(caller, real)
    state, answered, seconds = _knock(caller, [(each, number) for number in ports for each in addresses[:8]])
    if state == "silent" and port is None and _pings(caller, addresses[0]):
        state = "ping"
    return Answer(host, state, answered, round(seconds * 1000, 1), ports)


def _ssh_alias(caller: Caller, host: str) -> tuple[str, tuple[int, ...]]:
    """The real name and port of a host that the user's SSH configuration names."""
    config = caller.home / ".ssh/config"
    if "." in host or ":" in host or not os.path.isfile(config) or not programs.installed(caller, "ssh"):
        return host, ()
    said = programs.output(caller, "ssh", "-G", "-F", str(config), host, check=False)
    facts = dict(re.findall(r"^(hostname|port) (\S+)", said, re.MULTILINE))
    return facts.get("hostname", host), (int(facts["port"]),) if "port" in facts else ()


def _knock(caller: Caller, targets: list[tuple[str, int]]) -> tuple[State, int | None, float]:
    started = time.monotonic()
    ended: list[tuple[int, int, float]] = []
    with selectors.DefaultSelector() as waiting, contextlib.ExitStack() as sockets:
        for address, port in targets:
            try:
                door = sockets.enter_context(socket.socket(socket.AF_INET6 if ":" in address else socket.AF_INET))
                door.setblocking(False)
                door.connect((address, port))
                ended.append((0, port, 0))
            except BlockingIOError:
                waiting.register(door, selectors.EVENT_WRITE, (door, port))
            except OSError as error:
                ended.append((error.errno or -1, port, 0))
        while waiting.get_map() and all(code for code, *_ in ended) and time.monotonic() - started < CONNECT_SECONDS:
            caller.pulse()
            for key, _ in waiting.select(0.05):
                door, port = key.data
                waiting.unregister(door)
                ended.append((door.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR), port, time.monotonic() - started))
    for wanted in (0, errno.ECONNREFUSED):
        for code, port, seconds in ended:
            if code == wanted:
                return "refused" if code else "open", port, seconds
    return "unroutable" if len(ended) == len(targets) else "silent", None, time.monotonic() - started


def _pings(caller: Caller, address: str) -> bool:
    with contextlib.suppress(Failed):
        return programs.run(caller, "ping", "-c", "1", address, seconds=2).status == 0
    caller.pulse()
    return False
