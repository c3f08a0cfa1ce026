"""What the machine's manuals, and the tldr pages, can add."""

import os
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import IO

from dwim import Column, Context, Failed, File, Offer, Plan, Table, Text, Trash, Write, capability
from dwim.services.capability.results import Result
from dwim.services.config.folders import Folders
from dwim.services.effects.forecast import Forecast
from dwim.services.files.search import existing


@capability("how do i find files over 100 MB", guides=True)
def how(context: Context, question: str, request: str = "", command: str = "") -> Result:
    """Show the way to do something, and run nothing."""
    from dwim.services.manuals import tldr
    from dwim.services.manuals.lookup import suggest

    in_english = f"In dwim, say: {request}" if request else ""
    if command:
        return Offer(command, note=in_english)
    folders = Folders.of(context.env)
    try:
        embed = context.embed if context.embed(question).size else None
    except Failed:
        embed = None  # the words alone still find something
    offers = [
        Offer(found.command, f"{found.description} ({found.source}{', not installed' * (not found.installed)})")
        for found in suggest(context, question, folders.data, folders.cache, embed)
    ]
    more = "" if (folders.data / tldr.FILE).exists() else '"fetch the tldr pages" adds thousands of examples'
    if offers:
        return Offer(offers[0].command, offers[0].about, offers[1:], " · ".join(filter(None, (in_english, more))))
    return Text(in_english or "The manuals have nothing on that.", note=more)


@capability(
    "explain tar -xzf release.tar.gz",
    opens=r"(?:please )?(?:(?:explain|break down|(?:walk|talk|take) me through|help me understand)(?: to me| me)?"
    r"(?: what| the meaning of)?|what(?: does)?(?=.* (?:do|mean|does|means)\??$)|what is the meaning of)"
    r"(?: (?:this|the) command)?:? (?P<quote>[`'\"]?)(?P<command>.+?)(?P=quote)"
    r"(?:(?: actually| exactly)? (?:do|mean|does|means|is doing)\??| to me)?",
)
def explain(context: Context, command: str) -> Table:
    """Go through a command flag by flag, and run nothing."""
    from dwim.services.manuals.explain import explain as parts_of

    folders = Folders.of(context.env)
    rows = [asdict(part) for part in parts_of(context, command, folders.data, folders.cache)]
    return Table((Column("text", label=""), Column("meaning", "prose", "")), rows)


@capability("fetch the tldr pages", words="docs", changes=True, personal=True)
def fetch_tldr(context: Context, source: File | None = None) -> Plan:
    """Fetch the tldr pages, or take them from a zip that is already here."""
    from dwim.services.manuals import tldr
    from dwim.services.system import web

    def copy(into: IO[bytes]) -> None:
        with existing(context, Path(source or "")).open("rb") as file:
            shutil.copyfileobj(file, into)

    digest, size = context.store.add(copy if source else lambda into: web.fetch(context, tldr.RELEASE_URL, into))
    try:
        pages = tldr.check(context.store.folder / digest)
    except Failed as error:
        context.store.drop([digest])
        raise Failed(
            "bad_archive", f"{source or 'The download'} is not a zip of tldr pages. Get {tldr.RELEASE_URL}"
        ) from error
    path = Folders.of(context.env).data / tldr.FILE
    effects = [
        *Forecast().missing_folders(path.parent),
        *[Trash(path)] * os.path.lexists(path),
        Write(path, digest, size),
    ]
    return Plan(f"Install {pages:,} tldr pages", effects, ["They are by the tldr-pages contributors, under CC BY 4.0."])
