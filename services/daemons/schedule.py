"""When a daemon runs. Times are by the wall clock, so that what a suspend has passed over is due on waking."""

import re
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import ClassVar, Literal

from cronsim import CronSim, CronSimError

from dwim.services.daemons.standing import Standing
from dwim.services.system import units

SHORTEST_SECONDS, LONGEST_BACK_OFF = 5, 6 * 3600
_CLOCK_SLACK = 60
_NAMED = {
    "hourly": "0 * * * *",
    "daily": "0 0 * * *",
    "nightly": "0 3 * * *",
    "midnight": "0 0 * * *",
    "weekly": "0 0 * * 0",
    "monthly": "0 0 1 * *",
    "yearly": "0 0 1 1 *",
    "annually": "0 0 1 1 *",
}
_AT_A_TIME = re.compile(
    r"(?:(?:daily|every day|(?:every |on )?(?P<day>week(?:day|end)|(?:mon|tues|wednes|thurs|fri|satur|sun)day)s?) at "
    r"|at |(?=\d+(?::| ?[ap]m)))(?P<hour>\d\d?)(?::(?P<minute>\d\d))? ?(?P<half>[ap]m)?"
)
_FOR_A_TIME = "For a time of day, write `schedule: daily at 9:30`, `weekdays at 6pm` or a cron line, `30 9 1 * *`"


@dataclass(frozen=True)
class Schedule:
    advice: ClassVar[dict[str, str]] = {
        "interval": "Write `every`.",
        **dict.fromkeys(("files", "file", "path", "paths", "changes"), "Write `watch`."),
        **dict.fromkeys(("event", "events", "only"), "Write `on: added`."),
        **dict.fromkeys(("at", "time"), "Write `schedule: daily at 9:30`."),
    }

    every: str = ""
    cron: str = ""
    watch: list[str] = field(default_factory=list)
    on: list[Literal["added", "changed", "deleted"]] = field(default_factory=list)
    """What must happen to a watched file. With none, anything."""
    webhook: Literal[False, True, "webhook"] = False

    @staticmethod
    def shorthand(value: str) -> str:
        said = value.strip().lower()
        if said == "webhook":
            return "webhook"
        if said.startswith(("~", "/", ".")):
            return "watch"
        is_a_time = _AT_A_TIME.fullmatch(said) or re.match(r"[\d*]\S* +[\d*]", said)
        return "cron" if said.lstrip("@") in _NAMED or is_a_time else "every"

    def __post_init__(self) -> None:
        if not (self.every or self.cron or self.watch or self.webhook):
            raise ValueError("schedule: give it one of every, cron, watch or webhook")
        if self.on and not self.watch:
            raise ValueError("on: it says what must happen to a file, so it needs `watch`")
        try:
            if self.every and self.seconds < SHORTEST_SECONDS:
                raise ValueError(f"it must be {SHORTEST_SECONDS} seconds or more")
        except ValueError as error:
            raise ValueError(f"every: {error}. {_FOR_A_TIME}") from None
        try:
            if self.cron:
                self._cron_after(0, UTC)
        except (CronSimError, StopIteration) as error:
            cause = str(error).lower() or "that time never comes"
            raise ValueError(f"cron: {cause}. Write minute, hour, day, month and weekday, as in 30 9 * * 1-5") from None

    @property
    def seconds(self) -> float:
        said = self.every.strip().lower().removeprefix("every").strip()
        return units.seconds_in(re.sub("^(?=second|min|hour|day|week)", "1 ", said)) if self.every else 0

    def in_words(self) -> str:
        every = f"every {self.every.strip().lower().removeprefix('every').strip()}" * bool(self.every)
        cron = self.cron and CronSim(self._cron_line, datetime.now()).explain()
        places = ", ".join(self.watch)
        watch = f"when a file is {' or '.join(self.on)} in {places}" if self.on else places and f"when {places} changes"
        return "; ".join(filter(None, (every, cron[:1].lower() + cron[1:], watch, "at a webhook" * bool(self.webhook))))

    def next_run(self, standing: Standing, written: float, now: float, zone: tzinfo) -> float | None:
        """It counts from the last run, so however many were missed, one is due. `written` is its file's time."""
        began = standing.began if standing.began <= now + _CLOCK_SLACK else 0  # or the clock has been set back
        times = [max(standing.poked, began + SHORTEST_SECONDS)] if standing.poked else []
        if self.every:
            times.append(began + self.seconds if began else now)
        if self.cron:
            times.append(self._cron_after(max(began, min(now, max(written, standing.resumed))), zone))
        if times and standing.failures and written < began:  # a file that was mended is tried at once
            return max(min(times), began + self._back_off(standing.failures))
        return min(times, default=None)

    def failing(self, failures: int, cause: str) -> str:
        wait = units.duration(self._back_off(failures))
        return f"Failed{f' {failures} times in a row' * (failures > 1)}, and will not try again for {wait}. {cause}"

    def _back_off(self, failures: int) -> float:
        return float(min(LONGEST_BACK_OFF, (self.seconds or 30) * 2 ** min(failures, 20)))

    @property
    def _cron_line(self) -> str:
        said = self.cron.strip().lower()
        if not (time := _AT_A_TIME.fullmatch(said)):
            return _NAMED.get(said.lstrip("@"), self.cron)
        hour, half = int(time["hour"]), time["half"]
        if half and not 1 <= hour <= 12:
            raise CronSimError(f"there is no {hour}{half}")
        days = {"weekday": "1-5", "weekend": "0,6"}.get(time["day"] or "", (time["day"] or "*")[:3])
        return f"{int(time['minute'] or 0)} {hour % 12 + 12 * (half == 'pm') if half else hour} * * {days}"

    def _cron_after(self, moment: float, zone: tzinfo) -> float:
        if len(self._cron_line.split()) != 5:
            raise CronSimError("it needs five fields")
        # In the hour that comes twice, a time of day is found in the first, which may be over.
        times = (each.timestamp() for each in CronSim(self._cron_line, datetime.fromtimestamp(moment, zone)))
        return next(each for each in times if each > moment)
