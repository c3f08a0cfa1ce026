"""The connection: each envelope is acknowledged at once, heard once, and then worked on in its thread's turn."""

import contextlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from slack_sdk import WebClient
from slack_sdk.errors import SlackApiError, SlackClientError
from slack_sdk.http_retry import all_builtin_retry_handlers
from slack_sdk.socket_mode import SocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse

from dwim.services.config.keys import Keys
from dwim.services.config.slack import FILE, SlackSettings, load_slack
from dwim.services.failure import Failed, failure_from
from dwim.shell.printing import say
from dwim.shell.remote.reception import Reception
from dwim.shell.remote.reply import Reply
from dwim.shell.slack import messages
from dwim.shell.slack.herald import Herald

_TOKENS = {"SLACK_BOT_TOKEN": "xoxb-", "SLACK_APP_TOKEN": "xapp-"}
_WRITTEN = (None, "file_share", "thread_broadcast")
"""The subtypes of a message that a person has just written."""
_MOST_REMEMBERED, _MOST_THREADS, _LOOK_SECONDS = 10_000, 200, 2


class Bridge:
    def __init__(self, reception: Reception) -> None:
        self._reception, self._lock, self._trouble = reception, threading.Lock(), ""
        if not (settings := self._settings()).users:
            path = reception.runtime.folders.config / FILE
            raise Failed("bad_config", f"Nobody would be heard. Put your member id in {path}, as `users: [U012AB3CD]`.")
        bot, app = (self._token(name, start) for name, start in _TOKENS.items())
        self._web = WebClient(bot, settings.url.rstrip("/") + "/", retry_handlers=all_builtin_retry_handlers())
        self._socket = SocketModeClient(app, web_client=self._web, concurrency=1)  # one, so that lines keep their order
        self._socket.socket_mode_request_listeners.append(lambda _, request: self._receive(request))
        self._heard: OrderedDict[str, None] = OrderedDict()
        self._threads: OrderedDict[str, ThreadPoolExecutor] = OrderedDict()
        self.stop = threading.Event()

    def run(self) -> None:
        """Until `stop` is set."""
        herald = Herald(self._reception)
        with contextlib.closing(self._socket), contextlib.ExitStack() as afterwards:
            afterwards.callback(self._drop_turns)
            with _explained():
                self._bot = str(self._web.auth_test()["user_id"])
                self._socket.connect()
            say("Connected to Slack. Write to the app, or mention it in a channel.")
            while not self.stop.wait(_LOOK_SECONDS):
                with self._reported():
                    if channel := self._settings().channel.upper():
                        herald.look(lambda message: self._post(channel, None, message))

    def _drop_turns(self) -> None:
        with self._lock:
            self.stop.set()
            for turns in self._threads.values():
                turns.shutdown(wait=False, cancel_futures=True)

    def _settings(self) -> SlackSettings:
        """Read at each event, so that a user who is taken off the list is not heard again."""
        return load_slack(self._reception.runtime.folders.config)

    def _token(self, name: str, start: str) -> str:
        if not (token := Keys(self._reception.runtime.env).get(name) or "").startswith(start):
            raise Failed(
                "bad_key", f"{name} must be a token that begins {start}. Run: dwim keys set {name}", "unavailable"
            )
        return token

    def _receive(self, request: SocketModeRequest) -> None:
        self._socket.send_socket_mode_response(SocketModeResponse(request.envelope_id))
        with self._reported():
            if request.type == "events_api":
                self._on_event(request.payload["event"])
            elif request.type == "interactive" and request.payload["type"] == "block_actions":
                self._on_click(request.payload)

    def _on_event(self, event: dict[str, Any]) -> None:
        user, channel = event.get("user", ""), event.get("channel", "")
        if (
            event["type"] not in ("message", "app_mention")
            or event.get("subtype") not in _WRITTEN
            or event.get("bot_id")
        ):
            return
        thread = event.get("thread_ts") or event["ts"]
        is_addressed = event["type"] == "app_mention" or event.get("channel_type") == "im"
        # By the message, and not by the event: one mention can come as two events, and each can be repeated.
        if is_addressed and user in self._settings().users and self._is_new(f"{channel} {event['ts']}"):
            guest = self._reception.guest(f"slack:{user}", f"{channel}.{thread}")
            text = messages.typed(event.get("text", ""), self._bot)
            self._in_turn(guest.session, lambda: self._answer(channel, thread, guest.say(text)))

    def _on_click(self, click: dict[str, Any]) -> None:
        user, channel, posted, action = (
            click["user"]["id"],
            click["channel"]["id"],
            click["message"],
            click["actions"][0],
        )
        if user not in self._settings().users or not self._is_new(f"{user} {action['action_ts']}"):
            return
        thread, (first, _, shown) = posted.get("thread_ts") or posted["ts"], action["value"].partition(" ")
        guest, number = self._reception.guest(f"slack:{user}", f"{channel}.{thread}"), int(first)
        steward = self._reception.steward(f"slack:{user}")

        def act() -> None:
            match action["action_id"]:
                case "approve" | "decline" as verb:
                    reply = steward.answer(number, shown, verb == "approve")
                    if reply.outcome.failure and reply.outcome.failure.category == "denied":  # its buttons stay
                        self._post(channel, thread, messages.message(reply.outcome.failure.message))
                    else:
                        name = f"Answered by {click['user'].get('username', user)}" * reply.outcome.ok
                        self._web.chat_update(channel=channel, ts=posted["ts"], **messages.under_review(reply, name))
                case "review":
                    self._post(channel, thread, messages.under_review(steward.review(number)))
                case "withdraw":
                    self._reception.pending.withdraw(guest.principal, number)
                case "undo" if steward.can_undo(number):
                    self._post(channel, thread, messages.under_review(steward.undo(number)))
                case "undo":
                    self._answer(channel, thread, guest.call("undo", {"change": number}))
                case _ if guest.is_asked:
                    self._answer(channel, thread, guest.say(first))

        def act_or_explain() -> None:
            try:
                act()
            except Failed as error:
                self._post(channel, thread, messages.message(str(error)))

        self._in_turn(guest.session, act_or_explain)

    def _answer(self, channel: str, thread: str, reply: Reply, posted: str = "") -> None:
        """`posted` is the message that said it waits, which this takes the place of."""
        if posted:
            self._web.chat_update(channel=channel, ts=posted, **messages.answer(reply))
        else:
            posted = self._post(channel, thread, messages.answer(reply))
        if reply.request:
            future = self._reception.pending.follow(reply.caller.principal, reply.request.number)
            future.add_done_callback(
                lambda _: self._in_turn(
                    reply.caller.session, lambda: self._answer(channel, thread, future.result(), posted)
                )
            )

    def _post(self, channel: str, thread: str | None, message: messages.Message) -> str:
        plain = {"mrkdwn": False, "unfurl_links": False, "unfurl_media": False}
        return str(self._web.chat_postMessage(channel=channel, thread_ts=thread, **plain, **message)["ts"])  # type: ignore[arg-type]

    def _is_new(self, key: str) -> bool:
        is_new, self._heard[key] = key not in self._heard, None
        if len(self._heard) > _MOST_REMEMBERED:
            self._heard.popitem(last=False)
        return is_new

    def _in_turn(self, session: str, work: Callable[[], None]) -> None:
        with self._lock:
            if self.stop.is_set():
                return
            turns = self._threads.setdefault(session, ThreadPoolExecutor(1))
            self._threads.move_to_end(session)
            turns.submit(self._reported()(work))
            if len(self._threads) > _MOST_THREADS:
                self._threads.popitem(last=False)[1].shutdown(wait=False)

    @contextlib.contextmanager
    def _reported(self) -> Iterator[None]:
        """The bridge goes on, and says each trouble once."""
        try:
            with _explained():
                yield
        except Exception as error:
            if (message := failure_from(error).message) != self._trouble:
                say(message)
            self._trouble = message


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except SlackApiError as error:
        message = (
            f"Slack says: {error.response.get('error')}. Check the tokens and the app's scopes against docs/slack.md."
        )
        raise Failed("slack_refused", message, "unavailable") from error
    except (SlackClientError, OSError) as error:
        raise Failed(
            "unreachable", f"Slack cannot be reached: {error}. Check the network.", "unavailable", True
        ) from error
