"""Agents: give one a task, see what they have done, and have a failure explained."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from dwim import Column, Context, Failed, Table, Text, capability
from dwim.services.capability import fence
from dwim.services.capability.context import Glimpse
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Offer
from dwim.services.capability.slots import Sentence
from dwim.services.policy.patterns import names_capability
from dwim.services.system import units

if TYPE_CHECKING:
    from dwim.services.agent.profile import Profile

_MOST_ATTEMPTS = 10
_THAT = r"(?:that|it|this|(?:that|this|the|my)(?: last| previous)? (?:one|command|cmd|error|failure|run))"
_EXPLAINING = """This command failed with status {block.status}:
$ {block.command}
<output>
{block.output}
</output>
The user asks: "{question}". Say in a few sentences why it failed; look further only if the output does not tell. \
Then propose one fix: a command for the user to run, or an edit that you make."""


@capability(
    "/agent add a --verbose flag to cli.py",
    changes=True,
    assists=True,
    opens=r"(?:agent[:,]|(?:ask|tell) the agent(?: to|:)?) (?P<task>.+)",
)
def agent(
    context: Context, task: Sentence = "", name: str = "", model: str = "", sandbox: str = "", resume: str = ""
) -> Outcome:
    """Give a task to an agent. It works in a sandbox, and ends with one plan."""
    if not resume:
        return _start(context, task, name, model, sandbox)
    run = context.staff.runs.get(resume)
    if not (run and run.is_paused and run.employer == context.principal):
        raise Failed("stale_plan", "That task is over. Ask again.", "conflict", True)
    return run.advance(context)


def _start(context: Context, task: str, name: str, model: str = "", sandbox: str = "") -> Outcome:
    from dwim.services.agent.run import Run

    with fence.around(None):
        profiles, problems = _profiles(context)
        first, _, rest = task.strip().partition(" ")
        if not name and rest and first.lower().rstrip(":,") in (*profiles, *problems):
            name, task = first.rstrip(":,"), rest
        if not (task := re.sub(r"\s&\s*$", "", task)).strip():
            raise Failed("bad_argument", "Say what it is to do, as in: /agent add a --verbose flag to cli.py")
        run = Run(context, *agent_called(context, name, model), task, sandbox)
    return run.advance(context)


def agent_called(context: Context, name: str, model: str = "") -> "tuple[str, Profile]":
    from dwim.services.agent.profile import DEFAULT

    profiles, problems = _profiles(context)
    if (profile := profiles.get(name := name.lower() or DEFAULT)) is None:
        raise Failed("bad_config", problems.get(name, f"There is no agent called {name}. /agents lists them."))
    return name, replace(profile, model=model or profile.model)


def _profiles(context: Context) -> "tuple[dict[str, Profile], dict[str, str]]":
    """One that names a tool or a model that is not there is skipped too. An MCP server's tools may be yet to come."""
    from dwim.services.agent.profile import load_profiles
    from dwim.services.agent.toolbox import OWN

    profiles, problems = load_profiles(context.staff.folders.config)
    tools = [each.name for each in (*OWN, *context.registry)]
    for name, profile in [*profiles.items()]:
        patterns = (each for each in profile.tools or () if not each.startswith("mcp_"))
        if unknown := next((each for each in patterns if not any(names_capability([each], t) for t in tools)), None):
            problems[name] = f"The agent {name} names the tool `{unknown}`, and there is none. /help lists them."
        elif profile.model and not context.staff.router.roster().named(profile.model):
            problems[name] = f"The agent {name} names the model `{profile.model}`, and there is none. See /models."
    return {name: profile for name, profile in profiles.items() if name not in problems}, problems


