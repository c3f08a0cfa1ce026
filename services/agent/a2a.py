"""Another agent, at an address, over A2A. It is sent the task and what was piped in, and nothing of this machine."""

import asyncio
import contextlib
import json
import re
import uuid
from collections.abc import Iterable
from typing import TYPE_CHECKING

import httpx
import httpx2
from a2a import types
from a2a.client import A2ACardResolver, Client, ClientConfig, create_client
from a2a.helpers import get_data_parts, get_text_parts, new_text_message
from a2a.utils.errors import A2AError

from dwim.services.agent.profile import Profile
from dwim.services.agent.transcript import Transcript
from dwim.services.capability.context import USER, Context
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.view import fenced
from dwim.services.config.keys import Keys
from dwim.services.events.redact import redact
from dwim.services.failure import Failed
from dwim.services.models.chat import LONGEST_REPLY
from dwim.services.models.roster import is_this_machine
from dwim.services.policy.acts import Act
from dwim.services.system import web
from dwim.services.system.waiting import awaited

if TYPE_CHECKING:
    from dwim.services.gate.deputy import Deputy

_State = types.TaskState
_OPEN = (_State.TASK_STATE_SUBMITTED, _State.TASK_STATE_WORKING, _State.TASK_STATE_AUTH_REQUIRED)
_GREETING_SECONDS, _POLL_SECONDS, _PARTING_SECONDS = 20, 0.3, 2
_conversations: dict[tuple[str, str], tuple[str, str]] = {}
"""By session and address: the other's context, and its task if that has asked a question."""


class Peer:
    def __init__(self, name: str, profile: Profile, task: str, transcript: Transcript) -> None:
        self._name, self._profile, self._transcript = name, profile, transcript
        piped, _, self._task = task.rpartition("# The task\n")
        self._piped = piped.partition("<input>\n")[2].rpartition("\n</input>")[0]

    def prepare(self, context: Context, deputy: "Deputy", task: str) -> None:
        if not is_this_machine(host := httpx.URL(self._profile.url).host):
            if not context.staff.router.roster().admits(is_local=False):
                message = f"This agent is at {host}, and the stance is local-only."
                raise Failed("denied", message, "denied", rule="stance")
            context.oversight.require_host(deputy.caller, host)
        judge = context.oversight.bare_case("agent", context).judge
        if context.principal != USER and judge.ruling(Act("host", "agent", host)).verdict != "allow":
            message = (
                f"dwim cannot confine {self._name}, so {context.principal} needs a rule that allows the host {host}."
            )
            raise Failed("denied", message, "denied", rule="network")

    def work(self, context: Context, deputy: "Deputy") -> Outcome | None:
        self._transcript.models[self._name] = None
        if context.dry_run:
            self._transcript.parts.append(f"Not sent to {self._profile.url}, as this is a dry run.")
            return None
        key = self._profile.key and Keys({**context.staff.env, **context.env}).get(self._profile.key)
        if key is None:
            raise Failed("bad_key", f"{self._name} needs a key. Run: dwim keys set {self._profile.key}", "unavailable")
        self._transcript.notes["What it does there, dwim cannot preview, meter or undo"] = None
        try:
            awaited(asyncio.wait_for(self._converse(context, key), self._profile.seconds), context.pulse)
        except (A2AError, httpx.HTTPError, TimeoutError, ValueError) as error:
            said = redact(re.split(r" for url|\n", str(error))[0], context.env)[:300] or "it took too long"
            message = f"{self._name} gave no answer: {said}. Check its `url` and `key`."
            raise Failed("agent_failed", message, "unavailable", True) from error
        return None

    async def _converse(self, context: Context, key: str) -> None:
        async def only_there(request: httpx.Request) -> None:
            if (request.url.scheme, request.url.netloc) != (url.scheme, url.netloc):  # or a card could take the key
                raise ValueError(f"its card names {request.url.netloc.decode()}, which is not its address")

        url = httpx.URL(self._profile.url)
        async with httpx.AsyncClient(
            headers={"Authorization": f"Bearer {key}"} if key else {},
            proxy=None if is_this_machine(url.host) else web.proxy_for(context.env, httpx2.URL(str(url))),
            verify=web.trusting(*web.certificates_in(context.env)),
            timeout=httpx.Timeout(_GREETING_SECONDS, read=None),
            event_hooks={"request": [only_there]},
            trust_env=False,
        ) as http:
            card = await asyncio.wait_for(A2ACardResolver(http, str(url)).get_agent_card(), _GREETING_SECONDS)
            client = await create_client(card, ClientConfig(streaming=False, httpx_client=http))
            await self._hand_over(client, (context.session, self._profile.url))

    async def _hand_over(self, client: Client, conversation: tuple[str, str]) -> None:
        context_id, task_id = _conversations.get(conversation, (uuid.uuid4().hex, ""))
        _conversations[conversation] = context_id, ""
        message = new_text_message(self._task, context_id=context_id, task_id=task_id, role=types.Role.ROLE_USER)
        if self._piped:
            message.parts.append(types.Part(text=self._piped, filename="input"))
        # An answer to a question must block: at once, the task would still be asking it.
        how = types.SendMessageConfiguration(return_immediately=not task_id)
        request = types.SendMessageRequest(message=message, configuration=how)
        (response,) = [each async for each in client.send_message(request)]
        if response.HasField("message"):
            return self._keep(response.message.parts)
        task = response.task
        try:
            while task.status.state in _OPEN:
                is_held = task.status.state == _State.TASK_STATE_AUTH_REQUIRED
                self._transcript.show("It waits for leave" if is_held else "Working", _words(task.status.message.parts))
                await asyncio.sleep(_POLL_SECONDS)
                task = await client.get_task(types.GetTaskRequest(id=task.id))
        except asyncio.CancelledError:
            with contextlib.suppress(A2AError, httpx.HTTPError, TimeoutError):
                await asyncio.wait_for(client.cancel_task(types.CancelTaskRequest(id=task.id)), _PARTING_SECONDS)
            raise
        for parts in (*(artifact.parts for artifact in task.artifacts), task.status.message.parts):
            self._keep(parts)
        if task.status.state == _State.TASK_STATE_INPUT_REQUIRED:
            _conversations[conversation] = context_id, task.id
            raise Failed("needs_answer", f'To answer it, in the same shell: "/agent {self._name} …"')
        if task.status.state != _State.TASK_STATE_COMPLETED:
            state = _State.Name(task.status.state).removeprefix("TASK_STATE_").lower()
            raise Failed("agent_failed", f"{self._name} ended the task as {state}.", "unavailable", True)
        return None

    def _keep(self, parts: Iterable[types.Part]) -> None:
        self._transcript.parts += filter(None, [_words(parts)])


def _words(parts: Iterable[types.Part]) -> str:
    listed = [*parts]
    plain = {part.text for part in listed if part.media_type == "text/plain"}  # others are read as Markdown
    texts = [fenced(text) if text in plain else text for text in get_text_parts(listed)] or [
        f"```json\n{json.dumps(data, indent=1)}\n```" for data in get_data_parts(listed)
    ]
    return "\n\n".join([*texts, *(part.url for part in listed if part.url)])[:LONGEST_REPLY]
