"""HTTP requests with the caller's proxy and certificates, which the user can stop at any moment."""

import contextlib
import os
import re
import shutil
import ssl
import time
from collections.abc import Iterator, Mapping
from email.message import Message
from http.cookiejar import CookieJar
from typing import IO, NamedTuple
from urllib.parse import unquote

import httpx2 as httpx

from dwim import __version__
from dwim.services.capability.context import Caller, Progress
from dwim.services.failure import Failed
from dwim.services.system import reaching, units
from dwim.services.system.waiting import patiently

REDIRECTS = 10
SILENT_SECONDS = 30
# As it is on the server: a .tar.gz that is sent with Content-Encoding must stay packed.
_HEADERS = {"User-Agent": f"dwim/{__version__}", "Accept-Encoding": "identity"}


class Head(NamedTuple):
    url: str
    status: str
    headers: list[tuple[str, str]]


def heads(caller: Caller, url: str) -> list[Head]:
    """One for each redirect, and the last. It asks with GET, which servers answer more truly, and reads no body."""

    def ask() -> list[Head]:
        with _opened(caller, url) as hops:
            return [Head(_shown(hop.url), _status(hop), hop.headers.multi_items()) for hop in hops]

    return patiently(caller, ask, 2 * SILENT_SECONDS, "The server")


def fetch(caller: Caller, url: str, into: IO[bytes], room: int | None = None) -> str:
    """Writes the body, and returns a safe name for it.

    It may take half of what is free where `into` is, and half of `room`, which is for where it goes afterwards.
    """
    spaces = [] if room is None else [room]
    with contextlib.suppress(OSError):  # it may be in memory
        disk = os.fstatvfs(into.fileno())
        spaces.append(disk.f_bavail * disk.f_frsize)
    most = min(spaces or [shutil.disk_usage(caller.home).free]) // 2

    def receive() -> str:
        with _opened(caller, url, keep_secure=True) as hops:
            if hops[-1].status_code not in (200, 203):
                again = hops[-1].status_code >= 500 or hops[-1].status_code == 429
                message = f"{_shown(hops[-1].url)} answered {_status(hops[-1])}."
                raise Failed(
                    "http_error", f"{message} {'Try later' if again else 'Check the URL'}.", "unavailable", again
                )
            _copy(caller, hops[-1], into, most)
            return _name(hops)

    return patiently(caller, receive, None, "The server")


def _copy(caller: Caller, response: httpx.Response, into: IO[bytes], most: int) -> None:
    length = response.headers.get("content-length", "")
    total, received, reported = int(length) if length.isdigit() else 0, 0, 0.0
    too_big = Failed("too_big", f"It is over {units.size(most)}, half of the free space. Free some first.", "system")
    if total > most:
        raise too_big
    try:
        for chunk in response.iter_raw():
            caller.pulse()
            received += len(chunk)
            if received > most:
                raise too_big
            into.write(chunk)
            if time.monotonic() - reported > 0.1:
                reported = time.monotonic()
                caller.report(Progress(units.size(received) + f" of {units.size(total)}" * bool(total)))
    except httpx.TransportError as error:
        message = f"The download broke off after {units.size(received)}, so nothing was kept. Try again."
        raise Failed("truncated", message, "unavailable", retryable=True) from error


@contextlib.contextmanager
def _opened(caller: Caller, url: str, keep_secure: bool = False) -> Iterator[list[httpx.Response]]:
    """Redirects are followed here, since each may need another proxy. The last response is still unread."""
    hops: list[httpx.Response] = []
    cookies, target = CookieJar(), _parsed(url)
    try:
        for _ in range(REDIRECTS + 1):
            caller.pulse()
            with _client(caller, target, cookies) as client, client.stream("GET", target) as response:
                hops.append(response)
                if not response.has_redirect_location:
                    yield hops
                    return
                target = _parsed(str(target.join(response.headers["location"])))
            if keep_secure and (response.url.scheme, target.scheme) == ("https", "http"):
                message = f"It redirects to {_shown(target)}, which is not encrypted. Name that URL if you trust it."
                raise Failed("insecure_redirect", message, "denied")
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        reason = "it did not answer in time" if isinstance(error, httpx.TimeoutException) else str(error).rstrip(".")
        message = f"{_shown(target)} could not be fetched: {reason}. Check the URL and the connection."
        raise Failed("unreachable", message, "unavailable", retryable=True) from error
    raise Failed("redirect_loop", f"It redirects more than {REDIRECTS} times. Check the URL.", "unavailable")


