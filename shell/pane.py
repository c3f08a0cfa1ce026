"""`dwim pane NAME`: one of dwim's views alone, kept up to date, to fill a tmux pane."""

import asyncio
from datetime import datetime

from rich.segment import Segment
from textual.app import App, ComposeResult

from dwim.intents.exchange import Exchange, Turn
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.view import View
from dwim.services.failure import Failed
from dwim.shell.background import in_thread
from dwim.shell.wiring import Runtime, current_directory
from dwim.widgets.answer import answer_lines
from dwim.widgets.surface import Surface
from dwim.widgets.text import BOLD, keys_line

REFRESH_SECONDS = 2


class PaneApp(App[None], inherit_bindings=False):
    BINDINGS = (("q,escape,ctrl+c", "quit"),)  # type: ignore[assignment]
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, runtime: Runtime, name: str) -> None:
        super().__init__(ansi_color=True)
        self.theme = "ansi-dark"
        self._runtime, self._capability, self._user = runtime, name, runtime.user(current_directory())
        self._surface, self._outcome = Surface(), Outcome()

    def compose(self) -> ComposeResult:
        yield self._surface

    def on_mount(self) -> None:
        self.run_worker(self._follow())

    def on_resize(self) -> None:
        self.call_next(self._draw)

    async def _follow(self) -> None:
        gate = self._runtime.gate
        self._outcome = await in_thread(lambda: gate.call(self._capability, {}, self._user))
        while True:
            self._draw()
            await asyncio.sleep(REFRESH_SECONDS)
            self._outcome = await in_thread(lambda: gate.read_again(self._capability, self._user))

    def _draw(self) -> None:
        view = View(self.size.width, str(self._user.cwd), str(self._user.home), datetime.now())
        title = [Segment(f"{self._capability.replace('_', ' ')}   ", BOLD), *keys_line(("q", "close"))]
        self._surface.show([title, *answer_lines(Exchange("", Turn(self._outcome)), view)])


def run_pane(runtime: Runtime, name: str) -> int:
    names = [capability.name for capability in runtime.registry if capability.live]
    if name.replace("-", "_") not in names:
        raise Failed("unknown_pane", f"There is no pane called {name}. The panes are: {', '.join(names)}.")
    PaneApp(runtime, name.replace("-", "_")).run()
    return 0
