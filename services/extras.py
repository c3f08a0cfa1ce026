"""What to say when a part needs libraries that the default install leaves out."""

import contextlib
from collections.abc import Iterator

from dwim.services.failure import Failed


@contextlib.contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around the imports."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise lacking(extra) from error


def lacking(extra: str) -> Failed:
    message = (
        f"That needs dwim's extra `{extra}`. In dwim's source folder, install it as you did before, but as "
        f"'.[{extra}]'. For example: pipx install --force '.[{extra}]'"
    )
    return Failed("missing_extra", message, "unavailable")
