import pytest

from support import put


@pytest.fixture
def project(user):
    user.cwd = user.cwd / "project"
    put(user.cwd / "app.py", "colour = 1\r\nprint(colour)\r\n"), put(user.cwd / "old/junk.txt", "junk")
    return user.cwd
