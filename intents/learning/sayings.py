"""The user's own phrases, in phrases.yaml: "when I say ship it, run git push"."""

import re
from pathlib import Path

from dwim.services.config.phrases import FILE, SayingsFile
from dwim.services.failure import Failed, Failure


def key_of(text: str) -> str:
    return " ".join(re.sub(r"[.!?]+$", "", text.strip().removeprefix("?")).lower().replace("’", "'").split())


def read_sayings(config: Path) -> dict[str, str]:
    if not (config / FILE).exists():
        return {}
    from dwim.services.config.yaml_file import load_yaml

    return {key_of(said): line for said, line in load_yaml(config / FILE, SayingsFile).phrases.items()}


class Sayings:
    def __init__(self, config: Path) -> None:
        self.problem: Failure | None = None
        self._config, self._seen = config, (0, 0)
        self._lines: dict[str, str] = {}

    def expand(self, text: str) -> str:
        """The line that a phrase stands for, or else the text itself. A broken file holds no phrases."""
        try:
            status = (self._config / FILE).stat()
            if (status.st_mtime_ns, status.st_ino) != self._seen:
                self._seen, self._lines, self.problem = (status.st_mtime_ns, status.st_ino), {}, None
                self._lines = read_sayings(self._config)
        except OSError:
            return text
        except Failed as error:
            self.problem = error.failure
        return text if text.lstrip().startswith("!") else self._lines.get(key_of(text), text)
