"""uvicorn's HTTP/1.1, which here hangs up on a client that has stalled."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol


class Connection(H11Protocol):
    """A client has the keep-alive time to send the head of a request, and the same to read on once buffers are full."""

    _heading: asyncio.TimerHandle | None = None
    _stalled: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._expect_a_head()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._expect_a_head()

    def connection_lost(self, exc: Exception | None) -> None:
        for timer in filter(None, (self._heading, self._stalled)):
            timer.cancel()
        super().connection_lost(exc)

    def pause_writing(self) -> None:
        super().pause_writing()
        self._stalled = self.loop.call_later(self.timeout_keep_alive, self.transport.abort)

    def resume_writing(self) -> None:
        super().resume_writing()
        if self._stalled:
            self._stalled.cancel()

    def shutdown(self) -> None:
        """Streams never end by themselves, and work stops when its client has gone."""
        self.transport.abort()

    def _expect_a_head(self) -> None:
        def close_if_idle() -> None:
            if not self.cycle or self.cycle.response_complete:
                self.transport.close()

        if self._heading:
            self._heading.cancel()
        self._heading = self.loop.call_later(self.timeout_keep_alive, close_if_idle)
