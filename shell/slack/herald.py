"""Posts other principals' requests and new notices in the channel, each once."""

from collections.abc import Callable

from dwim.services.capability.results import Table
from dwim.shell.remote.reception import Reception
from dwim.shell.slack import messages

PRINCIPAL = "slack:channel"
_AT_A_TIME = 1
"""Of each kind. Slack takes about one message a second in a channel."""


class Herald:
    def __init__(self, reception: Reception) -> None:
        self._steward, self._board = reception.steward(PRINCIPAL), reception.runtime.staff.notices
        self._requests: set[int] = set()
        self._notice = max((notice.number for notice in self._board.latest()), default=0)

    def look(self, post: Callable[[messages.Message], object]) -> None:
        """What `post` raises at is tried again the next time."""
        queue = self._steward.look("approvals").outcome.result
        waiting = [
            row["id"]
            for row in (queue.rows if isinstance(queue, Table) else ())
            if not row["principal"].startswith("slack:")
        ]
        self._requests &= {*waiting}
        for number in [each for each in waiting if each not in self._requests][:_AT_A_TIME]:
            if (reply := self._steward.review(number)).request:
                post(messages.under_review(reply))
            self._requests.add(number)
        new = sorted(
            (each for each in self._board.latest() if each.number > self._notice), key=lambda each: each.number
        )
        for notice in new[:_AT_A_TIME]:
            post(messages.message(f"{notice.principal}: {notice.text}"))
            self._notice = notice.number
