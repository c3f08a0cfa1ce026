"""Ports, connections, addresses, routes, names, and whether a host answers."""

import socket

from dwim import Column, Context, Failed, Offer, Table, Text, capability
from dwim.services.capability.results import Result
from dwim.services.capability.slots import Address, Port, Program
from dwim.services.system import programs, reaching, routing, units

ADDRESS_ECHO = "https://api.ipify.org"
WELL_KNOWN_HOST = "example.com"
_SOCKETS = (Column("port", "number"), Column("protocol"), Column("address"), Column("pid", "number"), Column("command"))


@capability("which ports are open", live=True, shell="ss -tulpn")
def ports(context: Context) -> Table:
    """List the ports that something is listening on."""
    from dwim.services.system.processes import listeners

    rows = listeners()
    return Table(_SOCKETS, rows, "" if rows else "Nothing is listening")


@capability("who is on port 8080", shell="lsof -nP -i :{port}")
def port(context: Context, port: Port) -> Table:
    """Show which process holds a port.

    Use it for what is using, running or listening on one port, such as 3000 or 8080.
    """
    from dwim.services.system.processes import listeners

    reaching.check_port(port)
    rows = [row for row in listeners() if row["port"] == port]
    return Table(_SOCKETS, rows, "" if rows else f"Nothing is listening on port {port}")


@capability("what is {firefox} connected to", live=True)
def connections(context: Context, name: Program | None = None) -> Table:
    """List the established network connections.

    Use it for the open TCP sockets, and who is connected to this machine.
    """
    from dwim.services.system import processes as system

    rows = [row for row in system.connections() if not name or (row["pid"] and system.resembles(row, name))]
    empty = f"{name} has no connection open" if name else "No connection is open"
    columns = (Column("local"), Column("remote"), Column("pid", "number"), Column("name"))
    return Table(columns, rows, units.counted(len(rows), "connection") if rows else empty)


@capability("what's my ip", shell="ip -brief address")
def addresses(context: Context) -> Table:
    """Show this machine's network addresses."""
    import psutil

    families = {socket.AF_INET: "IPv4", socket.AF_INET6: "IPv6"}
    rows = [
        {"interface": interface, "family": families[address.family], "address": address.address}
        for interface, held in psutil.net_if_addrs().items()
        for address in held
        if address.family in families
    ]
    rows.sort(key=lambda row: (row["interface"].startswith("lo"), row["family"]))
    note = "behind a router, the address that the internet sees is another"
    return Table((Column("interface", label=""), Column("family", label=""), Column("address", label="")), rows, note)


@capability("what's my public ip")
def public_address(context: Context) -> Result:
    """Ask an outside service which address it sees."""
    wget = programs.installed(context, "wget") and not programs.installed(context, "curl")
    command = f"{'wget -qO-' if wget else 'curl -fsS'} {ADDRESS_ECHO}; echo"
    return Offer(command, "Ask ipify.org which address it sees")


@capability("list the network interfaces", live=True, shell="ip -s link")
def interfaces(context: Context) -> Table:
    """List the network interfaces, with their state and traffic."""
    import psutil

    held, traffic = psutil.net_if_addrs(), psutil.net_io_counters(pernic=True)
    rows = [
        {
            "name": name,
            "state": "up" if state.isup else "down",
            "mac": next((each.address for each in held.get(name, ()) if each.family == psutil.AF_LINK), None),
            "mtu": state.mtu,
            "received": traffic[name].bytes_recv if name in traffic else None,
            "sent": traffic[name].bytes_sent if name in traffic else None,
        }
        for name, state in sorted(psutil.net_if_stats().items(), key=lambda item: (not item[1].isup, item[0]))
    ]
    columns = (Column("name"), Column("state"), Column("mac"), Column("mtu", "number"))
    return Table((*columns, Column("received", "size"), Column("sent", "size")), rows)


@capability("what's my default gateway", shell="ip route")
def routes(context: Context) -> Table:
    """Show the routing table."""
    rows = routing.routes(context)
    note = "" if any(row["to"] == "default" for row in rows) else "There is no default route"
    return Table((Column("to"), Column("gateway"), Column("interface")), rows, note)


@capability("what does {example.com} resolve to", shell="getent hosts {host}")
def dns(context: Context, host: Address) -> Table:
    """Resolve a name to its addresses, or an address to its name."""
    name = reaching.split(host)[0]
    if reaching.is_address(name):
        rows = [{"name": found, "address": name} for found in reaching.names_of(context, name)]
    else:
        rows = [{"name": name, "address": address} for address in reaching.resolve(context, name)]
    return Table((Column("name", label=""), Column("address", label="")), rows, "" if rows else f"{name} has no name")


@capability("which dns servers do i use", shell="cat /etc/resolv.conf")
def dns_servers(context: Context) -> Table:
    """Show the DNS servers that this machine asks."""
    rows = routing.name_servers()
    return Table((Column("server"), Column("from")), rows, "" if rows else "No DNS server is configured")


@capability("is {example.com} up")
def reachable(context: Context, host: Address | None = None, port: Port | None = None) -> Text:
    """Check whether a host, a site or a port answers; with none, the internet.

    Use it to ping a server, or for whether a website is up or down, or you are online.
    """
    if host or port is not None:
        return _verdict(context, reaching.probe(context, host or "localhost", port))
    if not any(row["to"] == "default" for row in routing.routes(context)):
        return _offline(context, "this machine has no default route. Check the cable or the Wi-Fi.")
    try:
        answer = reaching.probe(context, WELL_KNOWN_HOST, None)
    except Failed:
        context.pulse()
        return _offline(context, f"there is a route, but {WELL_KNOWN_HOST} does not resolve. Check the DNS servers.")
    if answer.state != "open":
        return _offline(context, f"names resolve, but {WELL_KNOWN_HOST} cannot be reached. Check the router.")
    return Text(f"The internet works: {answer.host} answered in {answer.ms:.0f} ms", _data(answer))


def _verdict(context: Context, answer: reaching.Answer) -> Text:
    ports, time = ", ".join(map(str, answer.tried)), f"({answer.ms:.0f} ms)"
    text = {
        "open": f"{answer.host} is up: port {answer.port} is open {time}",
        "refused": f"{answer.host} is up, but refuses connections on port {answer.port}",
        "ping": f"{answer.host} is up: it answers ping, though not on port {ports}",
        "unroutable": f"There is no way from here to {answer.host}",
        "silent": f"{answer.host} did not answer on port {ports}: it is down, or behind a firewall",
    }[answer.state]
    return Text(text, _data(answer), "" if answer.up else _proxy_note(context))


def _data(answer: reaching.Answer) -> dict[str, object]:
    return {"up": answer.up} | answer._asdict()


def _offline(context: Context, reason: str) -> Text:
    return Text(f"No internet: {reason}", {"up": False}, _proxy_note(context))


def _proxy_note(context: Context) -> str:
    proxied = any(name.lower() in ("https_proxy", "http_proxy", "all_proxy") for name in context.env)
    return "this was tried directly, not through your proxy" * proxied
