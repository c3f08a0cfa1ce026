"""`dwim serve`: its arguments, what it says at the start, and how it ends."""

import argparse
import contextlib
import json
import signal
import sys

from dwim.shell.policy_cli import AddCommand

PORT = 7946


def add_commands(command: AddCommand, call: AddCommand) -> None:
    serve = command("serve", _serve, "serve the API, the web page, MCP and A2A on loopback")
    serve.add_argument("--port", type=_port, default=PORT, metavar="N", help=f"{PORT} by default; 0 for any free one")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("a port is a number from 0 to 65535")
    return int(text)


def _serve(options: argparse.Namespace) -> int:
    from dwim.services.failure import Failed
    from dwim.shell.cli import _runtime
    from dwim.shell.http.tokens import API_FILE, PAGE_FILE, VARIABLE, Tokens
    from dwim.shell.remote.reception import Reception
    from dwim.shell.wiring import current_directory

    def announce() -> None:
        url, state = server.site.url, runtime.folders.state
        source = f"${VARIABLE}" if VARIABLE in runtime.env else str(state / API_FILE)
        if options.json:
            print(json.dumps({"url": url, "page": f"{url}/#{tokens.page}", "token_in": source}), flush=True)
            return
        # What is not a terminal is likely to be a log.
        page = f"{url}/#{tokens.page}" if sys.stdout.isatty() else f"{url}/#TOKEN with the token in {state / PAGE_FILE}"
        print(f"Page  {page}\nAPI   {url}/api with the token in {source}", flush=True)

    try:
        from dwim.shell.http.server import Server
    except ModuleNotFoundError:
        message = "It needs the extra dwim-shell[serve]. In dwim's source folder, run: pip install '.[serve]'"
        raise Failed("missing_extra", message, "unavailable") from None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    runtime = _runtime()
    tokens, reception = Tokens.of(runtime), Reception(runtime, current_directory())
    server = Server(reception, tokens, options.port)
    server.on_ready = announce
    with contextlib.closing(reception), contextlib.suppress(KeyboardInterrupt):
        reception.warm_up()
        server.run()
    return 0
