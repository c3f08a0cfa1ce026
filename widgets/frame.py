"""The shell's whole screen as one widget.

With a widget for each part, every change in the prompt's height would repaint the lot, which a slow link feels.
"""

from dwim.widgets.surface import Surface
from dwim.widgets.text import Line


class Frame(Surface):
    def __init__(self) -> None:
        super().__init__()
        self.transcript: list[Line] = []
        self.prompt: list[Line] = []
        self.status: Line = []

    def redraw(self) -> None:
        self.show([*self.transcript, *self.prompt, self.status][-max(self.app.size.height, 1) :])
