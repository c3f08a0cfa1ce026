import shutil
import tempfile
from pathlib import Path

import pytest
from scenes import sandboxing

from support import needs


@pytest.fixture(params=["bubblewrap", "podman"])
def backend(request):
    needs({"bubblewrap": "bwrap", "podman": "runc"}[request.param])
    return request.param


@pytest.fixture
def configured(home, backend):
    """runc, since the crun of some distributions cannot use a mixed cgroup hierarchy."""
    own = f"sandbox: {backend}\n" + "sandbox_runtime: runc\n" * (backend == "podman")
    return lambda config="": sandboxing(home, own + config)


@pytest.fixture
def dwim(configured):
    return configured()


@pytest.fixture
def elsewhere():
    """A folder of the test's own that is in neither the home nor /tmp."""
    folder = Path(tempfile.mkdtemp(dir="/var/tmp"))
    yield folder
    shutil.rmtree(folder)
