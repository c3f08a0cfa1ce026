"""Keys: from the environment, the system's keyring or a private file, in that order. Never from config.yaml."""

import contextlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from dwim.services.capability import fence
from dwim.services.config.folders import Folders, write_whole
from dwim.services.events.redact import keep_out
from dwim.services.failure import Failed

FILE = "keys.yaml"
IN_KEYRING = "(in the keyring)"
"""What the file holds in place of such a key, so that it can be listed, and a locked keyring asked only for its own."""
_SERVICE = "dwim"
_taught: set[tuple[Path, int]] = set()


@dataclass(frozen=True)
class KeysFile:
    version: Literal[1] = 1
    keys: dict[str, str] = field(default_factory=dict)


class Keys:
    def __init__(self, env: Mapping[str, str]) -> None:
        self._env, self.path = env, Folders.of(env).config / FILE

    def get(self, name: str) -> str | None:
        value = self._env.get(name) or self.stored().get(name)
        if value == IN_KEYRING:
            with _keyring_for(name):
                import keyring

                value = keyring.get_password(_SERVICE, name)
        keep_out([value or ""])
        return value

    def stored(self) -> dict[str, str]:
        """From here on, the redactor knows them."""
        return read_keys(self.path) if self.path.exists() else {}

    def teach_the_redactor(self) -> None:
        """It costs one stat while the file stays as it is."""
        with contextlib.suppress(Failed, OSError), fence.around(None):
            if (stamp := (self.path, self.path.stat().st_ctime_ns)) not in _taught:
                _taught.add(stamp)
                self.stored()

    def set(self, name: str, value: str, in_file: bool = False) -> str:
        """Returns where it went."""
        if not re.fullmatch(r"[A-Za-z_]\w{0,99}", name):
            raise Failed("bad_argument", "A key is named like a variable, such as OPENAI_API_KEY.")
        if not value or not value.isprintable():
            raise Failed("bad_argument", "A key is one line of text. Nothing was stored.")
        keys = self.stored()
        if not in_file:
            with contextlib.suppress(Failed), _keyring_for(name):
                import keyring

                keyring.set_password(_SERVICE, name, value)
                value = IN_KEYRING
        self._save(keys | {name: value})
        return "the system's keyring" if value == IN_KEYRING else str(self.path)

    def remove(self, name: str) -> None:
        keys = self.stored()
        if name not in keys:
            raise Failed("not_found", f"No key called {name} is stored. `dwim keys` lists them.")
        if keys.pop(name) == IN_KEYRING:
            with _keyring_for(name):
                import keyring

                if keyring.get_password(_SERVICE, name) is not None:
                    keyring.delete_password(_SERVICE, name)
        self._save(keys)

    def _save(self, keys: dict[str, str]) -> None:
        """Not as a plan: that would leave a key in the journal and in the trash."""
        import yaml

        text = yaml.safe_dump({"version": 1, "keys": keys}, sort_keys=False)
        write_whole(self.path.resolve(), text.encode(), durable=True)


def read_keys(path: Path) -> dict[str, str]:
    from dwim.services.config.yaml_file import load_yaml

    if path.stat().st_mode & 0o077:
        raise Failed("open_keys", f"Other users can reach {path}, so dwim does not use it. Run: chmod 600 {path}")
    try:
        keys = load_yaml(path, KeysFile).keys
    except Failed as error:  # its message could quote a key
        place = re.match(r".*?, line \d+", str(error))
        advice = "Under `keys:`, each line is `NAME: value`."
        raise Failed("bad_config", f"{place[0] if place else path} cannot be read. {advice}") from None
    keep_out(value for value in keys.values() if value != IN_KEYRING)
    return keys


@contextlib.contextmanager
def _keyring_for(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each back end has errors of its own
        message = f"The keyring, where {name} belongs, is locked or out of reach. Unlock it, or export {name}."
        raise Failed("no_keyring", message, "unavailable", retryable=True) from error
