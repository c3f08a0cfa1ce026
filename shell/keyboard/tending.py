"""The keys of the daemons pane. Any other key closes it, and is the prompt's."""

from dwim.shell.keyboard.mode import Mode
from dwim.shell.keys import Press
from dwim.shell.session import Session
from dwim.shell.side_pane import STEPS, SidePane


class Tending(Mode):
    sign = "daemons ❯"
    footer = (("Enter", "review or log"), ("^R", "run"), ("^T", "pause or enable"), ("Esc", "close"))

    def __init__(self, session: Session, pane: SidePane) -> None:
        super().__init__()
        self._session, self._pane = session, pane
        pane.show("daemons")

    def press(self, press: Press) -> bool:
        pane, row, spawn = self._pane, self._pane.picked_row, self._session.tasks.spawn
        if press.name in STEPS:
            pane.pick(STEPS[press.name])
        elif row and press.name == "ctrl+r":
            spawn(pane.call("daemon_run", name=row["name"]))
        elif row and press.name == "ctrl+t" and row["state"] != "off":
            spawn(pane.call("daemon_enable" if row["state"] == "paused" else "daemon_pause", name=row["name"]))
        elif press.name == "f2":
            self.open = False
            return False
        else:
            self.open = False
            pane.close()
            if row and press.name == "ctrl+t":
                self._session.submit(f"/daemon_enable {row['name']}")
            elif row and press.name == "enter":
                self._session.submit(f"/review {row['waiting'][0]}" if row["waiting"] else f"/daemon_log {row['name']}")
            return press.name in ("ctrl+t", "enter", "escape", "ctrl+c", "ctrl+g")
        return True