@capability(
    "why did that fail?",
    changes=True,
    opens=rf"why_failed|(?P<question>(?:why(?: did| does| is|'d| has)? {_THAT} (?:just |still |keep )?"
    r"(?:fail|br[eo]a?k|crash|error|die|blow up|not work|go wrong)\w*(?: out)?"
    rf"|why (?:did|does|is|wo)n'?t {_THAT} (?:work|run|build|compile)\w*|what(?: just)? (?:went|is|'s) wrong"
    rf"(?: with {_THAT}| there| here)?|(?:explain|what(?:'s| is| was)) (?:that|this|the)(?: last)? (?:error|failure)"
    rf"|what does (?:that|this|the) error mean|(?:how (?:do|can) i |can you |please )?fix {_THAT}))\W*",
)
def why_failed(context: Context, question: str = "why did that fail?") -> Outcome:
    """Explain the latest command that failed, and propose a fix."""
    from dwim.services.agent.profile import DEFAULT
    from dwim.services.agent.run import Run
    from dwim.services.memory.fixes import lessons_for

    if context.feed and context.feed.gathered(context.pulse)[0]:  # then that is the subject
        return _start(context, question, DEFAULT)
    block = _latest_failure(context)
    failure = context.memory.command(context, block.command, block.status, None, block.output)
    if (profile := context.staff.able().get(DEFAULT)) is None:
        fix = next((each.text for each in lessons_for(context.memory.library, failure) if each.is_a_command), "")
        cause = f"{block.command} ended with status {block.status}: {failure.error}"
        note = "To say more takes a language model. /models shows how to add one"
        return Outcome(
            result=Offer(fix, f"{cause}. This is from last time.", note=note) if fix else Text(cause, note=note)
        )

    def keep_the_lesson(context: Context, outcome: Outcome) -> None:
        if outcome.ok and outcome.said and outcome.said.text and failure.error and not context.dry_run:
            text, sort = (outcome.said.offer, "proposed") if outcome.said.offer else (outcome.said.text, "explained")
            lesson = context.memory.entry(context, "lesson", text)
            context.memory.keep(context, replace(lesson, output=failure.text, error=failure.error, intent=sort))

    with fence.around(None):
        more = _EXPLAINING.format(block=block, question=question)
        run = Run(context, DEFAULT, replace(profile, work="reason"), f"Why did {block.command} fail?", more=more)
    run.when_done = keep_the_lesson
    return run.advance(context)


def _latest_failure(context: Context) -> Glimpse:
    from dwim.services.memory.entry import Scope

    blocks = context.blocks()
    if block := next((block for block in reversed(blocks) if block.status), None):
        return block
    scope = Scope(context.now.timestamp() - 86400, folder=str(context.cwd), failed=True, kinds=("command",))
    for entry in context.memory.library.latest(1, scope) if not blocks else ():
        return Glimpse(entry.text, entry.status, entry.output)
    raise Failed("nothing_matched", "No command has failed here lately.")


@capability(
    "list my agents",
    live=True,
    personal=True,
    opens=r"(?:(?:list|show)(?: me)?(?: my| the| all)? )?agents|(?:what|which) agents (?:are there|do i have)\??",
)
def agents(context: Context) -> Table:
    """List the agents, and what they are working on in this shell."""
    from dwim.services.agent.profile import FOLDER

    profiles, problems = _profiles(context)
    runs = context.staff.runs.values()
    rows = [{"name": "waiting" if run.is_paused else "at work", "about": f"{run.name}: {run.task}"} for run in runs]
    note = "/agent_stop ends what is at work" if rows else ""
    rows += [
        {"name": name, "about": profile.description or profile.command or profile.url}
        for name, profile in profiles.items()
    ]
    rows += [{"name": name, "about": f"skipped: {problem}"} for name, problem in problems.items()]
    note = note or f"Each file in {context.show(context.staff.folders.config / FOLDER)} is one more"
    return Table((Column("name", "whole", ""), Column("about", "prose", "")), rows, note)


@capability(
    "stop the agent", personal=True, opens=r"agent_stop|(?:stop|cancel|kill) (?:the|my|all)(?: background)? agents?"
)
def agent_stop(context: Context) -> Text:
    """Stop the agents that work in the background of this shell."""
    for run in (runs := [*context.staff.runs.values()]):
        run.stop()
    return Text(f"Stopped {units.counted(len(runs), 'agent')}." if runs else "No agent is at work in this shell.")


@capability(
    "what has the agent tried",
    off_record=True,
    opens=r"attempts|what (?:has|did|have) (?:the|my) agents? (?:tried|try|been asked)\??",
)
def attempts(context: Context) -> Table:
    """List an agent's earlier tasks, with what came of each and which steps failed."""
    from dwim.services.agent.attempts import latest

    with fence.around(None):
        rows = latest(context, _MOST_ATTEMPTS)
    columns = (Column("time", "time", ""), Column("state", "whole", ""), Column("task", label=""))
    return Table(columns, rows, "" if rows else "There has been no task yet")
