"""Where a distribution came from, by the record that installers leave (PEP 610)."""

import json
from dataclasses import dataclass
from importlib.metadata import Distribution
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

DISTRIBUTION = "dwim-shell"


@dataclass(frozen=True)
class Source:
    url: str
    commit: str = ""
    """For one that was installed from a git URL."""
    revision: str = ""
    """The branch or tag that was asked for."""
    is_editable: bool = False

    @property
    def folder(self) -> Path | None:
        parts = urlsplit(self.url)
        return Path(url2pathname(parts.path)) if parts.scheme == "file" and not self.commit else None


def source_of(distribution: Distribution) -> Source | None:
    """None for one that came from an index, by its name."""
    if not (record := json.loads(distribution.read_text("direct_url.json") or "{}")):
        return None
    git = record.get("vcs_info", {})
    is_editable = record.get("dir_info", {}).get("editable", False)
    return Source(record["url"], git.get("commit_id", ""), git.get("requested_revision", ""), is_editable)
