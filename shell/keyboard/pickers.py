"""A list that narrows as the user types: earlier lines, and the palette."""

from collections.abc import Callable, Sequence

from dwim.shell.keyboard.editing import EDITS
from dwim.shell.keyboard.mode import Mode
from dwim.shell.keys import Press
from dwim.widgets.prompt import Menu

_STEPS = {"down": 1, "ctrl+n": 1, "ctrl+r": 1, "up": -1, "ctrl+p": -1, "ctrl+s": -1}


class Picker(Mode):
    footer = (("Enter", "choose"), ("↑↓", "move"), ("Esc", "back"))

    def __init__(
        self,
        sign: str,
        find: Callable[[str], Sequence[tuple[str, str]]],
        choose: Callable[[str], None],
        query: str = "",
    ) -> None:
        super().__init__()
        self.sign, self._find, self._choose = sign, find, choose
        self.editor.set(query)
        self.narrow()

    def narrow(self) -> None:
        items = self._find(self.editor.text)
        self.menu, self.hint = Menu(items, 0) if items else None, "" if items else "no match"

    def press(self, press: Press) -> bool:
        menu = self.menu
        if press.name in ("enter", "tab", "escape", "ctrl+c", "ctrl+g"):
            self.open = False
            if menu and press.name in ("enter", "tab"):
                self._choose(menu.items[menu.chosen or 0][0])
        elif press.name in _STEPS and menu:
            menu.chosen = ((menu.chosen or 0) + _STEPS[press.name]) % len(menu.items)
        else:
            EDITS.get(press.name, lambda editor: editor.insert(press.text))(self.editor)
            self.narrow()
        return True
