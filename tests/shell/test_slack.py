"""The real Slack SDK, against a scripted Slack on loopback."""

import itertools
import json
import threading
from dataclasses import replace

import pytest
from aiohttp import web

from dwim.services.failure import Failed
from dwim.services.system.waiting import started
from dwim.shell.slack.bridge import Bridge
from dwim.shell.slack.messages import typed
from serving import approve
from support import PATIENCE, put, until

ANN, BOB, STRANGER = "U0ANN", "U0BOB", "U0EVE"


class Slack:
    def __init__(self):
        self.sockets, self.acknowledged, self.messages, self._count = [], [], {}, itertools.count(1)
        started(self._start()).result(PATIENCE)

    async def _start(self):
        app = web.Application()
        app.add_routes([web.post("/api/{method}", self._api), web.get("/link", self._link)])
        self.runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0).start()
        self.address = f"127.0.0.1:{self.runner.addresses[0][1]}"

    async def _api(self, request):
        if "good" not in request.headers["Authorization"]:
            return web.json_response({"ok": False, "error": "invalid_auth"})
        if request.match_info["method"].startswith("chat."):
            message = {"ts": f"{next(self._count)}.0", **await request.json()}
            self.messages[message["ts"]] = self.messages.get(message["ts"], {}) | message
            return web.json_response({"ok": True, "ts": message["ts"]})
        return web.json_response({"ok": True, "user_id": "U0BOT", "url": f"ws://{self.address}/link"})

    async def _link(self, request):
        await (socket := web.WebSocketResponse()).prepare(request)
        await socket.send_json({"type": "hello"})
        self.sockets.append(socket)
        async for message in socket:
            self.acknowledged.append(json.loads(message.data)["envelope_id"])
        return socket

    def send(self, kind, payload):
        envelope = {"type": kind, "envelope_id": f"e{next(self._count)}", "payload": payload}
        started(self.sockets[-1].send_json(envelope)).result(PATIENCE)
        until(lambda: envelope["envelope_id"] in self.acknowledged)

    def say(self, user, text, thread=None):
        event = {
            "type": "app_mention",
            "user": user,
            "text": f"<@U0BOT> {text}",
            "channel": "C1",
            "ts": f"{next(self._count)}.0",
            "thread_ts": thread,
        }
        self.send("events_api", payload := {"event_id": event["ts"], "event": event})
        return payload

    def click(self, user, message, label):
        (action,) = [each for each in message["blocks"][1]["elements"] if each["text"]["text"] == label]
        click = {"user": {"id": user}, "channel": {"id": message["channel"]}, "message": message}
        self.send(
            "interactive", click | {"type": "block_actions", "actions": [action | {"action_ts": next(self._count)}]}
        )

    def shows(self, text):
        return until(
            lambda: [m for m in [*self.messages.values()] if text in json.dumps(m["blocks"], ensure_ascii=False)],
            lambda: self.messages,
        )[-1]


@pytest.fixture
def slack(reception, home, monkeypatch):
    for name in ("HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"):
        monkeypatch.delenv(name, raising=False)
    slack = Slack()
    put(
        home / ".config/dwim/slack.yaml",
        f"users: [{ANN}, {BOB.lower()}]\nchannel: C9\nurl: http://{slack.address}/api\n",
    )
    reception.runtime.env |= {"SLACK_BOT_TOKEN": "xoxb-good", "SLACK_APP_TOKEN": "xapp-good"}
    yield slack
    started(slack.runner.cleanup()).result(PATIENCE)


@pytest.fixture
def bridge(slack, reception):
    bridge = Bridge(reception)
    (thread := threading.Thread(target=bridge.run, daemon=True)).start()
    until(lambda: slack.sockets)
    yield
    bridge.stop.set()
    thread.join(PATIENCE)


def test_a_thread_is_a_session_and_nobody_approves_their_own(slack, bridge, home):
    old = put(home / "<!channel> old.log")
    thread = slack.say(ANN, "find the log files")["event"]["ts"]
    found = slack.shows("<!channel> old.log")
    assert found["thread_ts"] == thread and found["blocks"][0]["type"] == "rich_text" and "<" not in found["text"]
    slack.say(ANN, "trash those", thread)
    slack.click(ANN, slack.shows("dwim approve 1"), "Review")
    review = slack.shows("slack:u0ann asks")
    slack.click(STRANGER, review, "Approve"), slack.click(ANN, review, "Approve")
    slack.shows("cannot approve its own request")
    assert old.exists()
    slack.click(BOB, review, "Approve")
    slack.shows("Answered by U0BOB")
    assert not old.exists()
    until(lambda: "dwim approve 1" not in json.dumps([*slack.messages.values()][1]))
    slack.click(ANN, [*slack.messages.values()][1], "Undo")
    until(old.exists)


def test_a_repeat_and_a_stranger_are_not_heard_and_a_reconnect_loses_nothing(slack, bridge, home):
    first = slack.say(ANN, "echo one")
    slack.shows("one")
    slack.send("events_api", first), slack.say(STRANGER, "echo stranger")
    started(slack.sockets[-1].send_json({"type": "disconnect", "reason": "refresh_requested"}))
    until(lambda: len(slack.sockets) == 2)
    slack.send("events_api", first)
    put(home / "old.log")
    slack.say(ANN, "trash old.log", first["event"]["ts"])
    slack.shows("dwim approve 1")
    approve(home, 1)
    slack.shows("Done")
    assert len(slack.messages) == 2


def test_a_daemon_s_request_and_notice_reach_the_channel(slack, bridge, user, home):
    old, daemon = put(home / "old.log"), replace(user.caller, principal="daemon:tidy")
    user.runtime.gate.call("trash", {"files": {"paths": [str(old)]}}, daemon)
    user.runtime.gate.call("notice", {"text": "the disk is <@U0ANN> full"}, daemon)
    assert slack.shows("the disk is")["text"] == "daemon:tidy: the disk is &lt;@U0ANN&gt; full"
    slack.click(ANN, asked := slack.shows("daemon:tidy asks"), "Approve")
    slack.shows("Answered by")
    assert asked["channel"] == "C9" and not old.exists()


def test_a_bad_set_up_names_its_cause(slack, reception, home):
    reception.runtime.env["SLACK_BOT_TOKEN"] = "xoxb-revoked"
    with pytest.raises(Failed, match="invalid_auth"):
        Bridge(reception).run()
    reception.runtime.env["SLACK_APP_TOKEN"] = "xoxb-good"
    with pytest.raises(Failed, match="dwim keys set SLACK_APP_TOKEN"):
        Bridge(reception)
    for text, cause in (("users: [ann]", "line 1: `users`"), ("", "Nobody would be heard")):
        put(home / ".config/dwim/slack.yaml", text)
        with pytest.raises(Failed, match=cause):
            Bridge(reception)


@pytest.mark.parametrize(
    ("sent", "meant"),
    [
        ("<@U0BOT>: show <http://notes.md|notes.md>", "show notes.md"),
        ("`ls a &amp;&amp; echo &amp;lt; &gt; b`", "ls a && echo &lt; > b"),
        ("search for “it’s”", 'search for "it\'s"'),
        ("headers of <https://example.com/?a=1&amp;b=2>", "headers of https://example.com/?a=1&b=2"),
    ],
)
def test_what_slack_did_to_a_line_is_taken_back(sent, meant):
    assert typed(sent, "U0BOT") == meant
