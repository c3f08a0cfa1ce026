"""The keys of the memory pane: typing searches, and the picked memory can be used, pinned, edited or forgotten."""

from collections.abc import Callable

from dwim.shell.keyboard.editing import EDITS
from dwim.shell.keyboard.mode import Mode
from dwim.shell.keys import Press
from dwim.shell.session import Session
from dwim.shell.side_pane import STEPS, SidePane


class Reminiscing(Mode):
    sign = "memory ❯"
    footer = (("Enter", "use"), ("^T", "pin"), ("^E", "edit"), ("^X", "forget"), ("Esc", "close"))

    def __init__(self, session: Session, pane: SidePane, draft: Callable[[str], None]) -> None:
        super().__init__()
        self._session, self._pane, self._draft = session, pane, draft
        pane.show("memory")

    def press(self, press: Press) -> bool:
        pane, row = self._pane, self._pane.picked_row
        if press.name in STEPS:
            pane.pick(STEPS[press.name])
        elif press.name == "ctrl+t" and row:
            self._session.tasks.spawn(pane.call("pin", memory=row["id"]))
        elif press.name in ("enter", "tab", "ctrl+e", "ctrl+x", "escape", "ctrl+c", "ctrl+g", "f2"):
            self.open = False
            pane.close()
            if row and press.name in ("enter", "tab"):
                self._draft(row["text"])
            elif row and press.name == "ctrl+e":
                self._draft(f"/edit_memory {row['id']} {row['text']}")
            elif row and press.name == "ctrl+x":
                self._session.submit(f"/forget {row['id']}")
        else:
            EDITS.get(press.name, lambda editor: editor.insert(press.text))(self.editor)
            pane.ask(search=self.editor.text)
        return True
