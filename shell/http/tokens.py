"""The API token, which may only ask, and the page token, which may also answer."""

import contextlib
import hmac
import os
import re
import secrets
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from dwim.services.capability.context import PRINCIPAL_VARIABLE
from dwim.services.events.redact import keep_out
from dwim.services.failure import Failed
from dwim.shell.http.site import API, PAGE
from dwim.shell.wiring import Runtime

VARIABLE = "DWIM_TOKEN"
API_FILE, PAGE_FILE = "api.token", "page.token"
_SHAPE = re.compile(r"[!-~]{1,512}")


@dataclass(frozen=True)
class Tokens:
    api: str = field(repr=False)
    page: str = field(repr=False)

    @classmethod
    def of(cls, runtime: Runtime) -> "Tokens":
        state, given = runtime.folders.state, runtime.env.get(VARIABLE)
        if given is not None and not _SHAPE.fullmatch(given):
            fault = "must be at most 512 ASCII characters, with no space" if given else "is empty"
            raise Failed(
                "bad_setting", f"{VARIABLE} {fault}. Set it to a long secret, or unset it to use a stored one."
            )
        if PRINCIPAL_VARIABLE in runtime.env:  # the stored ones would open the user's own server
            if not given:
                raise Failed("denied", f"An agent may not use the stored tokens. Set {VARIABLE}.", "denied")
            tokens = cls(given, _fresh())
        else:
            tokens = cls(given or _stored(state / API_FILE), _stored(state / PAGE_FILE))
        if tokens.api == tokens.page:
            raise Failed("bad_setting", f"The API token is the page's, so a client could approve. Change {VARIABLE}.")
        keep_out([tokens.api, tokens.page])
        return tokens

    def principal_of(self, token: bytes) -> str | None:
        is_api, is_page = (hmac.compare_digest(token, each.encode()) for each in (self.api, self.page))
        return API if is_api else PAGE if is_page else None


def _fresh() -> str:
    return f"sk-dwim-{secrets.token_hex(24)}"  # a shape that the redactor of every other dwim masks too


def _stored(path: Path) -> str:
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=path.parent, prefix=".") as file:
            print(_fresh(), file=file, flush=True)
            with contextlib.suppress(FileExistsError):  # of two servers that start at once, both take the first's
                os.link(file.name, path)
    if path.stat().st_mode & 0o077:
        raise Failed("open_keys", f"Other users can reach {path}. Delete it, and dwim makes a new token.")
    if not _SHAPE.fullmatch(token := path.read_text(errors="replace").strip()):
        raise Failed("bad_file", f"{path} holds no token. Delete it, and dwim makes a new one.")
    return token
