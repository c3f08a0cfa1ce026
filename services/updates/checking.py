"""Asks each source for its latest. Nothing is fetched or installed."""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from importlib import metadata
from typing import Literal

from dwim.services.capability.context import Context
from dwim.services.capability.registry import ENTRY_POINT
from dwim.services.failure import Failed, failure_from
from dwim.services.models import download
from dwim.services.system import programs
from dwim.services.updates.source import DISTRIBUTION, Source, source_of


@dataclass(frozen=True)
class Standing:
    name: str
    state: Literal["current", "behind", "unknown"]
    how: str = ""
    """To update it; or why that is not known."""


def check_all(context: Context, may_ask: bool) -> Iterator[Standing]:
    packages = {point.dist.name: point.dist for point in metadata.entry_points(group=ENTRY_POINT) if point.dist}
    checks: dict[str, Callable[[], str]] = {
        name: partial(_of_a_package, context, each) for name, each in packages.items()
    }
    if not context.settings.encoder:
        checks[download.REPOSITORY] = partial(_of_the_encoder, context)
    for name, check in checks.items():
        try:
            how = check() if may_ask else ""
            yield Standing(name, "behind" if how else "current" if may_ask else "unknown", how)
        except (Failed, OSError) as error:
            context.pulse()
            yield Standing(name, "unknown", failure_from(error).message)


def _of_a_package(context: Context, package: metadata.Distribution) -> str:
    how = "Run: dwim update" if package.name == DISTRIBUTION else "Install it again, as you did before"
    if (source := source_of(package)) is None:
        if package.name == DISTRIBUTION:  # a stranger may have the name
            raise Failed("not_found", "There is no record of where it came from.")
        listed = programs.output(
            context, sys.executable, "-m", "pip", "list", "--outdated", "--format=json", seconds=120
        )
        return how * any(each["name"] == package.name for each in json.loads(listed))
    return how * has_newer(context, source)


def has_newer(context: Context, source: Source) -> bool:
    if source.commit:
        latest = _tips(context, source.url, source.revision or "HEAD")
        return bool(latest and source.commit not in latest)
    if not (source.folder and (source.folder / ".git").exists()):
        raise Failed("not_found", f"It came from {source.url}, which has no versions to compare.")
    there = replace(context, cwd=source.folder)
    upstream = programs.run(there, "git", "rev-parse", "--abbrev-ref", "@{upstream}")
    remote, _, branch = upstream.output.strip().partition("/")
    tips = _tips(there, remote, f"refs/heads/{branch}") if not upstream.status else []
    return any(programs.run(there, "git", "merge-base", "--is-ancestor", tip, "HEAD").status for tip in tips)


def _tips(context: Context, remote: str, name: str) -> list[str]:
    asking = replace(context, env={**context.env, "GIT_TERMINAL_PROMPT": "0"})
    listed = programs.output(asking, "git", "ls-remote", "--", remote, name, f"{name}^{{}}", seconds=60)
    return [line.split()[0] for line in listed.splitlines()]


def _of_the_encoder(context: Context) -> str:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    if (files := download.cached(context.staff.folders.hub)) is None:
        raise Failed("not_found", "It has not been fetched yet.")
    try:
        latest = get_hf_file_metadata(hf_hub_url(download.REPOSITORY, download.WEIGHTS), timeout=20).etag
    except Exception as error:  # the client raises its own, httpx's and the system's
        raise Failed("unreachable", "huggingface.co cannot be reached.", "unavailable") from error
    folder = context.show(files.weights.parents[3])
    return f"To fetch it, move {folder} away" * (files.weights.is_symlink() and files.weights.resolve().name != latest)
