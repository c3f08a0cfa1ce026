"""HTTP to a model's server. A wait ends the moment that the link's pulse raises, and the connection with it."""

import contextlib
import json
import re
import time
from collections.abc import AsyncIterator, Callable, Mapping
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import Any

import httpx2 as httpx

from dwim import __version__
from dwim.services.events.redact import redact
from dwim.services.models.chat import LONGEST_REPLY, Fault
from dwim.services.models.providers import Link
from dwim.services.models.roster import is_this_machine
from dwim.services.system import web
from dwim.services.system.waiting import awaited

CONNECTING_SECONDS, LOOKING_SECONDS = 5, 10
_TOO_LONG = re.compile(r"(?i)context[ _](?:length|size|window)|prompt is too long|too many tokens|reduce the length")
_NO_TOOLS = re.compile(r"(?i)not support (?:tool|function)|tools? .{0,30}(?:requires|not supported)|tool.call.parser")
_SPENT = re.compile(r"(?i)quota|billing|credit")


def fetch(link: Link, path: str, headers: Mapping[str, str] = {}, body: object = None) -> dict[str, Any]:
    """One JSON object, about the server or a model."""
    found: list[dict[str, Any]] = []
    stream(link, path, headers, body, found.append, LOOKING_SECONDS)
    return found[0]


def stream(
    link: Link,
    path: str,
    headers: Mapping[str, str],
    body: object,
    on_event: Callable[[dict[str, Any]], None],
    seconds: float | None = None,
) -> None:
    """Passes on each JSON object of the answer, be it server-sent events, JSON lines or one document."""
    url = httpx.URL(link.model.address + path)
    # A proxy that the environment names must not carry a local model's question off the machine.
    proxy = None if is_this_machine(url.host) else web.proxy_for(link.env, url)
    client = _client(proxy, url.scheme == "https" and web.certificates_in(link.env))
    content = None if body is None else json.dumps(body, ensure_ascii=False).encode(errors="replace")

    async def receive() -> None:
        timeout, method = httpx.Timeout(seconds, connect=CONNECTING_SECONDS), "POST" if content else "GET"
        async with client.stream(method, url, content=content, headers=headers, timeout=timeout) as response:
            if not response.is_success:
                raise _refusal(link, response, await _start_of(response))
            count = 0
            async for text in _documents(response):
                event, count = json.loads(text), count + 1
                if event.get("error"):
                    raise _refusal(link, None, text)
                on_event(event)
            if not count:
                raise ValueError

    try:
        awaited(receive(), link.pulse)
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
        cause = "its certificate is not trusted" if "CERTIFICATE" in str(error) else "nothing answers"
        raise Fault("unreachable", f"{cause} at {url.netloc.decode()}") from error
    except httpx.TimeoutException as error:
        raise Fault("timed_out", "its server did not answer in time") from error
    except httpx.HTTPError as error:
        raise Fault("cut_off", "its connection broke", retryable=True) from error
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise Fault("nonsense", f"{url.netloc.decode()} does not answer as a server of its kind does") from error


@lru_cache(8)
def _client(proxy: str | None, certificates: tuple[str, str] | bool) -> httpx.AsyncClient:
    """Kept, so that the steps of a task share a connection."""
    headers = {"User-Agent": f"dwim/{__version__}", "Content-Type": "application/json"}
    with web.explaining_the_setup():
        trust = web.trusting(*certificates) if isinstance(certificates, tuple) else False  # no TLS, so none to load
        return httpx.AsyncClient(proxy=proxy, verify=trust, trust_env=False, headers=headers)


async def _documents(response: httpx.Response) -> AsyncIterator[bytes]:
    """Split at newlines alone: JSON may hold the other characters that end a line."""
    is_one = response.headers.get("content-type", "").startswith("application/json")
    rest = b""
    async for chunk in response.aiter_bytes():
        *lines, rest = [rest + chunk] if is_one else (rest + chunk).split(b"\n")
        if len(rest) > 16 * LONGEST_REPLY:
            raise ValueError
        for line in filter(None, map(_data_of, lines)):
            yield line
    if last := _data_of(rest):
        if not is_one and last.startswith(b"{") and not last.endswith(b"}"):
            raise httpx.ReadError("it ends in the middle of an event")
        yield last


def _data_of(line: bytes) -> bytes:
    data = line.removeprefix(b"data:").strip()
    return b"" if data == b"[DONE]" or line.startswith((b":", b"event:", b"id:", b"retry:")) else data


async def _start_of(response: httpx.Response) -> bytes:
    body = b""
    async for chunk in response.aiter_bytes():
        if len(body := body + chunk) > 1 << 16:
            break
    return body


def _refusal(link: Link, response: httpx.Response | None, body: bytes) -> Fault:
    """With no response, it came in the middle of the stream."""
    whole, status = body.decode(errors="replace"), response.status_code if response else 0
    said = "" if whole.lstrip().startswith("<") else whole
    with contextlib.suppress(ValueError, LookupError, TypeError):
        said = json.loads(whole)["error"]
        said = said if isinstance(said, str) else said["message"]
    said = " ".join(redact(str(said), link.env).split())[:200].rstrip(".")
    quote = f' ("{said}")' * bool(said)
    if status in (401, 403):
        advice = f"dwim keys set {link.model.key_name}" if link.model.key_name else "name one with `key` in models.yaml"
        return Fault("bad_key", f"its server refused the key{quote}. To mend it: {advice}")
    if status == 402 or (status == 429 and _SPENT.search(whole) and not _wait(response)):
        return Fault("quota_spent", f"its account's quota is spent{quote}")
    if status == 429:
        return Fault("rate_limited", f"it is rate-limited{quote}", retryable=True, wait=_wait(response))
    if status == 413 or _TOO_LONG.search(whole):
        return Fault("too_long", f"the request does not fit its window{quote}")
    if _NO_TOOLS.search(whole):
        return Fault("no_tools", f"it cannot call tools{quote}")
    if status == 404:
        return Fault("no_such_model", f"its server has no such model or address{quote}")
    is_passing = status == 408 or not 0 < status < 500
    cause = f"its server answered {status}" if status else "its server failed in the middle of the answer"
    return Fault("server_error", cause + quote, is_passing, _wait(response))


def _wait(response: httpx.Response | None) -> float | None:
    headers = response.headers if response else httpx.Headers()
    readers: dict[str, Callable[[str], float]] = {
        "retry-after-ms": lambda text: float(text) / 1000,
        "retry-after": float,
        "Retry-After": lambda text: parsedate_to_datetime(text).timestamp() - time.time(),
    }
    for name, read in readers.items():
        with contextlib.suppress(KeyError, ValueError):
            return max(0, min(read(headers[name]), 86400))
    return None
