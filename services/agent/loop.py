"""dwim's own agent: it asks a model, makes the calls that it asks for, and asks again, until the model is done."""

import json
from collections import Counter, deque
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from dwim.services.agent import briefing, toolbox
from dwim.services.agent.profile import Profile
from dwim.services.agent.transcript import Transcript
from dwim.services.agent.workspace import Workspace
from dwim.services.capability.context import USER, Context
from dwim.services.capability.feed import Feed
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Text
from dwim.services.failure import Failed, failure_from
from dwim.services.models.chat import Message, Question, Tool, ToolCall
from dwim.services.models.errand import Answer
from dwim.services.models.router import NeedsLeave, Order

if TYPE_CHECKING:
    from dwim.services.gate.deputy import Deputy

MOST_CALLS_AT_ONCE, MOST_REPEATS = 20, 3


class Loop:
    def __init__(
        self, profile: Profile, task: str, workspace: Workspace, transcript: Transcript, feed: Feed | None
    ) -> None:
        self._profile, self._workspace, self._transcript, self._feed = profile, workspace, transcript, feed
        self._messages, self._background, self._steps = [Message("user", task)], "", 0
        self._pending: deque[ToolCall] = deque()
        self._repeats = Counter[tuple[str, str, str]]()
        self._waiting: Outcome | None = None
        self._toolbox: toolbox.Toolbox

    def prepare(self, context: Context, deputy: "Deputy", task: str) -> None:
        may_leave = context.staff.router.roster().admits(is_local=False)
        if context.staff.follow_servers():
            self._transcript.notes |= dict.fromkeys(context.staff.servers.settled(context, self._transcript.show))
        self._toolbox = toolbox.Toolbox(self._profile.tools, self._workspace.has_walls, may_leave)
        self._toolbox.stock(context, task)
        self._background = briefing.background(context, deputy, task)

    def work(self, context: Context, deputy: "Deputy") -> Outcome | None:
        """None once it is done; else what the user must answer before it can go on."""
        while True:
            while self._pending:
                if waiting := self._call(context, deputy, self._pending[0]):
                    return deputy.hand_in(waiting)
            if self._steps >= self._profile.steps:
                message = f"It was stopped after {self._steps} steps (`steps` in the agent's file)."
                raise Failed("limit_reached", message, "denied", alternatives=("ask for less at once",), rule="steps")
            try:
                reply = self._ask(context, deputy).reply
            except NeedsLeave as error:
                if context.principal != USER:
                    raise
                return deputy.for_the_employer("models_allow", name=error.name)
            self._steps, calls = self._steps + 1, reply.calls[:MOST_CALLS_AT_ONCE]
            self._messages.append(Message("assistant", reply.text, calls, reply.thoughts))
            self._transcript.parts += [reply.text] * bool(reply.text)
            self._pending += calls
            if not calls:
                self._transcript.notes |= {"It reached its limit of length": None} if reply.ending == "length" else {}
                return None

    def _ask(self, context: Context, deputy: "Deputy") -> Answer:
        profile, transcript = self._profile, self._transcript
        system, tools = f"{briefing.RULES}\n\n{profile.prompt}".strip(), [*self._toolbox.offered.values()]
        order = Order(
            profile.work,
            Question(system, self._messages, self._background, tools),
            profile.model,
            transcript.tab,
            lambda text: transcript.show("Writing" if text else "Thinking", text),
            _doubt,
            lambda why: transcript.add_step(*why.split(": ", 1)),
        )
        answer = context.staff.router.ask(deputy.caller, order)
        transcript.models[answer.name] = None
        if answer.was_trimmed:
            transcript.notes["Some of its context was trimmed to fit"] = None
        if answer.lacks_tools:
            transcript.notes[f"{answer.name} cannot call tools, so it could only answer"] = None
        return answer

    def _call(self, context: Context, deputy: "Deputy", call: ToolCall) -> Outcome | None:
        """Returns it if it must wait for the user."""
        title, waiting, self._waiting = _title(call), self._waiting, None
        self._transcript.show(title)
        self._transcript.before_call(title)
        try:
            report = self._transcript.relay(title)
            outcome = deputy.wait(waiting, report) if waiting else self._make(context, deputy, call, title)
        except Failed as error:
            outcome = Outcome(failure=failure_from(error))
        context.pulse()
        if outcome.request and outcome.approval:
            self._waiting = outcome
            return outcome
        result, failure = toolbox.in_words(outcome), outcome.failure
        if call.name == "run" and self._workspace.sandbox:
            result = result.replace(f"{self._workspace.sandbox}: ", "Files, over the whole task: ")
        if self._workspace.sandbox and failure is None and call.name not in (tool.name for tool in toolbox.OWN):
            result += "\n[This tool sees the real files, without your changes.]"
        self._messages.append(Message("tool", result, [self._pending.popleft()]))
        is_to_undo = outcome.applied and bool(waiting or not context.oversight.worktree_of(deputy.caller))
        self._transcript.add_step(title + f" (change {outcome.change})" * is_to_undo, _trouble(outcome))
        self._transcript.after_call(title, result)
        if failure and failure.code in ("budget_exhausted", "limit_reached") and failure.rule not in ("", "limits"):
            raise Failed(failure.code, failure.message, "denied", rule=failure.rule)
        self._repeats = Counter({(key := (call.name, call.written, result)): self._repeats[key] + 1})
        if self._repeats[key] > MOST_REPEATS:
            raise Failed("going_in_circles", "It was stopped, since it kept making the same call.", "unavailable", True)
        return None

    def _make(self, context: Context, deputy: "Deputy", call: ToolCall, title: str) -> Outcome:
        name, arguments, tools = call.name, call.arguments, self._toolbox
        if arguments is None:
            raise Failed("bad_argument", "The arguments are not a JSON object. Make the call again.")
        if (own := tools.offered.get(name)) in toolbox.OWN:
            arguments = _checked(own, arguments)
            if name == toolbox.FIND_TOOLS:
                found = tools.find(context, arguments["job"])
                return Outcome(result=Text(f"You can now call: {', '.join(found)}." if found else "There is none."))
            name, arguments = self._workspace.call_for(deputy, name, arguments)
        elif not ((capability := context.registry.get(name)) and tools.admits(capability)):
            raise Failed(
                "unknown_capability", f"There is no tool called {name}. Yours are: {', '.join(tools.offered)}."
            )
        feed = self._feed.rewound() if self._feed and call.name == "run" else None
        return deputy.call(name, arguments, feed=feed, report=self._transcript.relay(title))


