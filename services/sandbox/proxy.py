"""The only way out of a sandbox that is granted hosts: an HTTP proxy that runs outside it.

A credential is added to a plain request, which then goes on over TLS. So the key is never inside, and the sandbox
needs to trust no certificate of dwim's.
"""

import contextlib
import http.client
import ipaddress
import re
import select
import socket
import ssl
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from dwim.services.capability.context import Context
from dwim.services.config.keys import Keys
from dwim.services.config.settings import Credential
from dwim.services.failure import Failed
from dwim.services.sandbox.box import Box

PORT = 3128
ADDRESS = f"http://127.0.0.1:{PORT}"
SILENCE_SECONDS = 120
_USUAL_PORTS = (80, 443)
_GRANT = re.compile(r"(?P<host>(?:\*\.)?[a-z0-9_.-]+)(?::(?P<port>\d{1,5}))?")
_PER_HOP = frozenset("connection keep-alive proxy-connection proxy-authorization te upgrade expect host".split())


def checked_grant(text: str) -> str:
    grant = re.sub(r"^https?://|/$", "", text.strip().lower())
    if not _GRANT.fullmatch(grant):
        raise Failed("bad_argument", f'"{text}" is not a host. Write it like example.org, *.example.com or host:8443.')
    return grant


def covers(grant: str, host: str, port: int) -> bool:
    name, _, wanted = checked_grant(grant).partition(":")
    fits = host.endswith(name[1:]) if name.startswith("*.") else host == name
    return fits and (port == int(wanted) if wanted else port in _USUAL_PORTS)


def credential_called(context: Context, name: str) -> Credential:
    if (credential := context.settings.credentials.get(name)) is None:
        raise Failed("bad_argument", f"There is no credential called {name}. Add it under credentials: in config.yaml.")
    if not Keys(context.env).get(credential.variable):
        advice = f"Export it, or run: dwim keys set {credential.variable}"
        raise Failed("bad_argument", f"The credential {name} needs ${credential.variable}, which is not set. {advice}")
    return credential


class Proxy(ThreadingHTTPServer):
    def __init__(
        self, listener: socket.socket, grants: Sequence[str], credentials: Sequence[Credential], env: Mapping[str, str]
    ) -> None:
        super().__init__(("", 0), _Request, bind_and_activate=False)
        self.socket.close()
        self.socket, self.grants, self.credentials, self.env = listener, grants, credentials, env
        self.refused: set[str] = set()

    def connect(self, host: str, port: int, onward_port: int | None = None) -> socket.socket:
        if any(covers(grant, host, port) for grant in self.grants):
            addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
            # A name that someone else controls must not lead to this machine, or to a cloud's metadata.
            addresses = [each for each in addresses if host in (each, "localhost") or not _is_this_machine(each)]
            for address in addresses:
                try:
                    return socket.create_connection((address, onward_port or port), SILENCE_SECONDS)
                except OSError:
                    if address == addresses[-1]:
                        raise
        self.refused.add(host if port in _USUAL_PORTS else f"{host}:{port}")
        raise PermissionError

    def handle_error(self, request: Any, client_address: Any) -> None:
        """The sandbox sees its connection close. A traceback would land on the user's screen."""


class _Request(BaseHTTPRequestHandler):
    server: Proxy
    timeout, rbufsize = SILENCE_SECONDS, 0

    def do_CONNECT(self) -> None:
        target = urlsplit(f"//{self.path}")
        with self._reporting(), self.server.connect(target.hostname or "", target.port or 443) as remote:
            self.send_response(200)
            self.end_headers()
            peers = {self.connection: remote, remote: self.connection}
            while ready := select.select(list(peers), [], [], SILENCE_SECONDS)[0]:
                for side in ready:
                    if not (data := side.recv(1 << 16)):
                        return
                    peers[side].sendall(data)

    def do_GET(self) -> None:
        url, server = urlsplit(self.path), self.server
        host, port = url.hostname or "", url.port or 80
        keys = [credential for credential in server.credentials if covers(credential.host, host, port)]
        secure = bool(keys) and not (host == "localhost" or _is_this_machine(host))
        own = _PER_HOP | {credential.header.lower() for credential in keys}
        if url.scheme != "http" or "Transfer-Encoding" in self.headers:
            self.send_error(400, "dwim's proxy takes http:// addresses with a Content-Length, and CONNECT")
            return
        with self._reporting(), contextlib.closing(http.client.HTTPConnection(host, port)) as remote:
            remote.sock = server.connect(host, port, 443 if secure and port == 80 else None)
            if secure:
                trust = ssl.create_default_context(cafile=server.env.get("SSL_CERT_FILE"))
                remote.sock = trust.wrap_socket(remote.sock, server_hostname=host)
            remote.putrequest(self.command, (url.path or "/") + f"?{url.query}" * bool(url.query), False, True)
            headers = [(name, value) for name, value in self.headers.items() if name.lower() not in own]
            for name, value in headers + [(key.header, key.prefix + server.env[key.variable]) for key in keys]:
                remote.putheader(name, value)
            remote.endheaders()
            left = int(self.headers.get("Content-Length", 0))
            while left > 0 and (data := self.rfile.read(min(left, 1 << 16))):
                remote.send(data)
                left -= len(data)
            self._relay(remote.getresponse())

    do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_GET

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def _relay(self, response: http.client.HTTPResponse) -> None:
        self.send_response_only(response.status, response.reason)
        for name, value in response.getheaders():
            if name.lower() not in _PER_HOP | {"transfer-encoding"}:
                self.send_header(name, value)
        self.end_headers()
        while data := response.read1(1 << 16):
            self.connection.sendall(data)

    @contextlib.contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except PermissionError:
            self.send_error(403, "This sandbox is not granted that host")
        except (OSError, http.client.HTTPException) as error:
            self.send_error(502, f"The host could not be reached ({type(error).__name__})")


@contextlib.contextmanager
def serving(context: Context, box: Box, pid: int) -> Iterator[Proxy]:
    credentials = [credential_called(context, name) for name in box.credentials]
    keys = {each.variable: Keys(context.env).get(each.variable) or "" for each in credentials}
    with Proxy(_listener_inside(pid), box.hosts, credentials, {**context.env, **keys}) as proxy:
        threading.Thread(target=proxy.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


def _listener_inside(pid: int) -> socket.socket:
    """A socket stays in the network namespace that it was made in, whoever holds it."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        command = [sys.executable, "-I", "-S", str(Path(__file__).with_name("doorway.py")), str(pid), str(PORT)]
        done = subprocess.run(command, stdin=theirs.fileno(), capture_output=True, text=True, timeout=20)
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2]
            raise Failed("no_proxy", f"This runtime cannot be granted hosts ({cause}). Use another.", "unavailable")
        return socket.socket(fileno=socket.recv_fds(ours, 1, 1)[1][0])


def _is_this_machine(address: str) -> bool:
    with contextlib.suppress(ValueError):
        number = ipaddress.ip_address(address)
        number = getattr(number, "ipv4_mapped", None) or number
        return number.is_loopback or number.is_link_local or number.is_unspecified
    return False
