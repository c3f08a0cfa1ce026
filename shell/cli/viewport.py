"""`dwim serve`, `mcp`, `acp`, `slack` and `voice`: their arguments, how they start, and how they end."""

import argparse
import contextlib
import json
import signal
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

from dwim.shell.cli.arguments import AddCommand
from dwim.shell.cli.starting import start

if TYPE_CHECKING:
    from dwim.shell.remote.reception import Reception

PORT = 7946


def add_commands(command: AddCommand, call: AddCommand) -> None:
    serve = command("serve", _serve, "serve the API, the web page, MCP and A2A on loopback")
    mcp = command("mcp", _mcp, "be an MCP server on stdio, for coding agents")
    acp = command("acp", _acp, "be an ACP agent on stdio, for editors")
    mcp.add_argument("--all", action="store_true", help="list every capability, and not only the few broad tools")
    mcp.add_argument("--http", action="store_true", help="at /mcp of `dwim serve`, which this then starts")
    for parser in (serve, mcp):
        parser.add_argument("--port", type=_port, metavar="N", help=f"for HTTP: {PORT} by default; 0 for any free one")
    for parser, kind, name in ((mcp, "mcp", "client"), (acp, "acp", "editor")):
        parser.add_argument("--as", dest="who", default=name, metavar="NAME", help=f"its principal is {kind}:NAME")
    command("slack", _slack, "answer the users that slack.yaml lists, in Socket Mode")
    voice = call("voice", "print what is said into the microphone, or in an audio file", "voice")
    voice.add_argument("file", nargs="?", metavar="FILE")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535")
    return int(text)


@contextlib.contextmanager
def _reception() -> Iterator["Reception"]:
    """Until the work ends, or SIGINT or SIGTERM ends it. English loads meanwhile."""
    import logging
    import threading

    from dwim.shell.remote.reception import Reception
    from dwim.shell.wiring import current_directory

    logging.getLogger().addHandler(logging.NullHandler())  # the libraries would print tracebacks at a bad client
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.closing(Reception(start(), current_directory())) as reception:
        threading.Thread(target=reception.warm_up, daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            yield reception


def _serve(options: argparse.Namespace) -> int:
    from dwim.services.extras import needing

    with needing("serve"):
        from dwim.shell.http.server import Server
        from dwim.shell.http.tokens import API_FILE, PAGE_FILE, VARIABLE, Tokens

    def announce() -> None:
        url, state = server.site.url, reception.runtime.folders.state
        source = f"${VARIABLE}" if VARIABLE in reception.runtime.env else str(state / API_FILE)
        if options.json:
            print(json.dumps({"url": url, "page": f"{url}/#{tokens.page}", "token_in": source}), flush=True)
            return
        # What is not a terminal is likely to be a log.
        page = f"{url}/#{tokens.page}" if sys.stdout.isatty() else f"{url}/#TOKEN with the token in {state / PAGE_FILE}"
        print(f"Page  {page}\nAPI   {url}/api and {url}/mcp, with the token in {source}", flush=True)

    with _reception() as reception:
        tokens = Tokens.of(reception.runtime)
        server = Server(reception, tokens, PORT if options.port is None else options.port)
        server.on_ready = announce
        server.run()
    return 0


def _mcp(options: argparse.Namespace) -> int:
    import asyncio

    from dwim.services.capability.context import another

    if options.http or options.port is not None:
        return _serve(options)
    with _reception() as reception:
        from dwim.shell.mcp.server import serve_on_stdio

        asyncio.run(serve_on_stdio(another(f"mcp:{options.who}"), reception, options.all))
    return 0


def _acp(options: argparse.Namespace) -> int:
    import asyncio

    from dwim.services.capability.context import another

    with _reception() as reception:
        from dwim.shell.acp import serve_on_stdio

        asyncio.run(serve_on_stdio(another(f"acp:{options.who}"), reception))
    return 0


def _slack(options: argparse.Namespace) -> int:
    from dwim.services.extras import needing

    with needing("slack"):
        from dwim.shell.slack.bridge import Bridge

    with _reception() as reception:
        Bridge(reception).run()
    return 0
