"""The routing table and the DNS servers."""

import ipaddress
import re
import sys
from pathlib import Path

from dwim.services.capability.context import Caller
from dwim.services.system import programs
from dwim.services.system.devices import fact

TABLES = Path("/proc/net")
RESOLVERS = (Path("/etc/resolv.conf"), Path("/run/systemd/resolve/resolv.conf"))
_UP, _REJECT, _LOCAL = 0x1, 0x200, 0x80000000


def routes(caller: Caller) -> list[dict[str, str]]:
    """The default ones first."""
    if sys.platform == "linux":
        found = _version_4() + _version_6()
    else:
        lines = map(str.split, programs.output(caller, "netstat", "-rn").splitlines())
        found = [(words[0], words[1], words[3]) for words in lines if len(words) > 3 and words[2].startswith("U")]
    rows = [{"to": to, "gateway": gateway, "interface": interface} for to, gateway, interface in dict.fromkeys(found)]
    return sorted(rows, key=lambda row: row["to"] != "default")


def _version_4() -> list[tuple[str, str, str]]:
    def address(digits: str) -> ipaddress.IPv4Address:
        return ipaddress.IPv4Address(int(digits, 16).to_bytes(4, sys.byteorder))

    found = []
    for interface, to, via, flags, _, _, _, mask, *_ in map(str.split, fact(TABLES / "route").splitlines()[1:]):
        if int(flags, 16) & (_UP | _REJECT) == _UP:
            found.append(_route(address(to), int(mask, 16).bit_count(), address(via), interface))
    return found


def _version_6() -> list[tuple[str, str, str]]:
    found = []
    for to, length, _, _, via, *_, flags, interface in map(str.split, fact(TABLES / "ipv6_route").splitlines()):
        network, gateway = ipaddress.IPv6Address(int(to, 16)), ipaddress.IPv6Address(int(via, 16))
        if int(flags, 16) & (_UP | _REJECT | _LOCAL) == _UP and not network.is_multicast:
            found.append(_route(network, int(length, 16), gateway, interface))
    return found


def _route(
    network: object, length: int, gateway: ipaddress.IPv4Address | ipaddress.IPv6Address, interface: str
) -> tuple[str, str, str]:
    return f"{network}/{length}" if length else "default", "" if gateway.is_unspecified else str(gateway), interface


def name_servers() -> list[dict[str, str]]:
    """Where the first is systemd's local stub, also the servers behind it."""
    own, behind = (
        [{"server": server, "from": str(path)} for server in re.findall(r"(?m)^\s*nameserver\s+(\S+)", fact(path))]
        for path in RESOLVERS
    )
    return own + behind if any(row["server"] == "127.0.0.53" for row in own) else own
