"""The system calls that lead out of a namespace sandbox, as a filter for bubblewrap.

A socket file can be reached through a read-only mount and from another network namespace, and a filter cannot
read the path that a program connects to. So no Unix socket can be made at all, but for a connected pair.
"""

import errno
import os
import struct
from typing import NamedTuple

SOCKET_REFUSED = errno.EPFNOSUPPORT
"""No program expects it, so it shows in the output as it is."""

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _FIRST_ARGUMENT, _SECOND_ARGUMENT = 0, 4, 16, 24
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000
_X32, _IO_URING_SETUP = 0x40000000, 425
_AF_UNIX, _AF_NETLINK, _AF_VSOCK, _SOCK_STREAM, _SOCK_SEQPACKET = 1, 16, 40, 1, 5


class _Calls(NamedTuple):
    architecture: int
    socket: int
    socketpair: int
    keyring: tuple[int, ...]


MACHINES = {
    "x86_64": _Calls(0xC000003E, 41, 53, (248, 249, 250)),
    "aarch64": _Calls(0xC00000B7, 198, 199, (217, 218, 219)),
}


def program(local_only: bool = False) -> bytes:
    """With `local_only`, the one kind of socket is that through which the kernel describes the network."""
    calls = MACHINES[os.uname().machine]
    # Each step is its label, its operation and operand, and where a true and a false test lead.
    steps = [
        ("", _LOAD, _ARCHITECTURE, "", ""),
        ("", _IF_EQUAL, calls.architecture, "", "absent"),
        ("", _LOAD, _NUMBER, "", ""),
        ("", _IF_AT_LEAST, _X32, "absent", ""),
        *(("", _IF_EQUAL, number, "absent", "") for number in (_IO_URING_SETUP, *calls.keyring)),
        ("", _IF_EQUAL, calls.socketpair, "pair", ""),
        ("", _IF_EQUAL, calls.socket, "", "allow"),
        ("", _LOAD, _FIRST_ARGUMENT, "", ""),
        *[("", _IF_EQUAL, _AF_NETLINK, "allow", "refuse")] * local_only,
        ("", _IF_EQUAL, _AF_UNIX, "refuse", ""),
        ("", _IF_EQUAL, _AF_VSOCK, "refuse", "allow"),
        ("pair", _LOAD, _SECOND_ARGUMENT, "", ""),  # one half of a datagram pair could send to any path
        ("", _AND, 0xF, "", ""),
        ("", _IF_EQUAL, _SOCK_STREAM, "allow", ""),
        ("", _IF_EQUAL, _SOCK_SEQPACKET, "allow", "refuse"),
        ("allow", _RETURN, _ALLOW, "", ""),
        ("refuse", _RETURN, _FAIL | SOCKET_REFUSED, "", ""),
        ("absent", _RETURN, _FAIL | errno.ENOSYS, "", ""),
    ]
    places = {step[0]: index for index, step in enumerate(steps)}
    return b"".join(
        struct.pack("=HBBI", code, *(places[label] - index - 1 if label else 0 for label in jumps), operand)
        for index, (_, code, operand, *jumps) in enumerate(steps)
    )
