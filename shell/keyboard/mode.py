"""What the keyboard needs of the screen, and what it needs of a mode that takes the keys for a while."""

from typing import Protocol

from dwim.shell.keys import Press
from dwim.shell.side_pane import SidePane
from dwim.widgets.editor import Editor
from dwim.widgets.prompt import Menu
from dwim.widgets.transcript import Transcript


class Screen(Protocol):
    help_from: int | None
    """The first line of the help that is in sight, while it is open."""
    transcript: Transcript
    pane: SidePane

    def uncover(self) -> None:
        """Closes the pane if it hides the transcript."""

    def copy(self, text: str) -> None: ...


class Mode:
    sign = ""
    """Shown in place of the prompt's own, before the mode's own text."""
    footer: tuple[tuple[str, str], ...] = ()
    hint = ""
    menu: Menu | None = None

    def __init__(self) -> None:
        self.editor = Editor()
        self.open = True

    def press(self, press: Press) -> bool:
        """False if the key ends the mode, and is then the prompt's."""
        raise NotImplementedError
