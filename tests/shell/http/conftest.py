import pytest

from dwim.shell.remote.reception import Reception
from serving import serving


@pytest.fixture
def reception(user):
    reception = Reception(user.runtime, user.cwd)
    yield reception
    reception.close()


@pytest.fixture
def served(reception):
    with serving(reception) as served:
        yield served
