"""The network, on loopback only, against servers that the tests start."""

import contextlib
import gzip
import io
import os
import shlex
import socket
import ssl
import subprocess
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, quote, urlsplit

import pytest

from dwim.intents.catalog import network, web
from dwim.services.failure import Failed
from dwim.services.system import reaching, routing
from dwim.services.system.web import fetch
from support import Direct, needs, picture, put, until

BODY = gzip.compress(os.urandom(200_000))


class Obliging(BaseHTTPRequestHandler):
    """Sends the status and the headers that the query names."""

    def do_GET(self):
        self.server.asked.append(self.path)
        headers = {"Content-Length": len(BODY)} | dict(parse_qsl(urlsplit(self.path).query))
        self.send_response(int(headers.pop("status", 200)))
        for name, value in headers.items():
            if value != "none":
                self.send_header(name, value)
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(BODY)
            if "Stall" in headers:
                self.rfile.read(1)

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def serving(tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Obliging) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.asked, server.url = [], f"http{'s' * bool(tls)}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def site():
    with serving() as server:
        yield server


@pytest.fixture
def closed():
    """A port that is the test's own, and refuses."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture
def dwim(home):
    return Direct(home, network, web)


def test_ports_connections_and_interfaces_are_listed(dwim, site):
    assert [row["pid"] for row in dwim.result("port", port=site.server_port).rows] == [os.getpid()]
    assert dwim.call("port", port=70000).failure.code == "bad_argument"
    with socket.create_connection(site.server_address):
        remotes = {row["remote"]: row["pid"] for row in dwim.result("connections").rows}
        assert not dwim.result("connections", name="no-such-program").rows
    assert remotes[f"127.0.0.1:{site.server_port}"] == os.getpid()
    assert {row["name"]: row["state"] for row in dwim.result("interfaces").rows}["lo"] == "up"


def test_routes_and_name_servers_are_read_from_the_systems_files(dwim, home, monkeypatch):
    put(
        home / "route",
        "Iface\neth0 0001A8C0 00000000 0001 0 0 0 00FFFFFF 0 0 0\neth0 00000000 0101A8C0 0003 0 0 0 00000000 0 0 0\n",
    )
    put(home / "ipv6_route", f"fe80{'0' * 28} 40 {'0' * 32} 00 {'0' * 32} 100 1 0 00000001 eth0\n{'0' * 32} 00 {'0' * 32} 00 {'0' * 32} ffffffff 1 0 00200200 lo\n")  # fmt: skip
    monkeypatch.setattr(routing, "TABLES", home)
    assert [(row["to"], row["gateway"]) for row in dwim.result("routes").rows] == [
        ("default", "192.168.1.1"), ("192.168.1.0/24", ""), ("fe80::/64", ""),
    ]  # fmt: skip
    files = (
        put(home / "stub", "# nameserver 192.0.2.9\nnameserver 127.0.0.53\n"),
        put(home / "real", "nameserver 192.0.2.1"),
    )
    monkeypatch.setattr(routing, "RESOLVERS", files)
    assert [row["server"] for row in dwim.result("dns_servers").rows] == ["127.0.0.53", "192.0.2.1"]


def test_names_resolve_both_ways(dwim):
    assert "127.0.0.1" in [row["address"] for row in dwim.result("dns", host="http://localhost/page").rows]
    assert "localhost" in [row["name"] for row in dwim.result("dns", host="127.0.0.1").rows]


@pytest.mark.parametrize("host", ["-f", "a b", "a..b", "x" * 70, "http://", "[::1", "localhost:99999"])
def test_what_is_no_host_is_refused_before_any_look_up(dwim, host):
    assert dwim.call("dns", host=host).failure.code == dwim.call("reachable", host=host).failure.code == "bad_argument"


def test_a_look_up_that_hangs_can_be_stopped(dwim, home, monkeypatch):
    caller, over = replace(dwim.runtime.user(home, "test"), cancel=threading.Event()), threading.Event()
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: caller.cancel.set() or over.wait())
    assert dwim.runtime.gate.call("dns", {"host": "localhost"}, caller).failure.code == "cancelled"
    over.set()


def test_an_open_port_and_a_refusal_both_prove_that_a_host_is_up(dwim, site, closed, monkeypatch):
    assert f"port {site.server_port} is open" in dwim.result("reachable", host=f"{site.url}/page").text
    refused = dwim.result("reachable", host="127.0.0.1", port=closed)
    assert refused.text == f"127.0.0.1 is up, but refuses connections on port {closed}" and refused.data["up"]
    monkeypatch.setattr(reaching, "USUAL_PORTS", (closed, site.server_port))
    assert dwim.result("reachable", host="127.0.0.1").data["port"] == site.server_port


def test_a_port_that_stays_silent_is_given_up_on(dwim, monkeypatch):
    monkeypatch.setattr(reaching, "CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0), backlog=0) as full, socket.create_connection(full.getsockname()):
        answer = dwim.result("reachable", host="127.0.0.1", port=full.getsockname()[1])
    assert (answer.data["up"], answer.data["state"]) == (False, "silent")


def test_an_ssh_alias_is_tried_at_its_real_address(dwim, home, site, closed, monkeypatch):
    needs("ssh")
    monkeypatch.setattr(reaching, "USUAL_PORTS", (closed,))
    put(home / ".ssh/config", f"Host localhost\n  HostName 127.0.0.1\n  Port {site.server_port}\n")
    assert dwim.result("reachable", host="localhost").data["port"] == site.server_port


def test_the_internet_check_looks_at_the_route_first(dwim, site, monkeypatch):
    monkeypatch.setattr(network, "WELL_KNOWN_HOST", site.url)
    monkeypatch.setattr(routing, "routes", lambda caller: [])
    assert "no default route" in dwim.result("reachable").text
    monkeypatch.setattr(routing, "routes", lambda caller: [{"to": "default"}])
    assert dwim.result("reachable").text.startswith("The internet works")


def test_headers_are_shown_with_the_redirects_on_the_way(dwim, site):
    table = dwim.result(
        "headers", url=f"127.0.0.1:{site.server_port}/old?status=301&Location={quote('/new?status=404&X-A=b')}"
    )
    values = {row["name"]: row["value"] for row in table.rows}
    assert (values["status"], values["x-a"]) == ("404 Not Found", "b")
    assert table.note == f"301 Moved Permanently at {site.url}/old · ended at {site.url}/new"


def test_a_download_is_one_write_of_the_very_bytes_and_never_overwrites(dwim, home, site):
    url = f"{site.url}/latest?status=302&Location={quote('/a.tar.gz?Content-Encoding=gzip')}"
    assert [effect.kind for effect in dwim.plan("download", url=url).plan.effects] == ["write"]
    assert not picture(home)
    put(home / "a.tar.gz", "mine")
    assert dwim.call("download", url=url).ok and dwim.call("download", url=url, to="new/b.tgz").ok
    assert (home / "a (2).tar.gz").read_bytes() == (home / "new/b.tgz").read_bytes() == BODY
    assert dwim.call("download", url=url, to="a.tar.gz").failure.code == "exists"
    assert (home / "a.tar.gz").read_text() == "mine"


@pytest.mark.parametrize(
    ("path", "disposition", "name"),
    [
        ("/my%20notes.txt", "inline", "my notes.txt"),
        ("/x", 'attachment; filename="../../.bashrc"', "bashrc"),
        ("/x", "attachment; filename*=UTF-8''caf%C3%A9%1B.txt", "café.txt"),
        ("/x", 'attachment; filename="-rf"', "rf"),
        ("/..%2F..%2Fup.txt", 'attachment; filename=".."', "up.txt"),
        ("/" + "n" * 300 + ".pdf", "inline", "n" * 160 + ".pdf"),
        ("/", "inline", "download"),
    ],
)
def test_the_name_that_a_server_suggests_is_made_safe(dwim, home, site, path, disposition, name):
    url = f"{site.url}{path}?Content-Disposition={quote(disposition)}"
    assert fetch(dwim.runtime.user(home, "test"), url, io.BytesIO()) == name


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("{site}/a?status=404", "http_error"),
        ("{site}/a?status=206", "http_error"),
        ("{site}/a?Content-Length=999999", "truncated"),
        ("{site}/a?Content-Length=999999999999999999", "too_big"),
        ("{site}/a?status=302&Location=%23again", "redirect_loop"),
        ("{site}/a?status=302&Location=file://{home}/a", "bad_argument"),
        ("file://{home}/a", "bad_argument"),
        ("http://127.0.0.1:{closed}/a", "unreachable"),
    ],
)
def test_a_download_that_goes_wrong_leaves_nothing(dwim, home, site, closed, url, code):
    assert dwim.call("download", url=url.format(site=site.url, home=home, closed=closed)).failure.code == code
    assert not picture(home) and not list(home.glob(".local/**/content/*"))


def test_a_body_of_unknown_length_may_take_only_half_of_the_room(dwim, home, site):
    caller, url = dwim.runtime.user(home, "test"), f"{site.url}/a?Content-Length=none"
    assert fetch(caller, url, io.BytesIO(), room=2 * len(BODY)) == "a"
    with pytest.raises(Failed, match="half of the free space"):
        fetch(caller, url, io.BytesIO(), room=2 * len(BODY) - 2)


def test_a_download_reports_progress_and_can_be_stopped_while_the_server_stalls(dwim, home, site):
    reports, stop = [], threading.Event()
    caller = replace(
        dwim.runtime.user(home, "test"), cancel=stop, report=lambda step: reports.append(step) or stop.set()
    )
    outcome = dwim.runtime.gate.call("download", {"url": f"{site.url}/a?Content-Length=1048576&Stall=yes"}, caller)
    assert outcome.failure.code == "cancelled" and reports[0].text.endswith(" of 1 MB")


def test_the_callers_proxy_is_used_except_where_it_says_not(dwim, site):
    with serving() as proxy:
        dwim.env["HTTP_PROXY"] = proxy.url
        dwim.result("headers", url=f"{site.url}/a")
        dwim.env["no_proxy"] = "example.com, 127.0.0.1"
        dwim.result("headers", url=f"{site.url}/b")
    assert (proxy.asked, site.asked) == ([f"{site.url}/a"], ["/b"])


def test_https_needs_a_trusted_certificate_and_never_falls_back_to_http(dwim, home, site):
    needs("openssl")
    making = (
        "req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(["openssl", *making.split()], cwd=home, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(home / "cert", home / "key")
    with serving(tls) as secure:
        assert "CERTIFICATE_VERIFY_FAILED" in dwim.call("download", url=f"{secure.url}/a").failure.message
        dwim.env["SSL_CERT_FILE"] = str(home / "cert")
        assert dwim.call("download", url=f"{secure.url}/a").ok
        assert (
            dwim.call("download", url=f"{secure.url}/a?status=302&Location={site.url}").failure.code
            == "insecure_redirect"
        )


def test_the_offered_server_shares_the_folder_on_loopback(dwim, home, site):
    folder = put(home / "my site/index.html", "hello").parent
    assert dwim.call("serve", port=site.server_port).failure.code == "port_taken"
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    offer, page = dwim.result("serve", folder=folder, port=port), io.BytesIO()
    with subprocess.Popen(shlex.split(offer.command), cwd=home, env=dwim.env) as server:
        try:
            assert [row["address"] for row in until(lambda: dwim.result("port", port=port).rows)] == ["127.0.0.1"]
            assert fetch(dwim.runtime.user(home, "test"), f"127.0.0.1:{port}", page) == "index.html"
        finally:
            server.kill()
    assert page.getvalue() == b"hello" and "Only this machine" in offer.note
