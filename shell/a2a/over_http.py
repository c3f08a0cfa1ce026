"""A2A at /a2a, and its card where clients look for it."""

from collections import OrderedDict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.request_handlers.response_helpers import agent_card_to_dict
from a2a.server.routes import create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.types import GetTaskRequest, Message, SendMessageRequest, Task, TaskState
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH
from a2a.utils.errors import UnsupportedOperationError
from starlette.requests import Request
from starlette.routing import BaseRoute, Route

from dwim.shell.a2a.card import card_of
from dwim.shell.a2a.executor import Executor
from dwim.shell.http.responses import Json
from dwim.shell.http.site import Site

MOST_TASKS = 1000


class _LatestTasks(InMemoryTaskStore):
    def __init__(self) -> None:
        super().__init__()
        self._order: OrderedDict[str, None] = OrderedDict()

    async def save(self, task: Task, context: ServerCallContext) -> None:
        await super().save(task, context)
        self._order[task.id] = None
        self._order.move_to_end(task.id)
        if len(self._order) > MOST_TASKS:
            await self.delete(self._order.popitem(last=False)[0], context)


class _Handler(DefaultRequestHandler):
    """The SDK would hold a further message back, without a word, until the user has answered."""

    async def on_message_send(self, params: SendMessageRequest, context: ServerCallContext) -> Message | Task:
        task = params.message.task_id and await self.on_get_task(GetTaskRequest(id=params.message.task_id), context)
        if task and task.status.state == TaskState.TASK_STATE_AUTH_REQUIRED:
            raise UnsupportedOperationError(message="Only the user can approve this task. Poll it, or cancel it.")
        answer: Message | Task = await super().on_message_send(params, context)
        return answer


@asynccontextmanager
async def routes(site: Site) -> AsyncIterator[Sequence[BaseRoute]]:
    async def card(request: Request) -> Json:
        """With the address that this client knows, which through a tunnel is another."""
        return Json(agent_card_to_dict(card_of(registry, f"http://{request.headers['host']}")))

    registry, executor = site.reception.runtime.registry, Executor(site.reception)
    handler = _Handler(executor, _LatestTasks(), card_of(registry, site.url))
    try:
        yield [
            Route(AGENT_CARD_WELL_KNOWN_PATH, card),
            *create_jsonrpc_routes(handler, "/a2a", enable_v0_3_compat=True),
        ]
    finally:
        executor.is_closing = True
        await handler.aclose()
