"""Finds an Ollama or a llama-server that is already running on this machine, and asks a server about a model."""

import contextlib
import itertools
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from dwim.services.capability.context import Caller
from dwim.services.failure import Failed
from dwim.services.models.chat import Fault
from dwim.services.models.providers import Link, ollama, openai, wire
from dwim.services.models.roster import Model, is_this_machine

VARIABLE = "DWIM_MODEL_SERVERS"
"""The addresses to look at, between spaces, in place of the usual ones. Empty for none."""
_USUAL = ("127.0.0.1:11434", "127.0.0.1:8080", "127.0.0.1:9931")
"""Ollama's, and those of older and newer llama-servers."""
_LOOKING_SECONDS = 2


def running(caller: Caller) -> dict[str, Model]:
    """Local chat models, by a name to suggest; of each server, the largest first."""
    found: dict[str, Model] = {}
    for server, look in itertools.product(_servers(caller, _USUAL), (_in_ollama, _in_llama_server)):
        with contextlib.suppress(Failed, LookupError, TypeError, AttributeError):  # some other program
            for model in look(Link(server, caller.env, _briefly(caller.pulse))):
                found.setdefault(name_for(model.model), model)
        caller.pulse()
    return found


def ollamas(caller: Caller) -> list[Model]:
    """Where one could be."""
    return [*_servers(caller, _USUAL[:1])]


def _servers(caller: Caller, usual: Sequence[str]) -> Iterator[Model]:
    addresses = caller.env.get(VARIABLE, " ".join((caller.env.get("OLLAMA_HOST", ""), *usual))).split()
    for address in dict.fromkeys(addresses):
        with contextlib.suppress(ValueError):
            server = Model("?", "ollama", address if "://" in address else f"http://{address}")
            yield from [server] * is_this_machine(server.host)


def name_for(model: str) -> str:
    name = re.sub(r"(?i):latest$|\.gguf$", "", model.rstrip("/").rpartition("/")[2])
    return re.sub(r"[^\w.:-]+", "-", name).strip(".:-").lower()[:64] or "model"


def looked_up(link: Link) -> tuple[Model, str]:
    """With the window that its server states; and what is wrong, if anything. It sends no text of the user's."""
    model, link = link.model, replace(link, pulse=_briefly(link.pulse))
    if model.kind in ("anthropic", "transformers") or not model.is_local:
        return model, ""
    try:
        if model.kind == "ollama":
            return model, "" if ollama.traits(link).calls_tools else "It cannot call tools, so it will only answer."
        windows = openai.listed(link)
        return replace(model, context=model.context or windows.get(model.model) or _window(link)), ""
    except (Fault, LookupError, TypeError, AttributeError) as error:
        is_sure = isinstance(error, Fault) and (model.kind == "ollama" or error.failure.code == "unreachable")
        return model, f"For now, {error}." * is_sure


def _in_ollama(link: Link) -> Iterator[Model]:
    for each in sorted(ollama.installed(link), key=lambda each: -each["size"]):
        if not (each.get("remote_host") or re.search("embed|bert", f"{each['name']} {each.get('details')}")):
            yield replace(link.model, model=each["name"])


def _in_llama_server(link: Link) -> Iterator[Model]:
    link = replace(link, model=replace(link.model, kind="llama.cpp"))
    if "build_info" in _properties(link):
        for name in openai.listed(link):
            yield replace(link.model, model=name, context=_window(link))


def _properties(link: Link) -> dict[str, object]:
    """llama-server's, which are beside /v1."""
    return wire.fetch(replace(link, model=replace(link.model, kind="ollama")), "/props", openai.bearing(link))


def _window(link: Link) -> int | None:
    settings = _properties(link).get("default_generation_settings")
    return (settings.get("n_ctx") or None) if isinstance(settings, dict) else None


def _briefly(outer: Callable[[], None]) -> Callable[[], None]:
    until = time.monotonic() + _LOOKING_SECONDS

    def pulse() -> None:
        outer()
        if time.monotonic() > until:
            raise Fault("timed_out", "it did not answer in time")

    return pulse
