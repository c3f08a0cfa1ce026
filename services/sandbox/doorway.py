"""`doorway.py PID PORT`: listens on a sandbox's own loopback, and sends the socket back over standard input.

It is a program of its own, since only a process with one thread can join a user namespace.
"""

import ctypes
import fcntl
import os
import socket
import sys

_NS_GET_USERNS = 0xB701


def _join(namespace: int) -> None:
    if ctypes.CDLL(None, use_errno=True).setns(namespace, 0):
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _main(pid: str, port: str) -> None:
    network = os.open(f"/proc/{pid}/ns/net", os.O_RDONLY)
    if os.path.samestat(os.fstat(network), os.stat("/proc/self/ns/net")):
        sys.exit("it has no network namespace that the host can see")
    owner = fcntl.ioctl(network, _NS_GET_USERNS)
    if not os.path.samestat(os.fstat(owner), os.stat("/proc/self/ns/user")):
        _join(owner)
    _join(network)
    listener = socket.socket()
    listener.setsockopt(socket.IPPROTO_IP, 15, 1)  # IP_FREEBIND: its loopback may not be up yet
    listener.bind(("127.0.0.1", int(port)))
    listener.listen(128)
    socket.send_fds(socket.socket(fileno=0), [b"."], [listener.fileno()])


if __name__ == "__main__":
    _main(*sys.argv[1:])