def _parsed(url: str) -> httpx.URL:
    """With no scheme it is HTTPS; but plain HTTP for this machine, an IP address or another port."""
    if not re.match(r"[a-zA-Z][\w+.-]*:(?!\d)", url):
        host, port = reaching.split(url)
        plain = port != 443 and (port is not None or host == "localhost" or reaching.is_address(host))
        url = f"{'http' if plain else 'https'}://{url}"
    if not url.lower().startswith(("http://", "https://")):
        raise Failed("bad_argument", f"dwim takes only http and https, not {url.partition(':')[0]}. Use curl for that.")
    reaching.split(url)
    try:
        return httpx.URL(url)
    except httpx.InvalidURL as error:
        raise Failed("bad_argument", f"That is no URL: {error}") from error


def _client(caller: Caller, url: httpx.URL, cookies: CookieJar) -> httpx.Client:
    with explaining_the_setup():
        return httpx.Client(
            proxy=proxy_for(caller.env, url), verify=trusting(*certificates_in(caller.env)), trust_env=False,
            headers=_HEADERS, cookies=cookies, timeout=SILENT_SECONDS,
        )  # fmt: skip


def certificates_in(env: Mapping[str, str]) -> tuple[str, str]:
    return env.get("SSL_CERT_FILE", ""), env.get("SSL_CERT_DIR", "")


def trusting(file: str, folder: str) -> ssl.SSLContext | bool:
    return ssl.create_default_context(cafile=file or None, capath=folder or None) if file or folder else True


@contextlib.contextmanager
def explaining_the_setup() -> Iterator[None]:
    """Around the making of a client."""
    try:
        yield
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        raise Failed("bad_proxy", "dwim cannot use the proxy that your environment names. Use curl.") from error
    except OSError as error:
        raise Failed("bad_certificates", f"SSL_CERT_FILE cannot be used: {error}. Mend or unset it.") from error


def proxy_for(env: Mapping[str, str], url: httpx.URL) -> str | None:
    def setting(name: str) -> str:
        return env.get(name) or env.get(name.upper(), "")

    for entry in filter(None, re.split(r"[,\s]+", setting("no_proxy").lower())):
        ending = "." + entry.lstrip("*.")
        if entry == "*" or any(f".{own}".endswith(ending) for own in (url.host, f"{url.host}:{url.port}")):
            return None
    proxy = setting(f"{url.scheme}_proxy") or setting("all_proxy")
    return (proxy if "://" in proxy else f"http://{proxy}") if proxy else None


def _name(hops: list[httpx.Response]) -> str:
    """Never a path, a hidden file, or something that reads as an option."""
    header = Message()
    header["content-disposition"] = hops[-1].headers.get("content-disposition", "")
    ends = [unquote(hop.url.raw_path.decode().partition("?")[0]) for hop in (hops[0], hops[-1])]
    ends.sort(key=lambda end: "." not in end.rpartition("/")[2])
    for offered in (header.get_filename() or "", *ends):
        name = "".join(filter(str.isprintable, re.split(r"[/\\]", offered)[-1])).lstrip(".-~ ").rstrip()
        if name:
            stem, suffix = os.path.splitext(name)
            return stem.encode()[:160].decode(errors="ignore") + suffix[:16]
    return "index.html" if "html" in hops[-1].headers.get("content-type", "") else "download"


def _status(response: httpx.Response) -> str:
    return f"{response.status_code} {response.reason_phrase}".strip()


def _shown(url: httpx.URL) -> str:
    """Without a password or a signed query."""
    return f"{url.scheme}://{url.netloc.decode()}{url.path}"
