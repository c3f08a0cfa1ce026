import os
import shutil
import tempfile
from dataclasses import replace

import pytest
from hypothesis import settings

from dwim.intents.learning import building
from dwim.intents.learning.model import Layers
from dwim.services.config.folders import Folders
from dwim.services.daemons import starting
from dwim.services.failure import Failed
from dwim.services.models.encoder import Encoder
from dwim.shell.wiring import Runtime
from scripted import Scripted, set_models
from support import Tmux, environment, needs

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--fail-on-skip", action="store_true", help="a skipped test fails")
    parser.addoption("--update-snapshots", action="store_true", help="rewrite snapshots/")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--fail-on-skip"):
        report.outcome, report.longrepr = "failed", f"skipped: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def kernel(tmp_path_factory):
    """With the real embedding model, which the first run downloads."""
    runtime = Runtime(environment(tmp_path_factory.mktemp("kernel")))
    kernel = runtime.kernel
    try:
        encoder = Encoder(runtime.find_model())
        if not Layers.read(building.SHIPPED, building.fingerprint(runtime.registry, encoder)):
            pytest.exit("The phrases have changed, and every test would learn them anew. Run `make layers`.", 1)
        kernel.english.load()
    except Failed as error:
        pytest.fail(str(error))
    return kernel


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    yield tmp_path / "home"
    starting.stop(Folders.of(environment(tmp_path / "home")).state)


class User:
    """Types lines at a dwim in this process."""

    def __init__(self, home, kernel):
        self.runtime, self.cwd = Runtime(environment(home)), home
        self.runtime.registry, self.kernel = kernel.english.registry, self.runtime.kernel
        self.kernel.english.model = kernel.english.load()

    @property
    def caller(self):
        return replace(self.runtime.user(self.cwd), session="test")

    def ask(self, text):
        route = self.kernel.route(text, self.runtime.surroundings(self.cwd))
        assert route.kind != "shell", text
        return self.runtime.conversation.take(route, self.caller)

    def pick(self, turn, number):
        return self.runtime.conversation.answer(turn, number, self.caller)

    def text(self, line):
        return self.done(line).result.text

    def do(self, text):
        """The outcome, with its plan applied."""
        turn = self.ask(text)
        return (self.runtime.conversation.answer(turn, 1, self.caller) if turn.outcome.approval else turn).outcome

    def done(self, text):
        outcome = self.do(text)
        assert outcome.ok, outcome.failure
        return outcome

    def paths(self, text):
        return [os.path.relpath(row["path"], self.cwd) for row in self.done(text).result.rows]


@pytest.fixture
def user(home, kernel):
    return User(home, kernel)


@pytest.fixture
def walls():
    needs("bwrap")


@pytest.fixture
def tmux(home, kernel):
    needs("tmux")
    folder = tempfile.mkdtemp()  # short, as a socket's path must be
    server = Tmux(home, f"{folder}/tmux")
    yield server
    server("kill-server")
    shutil.rmtree(folder)


@pytest.fixture(params=["bash", "zsh", "fish"])
def shell(request, home):
    needs(request.param)
    (home / ".zshrc").touch()  # without one, zsh opens its set-up wizard
    (home / ".local/share/fish/generated_completions").mkdir(parents=True)  # or fish parses every man page
    return request.param


@pytest.fixture
def scripted():
    """Makes scripted model servers."""
    servers = []
    yield lambda *script, **options: servers.append(Scripted(*script, **options)) or servers[-1]
    for server in servers:
        server.shutdown(), server.server_close()


@pytest.fixture
def model(home, scripted):
    """Makes one the only model of this home."""

    def set_up(*script, **entry):
        set_models(home, {"fake": (server := scripted(*script)).entry(**entry)})
        return server

    return set_up
