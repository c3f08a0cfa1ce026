"""The table of corrections, as rows. What they mean is the kernel's business."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from dwim.services.database import Database

FILE = "corrections.db"
MIGRATIONS = [
    "CREATE TABLE corrections (text TEXT PRIMARY KEY, masked TEXT NOT NULL, intent TEXT NOT NULL, "
    "wording TEXT NOT NULL, meant TEXT NOT NULL, time REAL NOT NULL)"
]


@dataclass(frozen=True)
class Row:
    text: str
    masked: str = ""
    intent: str = ""
    wording: str = ""
    meant: str = ""
    time: float = 0


def rows(state: Path) -> list[Row]:
    return [Row(*row) for row in Database(state / FILE, MIGRATIONS).read("SELECT * FROM corrections ORDER BY text")]


def set_row(path: Path, data: Mapping[str, Any], is_kept: bool) -> None:
    """Another correction of the same line is left as it is."""
    database, row = Database(path, MIGRATIONS), Row(**data)
    if is_kept:
        database.write("INSERT OR IGNORE INTO corrections VALUES (?, ?, ?, ?, ?, ?)", *astuple(row))
    else:
        database.write("DELETE FROM corrections WHERE text = ? AND time = ?", row.text, row.time)