def _checked(tool: Tool, arguments: Mapping[str, Any]) -> dict[str, Any]:
    import jsonschema

    given = {name: value for name, value in arguments.items() if value is not None}
    given |= {"line": int(line)} if (line := str(given.get("line"))).isdecimal() else {}
    try:
        # An `old` under another name would otherwise mean "write the whole file".
        jsonschema.validate(given, {**tool.parameters, "additionalProperties": tool.name != "edit"})
    except jsonschema.ValidationError as error:
        names = ", ".join(tool.parameters["properties"])
        raise Failed("bad_argument", f"{error.message[:200]}. {tool.name} takes: {names}.") from error
    return given


def _doubt(answer: Answer) -> str:
    is_garbled = any(call.arguments is None or not call.name for call in answer.reply.calls)
    return "its call of a tool was garbled" * is_garbled


def _title(call: ToolCall) -> str:
    given = call.arguments or {}
    subject = next((given[name] for name in ("command", "path", "job") if name in given), None)
    if call.name not in (tool.name for tool in toolbox.OWN) or subject is None:
        subject = json.dumps(given, ensure_ascii=False) * bool(given)
    return f"{'$' if call.name == 'run' else call.name} {subject}".strip()


def _trouble(outcome: Outcome) -> str:
    failure = outcome.failure
    if failure and isinstance(outcome.result, Text) and failure.code == "command_failed":
        return f"status {outcome.result.status}"
    return failure.message.partition(" (Rule")[0] if failure else ""
