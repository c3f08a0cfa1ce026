"""A task is one line, and its context is a session."""

import asyncio
import hashlib

from a2a.helpers import new_data_part, new_task, new_text_part
from a2a.server.agent_execution import AgentExecutor, RequestContext
from a2a.server.events import EventQueue
from a2a.server.tasks import TaskUpdater
from a2a.types import Part, TaskState

from dwim.services.failure import Failed
from dwim.shell.background import in_thread
from dwim.shell.remote.awaiting import answered, at_work
from dwim.shell.remote.reception import Reception
from dwim.shell.remote.reply import Reply

PRINCIPAL = "a2a:api"
_SUBMITTED = TaskState.TASK_STATE_SUBMITTED


class Executor(AgentExecutor):
    def __init__(self, reception: Reception) -> None:
        self._reception = reception
        self.is_closing = False
        """Then the requests stay in the user's queue."""

    async def execute(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.message and context.task_id and context.context_id
        if not context.current_task:
            await event_queue.enqueue_event(
                new_task(context.task_id, context.context_id, _SUBMITTED, history=[context.message])
            )
        task, pending = TaskUpdater(event_queue, context.task_id, context.context_id), self._reception.pending
        session, said = hashlib.sha256(context.context_id.encode()).hexdigest()[:12], context.message.metadata
        try:
            if len(context.message.parts) > 1:
                raise Failed("bad_argument", "dwim takes one part: a line of text. Name a file by its path.")
            guest = self._reception.guest(PRINCIPAL, session, str(said["cwd"]) if "cwd" in said else None)
        except Failed as error:
            return await task.failed(task.new_agent_message([new_text_part(str(error))]))
        await task.start_work()
        reply = await at_work(lambda line: guest.say(context.get_user_input(), line=line))
        while request := reply.request:
            try:  # the protocol's state for leave that comes by another way than this client
                await task.requires_auth(task.new_agent_message(await _parts(reply)))
                reply = await answered(pending, guest.principal, request.number)
            except asyncio.CancelledError:
                if not self.is_closing:
                    pending.withdraw(guest.principal, request.number)
                raise
        if not (failure := reply.outcome.failure):
            await task.add_artifact(await _parts(reply), name="outcome")
            return await task.complete()
        end = (
            task.requires_input
            if failure.code == "needs_answer"
            else task.reject
            if failure.category == "denied"
            else task.failed
        )
        return await end(task.new_agent_message(await _parts(reply)))

    async def cancel(self, context: RequestContext, event_queue: EventQueue) -> None:
        assert context.task_id and context.context_id
        await TaskUpdater(event_queue, context.task_id, context.context_id).cancel()


async def _parts(reply: Reply) -> list[Part]:
    return await in_thread(lambda: [new_text_part(reply.text(), "text/plain"), new_data_part(reply.excerpt())])
