import pytest

from dwim.shell.remote.reception import Reception


@pytest.fixture
def reception(user):
    """In the home of `user`, who stands for the terminal: `user.do("/review 1")` approves request 1."""
    reception = Reception(user.runtime, user.cwd)
    yield reception
    reception.close()
