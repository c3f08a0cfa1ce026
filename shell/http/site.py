"""What a mounted app is lent.

A built-in app is a module that `server.BUILT_IN` lists, with
`@asynccontextmanager async def routes(site: Site) -> AsyncIterator[Sequence[BaseRoute]]`. Its routes have full paths.
The guard has put the principal in `scope["state"]["principal"]`, except on the open paths: `/`, `/page/static/…` and
`/api/health`, which must hold no data.
"""

from dataclasses import dataclass

from dwim.shell.http.working import Workers
from dwim.shell.remote.reception import Reception

API, PAGE = "http:api", "web:page"
"""The principals of the two tokens."""


@dataclass(frozen=True)
class Limits:
    body_bytes: int = 1 << 20
    requests_per_second: float = 1000
    burst: int = 2000
    patience_seconds: float = 10
    """For a request's head, for its body, and for a client that has stopped reading."""
    heartbeat_seconds: float = 15
    at_work: int = 100
    streams: int = 200


@dataclass(frozen=True)
class Site:
    reception: Reception
    url: str
    """As http://127.0.0.1:PORT. Through a tunnel, a client may know it by another port."""
    limits: Limits
    workers: Workers
