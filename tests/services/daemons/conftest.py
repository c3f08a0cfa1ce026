import pytest

from support import put


@pytest.fixture
def daemon(home):
    """Writes a daemon's file."""
    return lambda text, name="watch": put(home / f".config/dwim/daemons/{name}.yaml", text)
