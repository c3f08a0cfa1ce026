"""The mouse is the program's if it asked for it. Otherwise the wheel scrolls, and a drag selects and copies."""

from dwim.services.terminal.emulator import APPLICATION_CURSOR
from dwim.shell.keyboard.mode import Screen
from dwim.shell.keys import Press
from dwim.shell.session import Session

_CLICKS, _DRAGS, _MOVES, _SGR_FORMAT = 1000, 1002, 1003, 1006
_MOVING, _WHEEL, _MODIFIERS = 32, 64, 28
_WHEEL_ROWS = 3


def handle_mouse(press: Press, session: Session, screen: Screen) -> None:
    button, x, y = (int(number[:6]) for number in press.raw[3:-1].split(";"))
    released, shell, transcript = press.raw.endswith("m"), session.shell, screen.transcript
    mode = shell.emulator.mode
    if session.keys_go_to_shell and any(map(mode, (_CLICKS, _DRAGS, _MOVES))):
        y -= 0 if shell.block.fullscreen else transcript.plan.height - len(shell.block.live)
        if 0 < y <= shell.emulator.rows and (not button & _MOVING or mode(_DRAGS) or mode(_MOVES)):
            old_style = b"\x1b[M" + bytes(min(255, 32 + value) for value in (3 if released else button, x, y))
            shell.send(f"\x1b[<{button};{x};{y}{press.raw[-1]}".encode() if mode(_SGR_FORMAT) else old_style)
    elif button & ~_MODIFIERS in (_WHEEL, _WHEEL + 1):
        if session.keys_go_to_shell and shell.emulator.alternate:  # as terminals do, so that less scrolls
            shell.send(
                ((b"\x1bO" if mode(APPLICATION_CURSOR) else b"\x1b[") + (b"B" if button & 1 else b"A")) * _WHEEL_ROWS
            )
        else:
            transcript.scroll_rows(_WHEEL_ROWS if button & 1 else -_WHEEL_ROWS)
    elif button & 3 == 0:
        if not released:
            transcript.select(x - 1, y - 1, extending=bool(button & _MOVING))
        elif text := transcript.take_selection():
            screen.copy(text)
