"""HTTP: a URL's headers, downloading, and sharing a folder."""

import os
import shlex
import shutil
import sys
from typing import IO

from dwim import Column, Context, Destination, Failed, Folder, Offer, Plan, Table, Write, capability
from dwim.intents.catalog.listing import joined
from dwim.services.capability.slots import Address, Port
from dwim.services.effects.forecast import Forecast
from dwim.services.files import search
from dwim.services.system import programs, reaching

FIRST_PORT = 8000


@capability("show the headers of {https://example.com}", shell="curl -sSL -D - -o /dev/null {url}")
def headers(context: Context, url: Address) -> Table:
    """Show the HTTP status and headers of a URL."""
    from dwim.services.system import web

    *earlier, last = web.heads(context, url)
    rows = [{"name": name, "value": value} for name, value in [("status", last.status), *last.headers]]
    note = joined(*(f"{hop.status} at {hop.url}" for hop in earlier), f"ended at {last.url}" * bool(earlier))
    return Table((Column("name", label=""), Column("value", label="")), rows, note)


@capability("download {https://example.com/data.csv} into <downloads>", changes=True)
def download(context: Context, url: Address, to: Destination | None = None) -> Plan:
    """Download a file over HTTP or HTTPS.

    Use it to fetch, grab or save what a URL holds. Like curl and wget.
    """
    from dwim.services.system import web

    place = context.cwd / to if to else search.folder(context, None)
    inside = place.is_dir()
    if not inside and os.path.lexists(place):
        raise Failed("exists", f"{context.show(place)} already exists. Choose another name.", "conflict")
    nearest = search.folder(context, next(folder for folder in (place, *place.parents) if folder.exists()))
    if not os.access(nearest, os.W_OK):
        raise Failed("permission_denied", f"You cannot write in {context.show(nearest)}. Choose another place.")
    names = []

    def receive(file: IO[bytes]) -> None:
        names.append(web.fetch(context, url, file, room=shutil.disk_usage(nearest).free))

    content, size = context.store.add(receive)
    forecast = Forecast()
    path = forecast.free_name(place / names[0]) if inside else place
    notes = [f"{names[0]} is taken, and stays as it is."] * (inside and path.name != names[0])
    effects = [*forecast.missing_folders(path.parent), Write(path, content, size)]
    return Plan(f"Save the download as {context.show(path)}", effects, notes)


@capability("share this folder over http")
def serve(context: Context, folder: Folder | None = None, port: Port | None = None) -> Offer:
    """Serve a folder over HTTP, to this machine only."""
    folder = search.folder(context, folder)
    if port is None:
        port = next(filter(reaching.is_free, range(FIRST_PORT, FIRST_PORT + 100)), FIRST_PORT)
    elif not reaching.is_free(reaching.check_port(port)):
        message = f"Port {port} is taken, or is for root only. Choose another."
        raise Failed("port_taken", message, "conflict", alternatives=(f"who is on port {port}",))
    # -I, or a file such as html.py in the current folder would be imported in place of Python's own.
    python = "python3" if programs.installed(context, "python3") else sys.executable
    words = [python, "-I", "-m", "http.server", str(port), "--bind", "127.0.0.1"]
    command = shlex.join(words + ["--directory", str(folder)] * (folder != context.cwd))
    note = "Only this machine can reach it. For others, change 127.0.0.1 to 0.0.0.0."
    return Offer(command, f"Serve {context.show(folder)} at http://127.0.0.1:{port}", note=note)
