"""Time zones by the names that people use for them."""

import os
import re
import unicodedata
import zoneinfo
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from pathlib import Path

from dwim.services.failure import Failed

# An abbreviation stands for its region's clock, whichever of summer and winter time it names.
_ALSO_CALLED = {
    "America/Los_Angeles": "pst pdt pt pacific california la sf san_francisco seattle portland san_diego "
        "las_vegas west_coast",
    "America/Denver": "mst mdt mt mountain colorado utah",
    "America/Chicago": "cst cdt ct central texas austin dallas houston minneapolis",
    "America/New_York": "est edt et eastern nyc ny new_york_city boston miami atlanta washington dc "
        "florida philadelphia east_coast",
    "America/Toronto": "montreal ottawa", "America/Sao_Paulo": "brazil rio rio_de_janeiro brt",
    "Pacific/Honolulu": "hawaii",
    "Europe/London": "bst uk england britain scotland edinburgh manchester",
    "Europe/Berlin": "cet cest central_european munich frankfurt hamburg", "Europe/Athens": "eet eest",
    "Europe/Madrid": "spain barcelona", "Europe/Rome": "milan", "Europe/Zurich": "geneva", "Europe/Moscow": "msk",
    "Asia/Kolkata": "ist delhi new_delhi mumbai bangalore bengaluru chennai hyderabad "
        "pune", "Asia/Tokyo": "jst osaka kyoto",
    "Asia/Shanghai": "china beijing shenzhen", "Asia/Seoul": "kst korea south_korea", "Asia/Singapore": "sgt",
    "Asia/Hong_Kong": "hkt", "Asia/Ho_Chi_Minh": "hanoi", "Asia/Jerusalem": "tel_aviv", "Asia/Dubai": "uae abu_dhabi",
    "Australia/Sydney": "aest aedt", "Pacific/Auckland": "nzst nzdt wellington", "Africa/Johannesburg": "cape_town",
    "UTC": "gmt zulu z",
}  # fmt: skip


def zone_called(name: str) -> tzinfo:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    key = re.sub(r"^the | (?:time(?: ?zone)?)$", "", plain).replace(" ", "_")
    if offset := re.fullmatch(r"(?:utc|gmt)_?([-+])(1[0-4]|0?\d)(?::?([0-5]\d))?", key):
        return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    if known := _zones().get(key) or _zones().get(key.partition(",")[0]):
        return zoneinfo.ZoneInfo(known)
    raise Failed(
        "not_found", f"I do not know one time zone for {name}. Name a large city near it, or an offset such as UTC+2."
    )


def local_zone(env: Mapping[str, str]) -> tzinfo:
    name = env.get("TZ", "").lstrip(":") or os.path.realpath("/etc/localtime").partition("zoneinfo/")[2]
    try:
        return zoneinfo.ZoneInfo(name)
    except (ValueError, OSError, zoneinfo.ZoneInfoNotFoundError):
        return datetime.now().astimezone().tzinfo or UTC


@cache
def _zones() -> dict[str, str]:
    names = sorted(zoneinfo.available_timezones())
    zones = {name.lower().rpartition("/")[2]: name for name in names} | {name.lower(): name for name in names}
    return _countries() | zones | {word: name for name, words in _ALSO_CALLED.items() for word in words.split()}


def _countries() -> dict[str, str]:
    """Those with one zone, from the tables beside the system's zones."""
    for folder in (Path(folder) for folder in zoneinfo.TZPATH if Path(folder, "zone.tab").exists()):
        zones, countries = (
            [line.split("\t") for line in (folder / name).read_text().splitlines() if line[:1] != "#"]
            for name in ("zone.tab", "iso3166.tab")
        )
        by_code = {code: [row[2] for row in zones if row[0] == code] for code, _ in countries}
        return {
            name.lower().replace(" ", "_"): by_code[code][0] for code, name in countries if 0 < len(by_code[code]) < 3
        }
    return {}
