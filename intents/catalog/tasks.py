"""Tasks: give an agent a long job on a branch of its own, take one further, stop one, and list them."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

from dwim import Column, Context, Failed, Table, Text, capability
from dwim.intents.catalog.asking import agent_called
from dwim.intents.catalog.uncommitted import listed
from dwim.services.capability import fence
from dwim.services.capability.context import USER
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.slots import Sentence
from dwim.services.events.redact import redact
from dwim.services.failure import Lacking
from dwim.services.system import git, units

if TYPE_CHECKING:
    from dwim.services.agent.profile import Profile
    from dwim.services.tasks.task import Task
    from dwim.services.tasks.working import Work

Mode = Literal["auto", "review", "keep", "background", "unattended"]
"""`auto` is the background in the shell, and the review elsewhere. `unattended` is the background's own process."""

NAME = r"(?!(?:to|from|in|into|and|with|back|list|scheduled|manager|runner|scheduler)\b|\d+\b)\w[\w./-]*"
_FORMAT = 1


def opening(slash: str, verbs: str, everyday: str = "") -> str:
    """As in "review the task X" and "review the X task". After the slash command, "task" has been said.

    An `everyday` verb takes only the first form: "delete the cron task" is about something else.
    """
    verbs += rf"|(?:{everyday})(?= (?:the |my |that )?task\b)" * bool(everyday)
    first = rf"(?P<first>(?<={slash} )(?:task )?|task (?:called |named )?)?"
    named = rf"{first}(?P<name>{NAME})(?(first)| task)"
    return rf"(?:{slash}|{verbs}) (?:the |my |that )?(?:(?:background |running )?task|{named})"


@capability(
    "show my tasks",
    live=True,
    opens=r"(?:(?:list|show|see)(?: me)?(?: all)?(?: of)? )?(?:my(?: git| background| agents?'?)?"
    r"|(?:the )?(?:git|background|agents?'?)) tasks|how are (?:my|the) tasks(?: doing| going)?\??"
    r"|(?:what|which) tasks (?:do i have|(?:are|is) (?:waiting for|ready for|ready to) (?:review|merge|me))\??"
    r"|what(?:'s| is) (?:waiting|ready) for review\??"
    r"|(?:is (?:the|my) task|are (?:the|my) tasks) (?:done|ready|finished)(?: yet)?\??",
)
def tasks(context: Context) -> Table:
    """List the tasks of agents and recipes, each on its git branch, and how each stands."""
    from dwim.services.tasks import review
    from dwim.services.tasks.task import every

    with fence.around(None):
        found = sorted(every(context), key=lambda task: -task.tip.time)
        rows: list[dict[str, Any]] = [
            review.facts_of(context, task)
            | {"name": task.name, "state": _state(context, task), "time": task.tip.time, "title": task.title}
            | {"repository": str(task.repository.checkout), "worker": task.worker}
            for task in found
        ]
    rows = [row | {"changed": units.counted(len(row["files"]), "file")} for row in rows]
    places = [Column("repository", "path", "")] * any(not context.cwd.is_relative_to(row["repository"]) for row in rows)
    columns = (
        *(Column(key, "whole", "") for key in ("name", "state", "changed")),
        Column("time", "time", ""),
        *places,
        Column("title", label=""),
    )
    if not rows:
        return Table(columns, rows, "There are none. /task_start TEXT gives an agent one, on a branch of its own")
    return Table(columns, rows, "/task_review NAME shows one", f"/task_review {rows[0]['name']}")


def _state(context: Context, task: "Task") -> str:
    from dwim.services.tasks import merging, review

    own = task.repository.at(context)
    if (state := task.state) != "ready" or not (head := git.resolve(own, "HEAD")):
        return state
    if review.contains(own, head, task.tip.id):
        return "merged"
    try:
        is_marked = merging.is_marked_in_its_worktree(context, task)
        return "conflict" if is_marked or merging.merged(context, task, head).conflicts else state
    except Failed:  # merging it says why
        return state


@capability(
    "/task_start port the tests to pytest",
    changes=True,
    opens=r"(?:(?:start|begin|open|launch) an? (?:new )?(?:background |git )?task(?::| to)|new task:"
    r"|(?:as a task|on a branch of its own)[:,]) (?P<task>.+)",
)
def task_start(
    context: Context, task: Sentence = "", name: str = "", agent: str = "", model: str = "", mode: Mode = "auto"
) -> Outcome:
    """Give an agent a long job, on a git branch and in a worktree of its own. It ends in a review."""
    from dwim.services.tasks import working

    if not (job := _checked(context, task)):
        raise Failed("bad_argument", "Say what it is to do, as in: /task_start port the tests to pytest")
    with fence.around(None):
        agent, profile = agent_called(context, agent, model)
        if context.dry_run:
            return Outcome(result=Text(f"The agent {agent} would do it on a new branch of {git.root(context).name}."))
        given = {"version": _FORMAT, "job": job, "agent": agent, "model": model}
        work = working.begin(context, job, context.deputy(context, agent).caller.principal, given, name)
    return _take_on(context, work, agent, profile, "background" if task.rstrip().endswith(" &") else mode)


@capability(
    "resume the task port-tests",
    changes=True,
    opens=opening("task_resume", "resume|continue|go on with|carry on with", "retry"),
)
def task_resume(context: Context, name: str = "", mode: Mode = "auto") -> Outcome:
    """Go on with a task that was interrupted, stopped or failed, from its last commit."""
    from dwim.services.tasks import working

    with fence.around(None):
        task = _own_task(context, name)
        if task.state == "ready":
            raise Failed("nothing_matched", f"The task {task.name} is done. /task_review {task.name} shows it.")
        if "job" in task.given or task.comments:
            agent, profile = _agent_of(context, task)
            if context.dry_run:
                return Outcome(result=Text(f"The agent {agent} would go on with {task.name}."))
            return _take_on(context, working.reopen(context, task), agent, profile, mode)
    there = replace(context, cwd=task.repository.checkout)
    resumed = context.registry["recipe_resume"].function(there, task.name, keep=mode not in ("auto", "review"))
    assert isinstance(resumed, Outcome)
    return resumed


@capability(
    "/task_send_back port-tests keep the old names",
    changes=True,
    opens=rf"(?:send back (?:the )?task|send (?:the )?task(?= \S+ back\b)|(?:tell|ask) (?:the )?task(?= \S+ to ))"
    rf" (?P<name>{NAME})(?: back)?"
    r"(?:(?:[:,]| (?:with(?: the comment)?|saying|and say):?| to(?= ))? (?P<comment>.+))?",
)
def task_send_back(context: Context, comment: Sentence = "", name: str = "", mode: Mode = "auto") -> Outcome:
    """Have an agent take a task further, with your comment. It also resolves the task's conflicts."""
    from dwim.services.tasks import merging, working

    if not name:
        name, comment = [*comment.split(None, 1), "", ""][:2]
    with fence.around(None):
        task, comment = _own_task(context, name.rstrip(":,")), _checked(context, comment)
        agent, profile = _agent_of(context, task)
        if agent not in context.staff.able():
            message = "That takes a language model, and none is set up. /models shows how to add one."
            by_hand = f"What you edit in {context.show(task.worktree)} joins the task."
            raise Failed("no_language_model", f"{message} {by_hand}", "unavailable")
        if not (comment or _state(context, task) == "conflict"):
            raise Lacking("comment", f"What should change? Say it as in: /task_send_back {task.name} add a test")
        if context.dry_run:
            return Outcome(result=Text(f"The agent {agent} would take {task.name} further."))
        with working.reopen(context, task) as work:
            work.comment(comment)
            merging.catch_up(context, work)
        return _take_on(context, working.reopen(context, task), agent, profile, mode)


@capability(
    "/task_resolve port-tests",
    changes=True,
    personal=True,
    opens=opening("task_resolve", "(?:resolve|fix)(?: the)? conflicts? (?:in|of)"),
)
def task_resolve(context: Context, name: str = "") -> Text:
    """Put a task's conflicts in its worktree, with markers, for you to resolve there."""
    from dwim.services.tasks import merging, working

    task = _own_task(context, name)
    if context.dry_run:
        return Text(f"Its conflicts would be marked in {context.show(task.worktree)}.")
    with working.reopen(context, task) as work:
        files = [*dict.fromkeys([*merging.catch_up(context, work), *merging.unresolved(context, work.task)])]
    if not files:
        raise Failed("nothing_matched", f"The task {task.name} has no conflicts. /task_merge {task.name} merges it.")
    text = f"Edit {listed(files, 400)} in {context.show(task.worktree)}"
    return Text(text, {"worktree": str(task.worktree), "files": files}, f"Then /task_merge {task.name} merges it")


@capability(
    "stop the task port-tests", personal=True, opens=opening("task_stop", "stop|pause|interrupt", "abort|cancel")
)
def task_stop(context: Context, name: str = "") -> Text:
    """Stop the agent that works on a task. Its steps so far are kept."""
    from dwim.services.tasks import background
    from dwim.services.tasks.task import every

    at_work = [] if name else [task for task in every(context) if task.state == "at work"]
    task = at_work[0] if len(at_work) == 1 else _own_task(context, name)
    if context.dry_run:
        return Text(f"{task.name} would be stopped.")
    background.stop(context, task)
    return Text(f"Stopped {task.name}.", note=f"/task_resume {task.name} goes on")


def _checked(context: Context, text: str) -> str:
    from dwim.services.agent.run import LONGEST_TASK

    if len(text) > LONGEST_TASK // 2:
        raise Failed("too_long", f"That can have at most {LONGEST_TASK // 2:,} characters. Put the rest in a file.")
    if context.private:
        raise Failed("bad_argument", "A task's words are kept on its branch, so it cannot be private. Use /agent.")
    return redact(re.sub(r"\s&\s*$", "", text).strip(), context.env, may_be_code=True)


def _own_task(context: Context, name: str) -> "Task":
    from dwim.services.tasks.task import find

    if context.principal not in (USER, (task := find(context, name)).worker):
        message = f"The task {task.name} is that of {task.worker}."
        raise Failed("denied", message, "denied", alternatives=("ask the user",), rule="user-only")
    return task


def _agent_of(context: Context, task: "Task") -> "tuple[str, Profile]":
    if "job" not in (given := task.given):
        return agent_called(context, "")
    if given.get("version") != _FORMAT:
        raise Failed("newer_format", f"{task.branch} was written by a newer dwim. Upgrade dwim.", "unavailable")
    return agent_called(context, given.get("agent", ""), given.get("model", ""))


def _take_on(context: Context, work: "Work", agent: str, profile: "Profile", mode: Mode) -> Outcome:
    from dwim.services.tasks import background, review
    from dwim.services.tasks.job import Job

    task, is_apart = work.task, mode == "background" or (mode == "auto" and context.conversing)
    with fence.around(None):
        if is_apart and context.principal == USER and agent in context.staff.able():
            work.close()
            facts = review.facts_of(context, task)
            background.start(context, task)
            note = "A notice will say when it is ready. /tasks shows how it stands"
            return Outcome(result=Text(f"The task {task.name} is at work, on the branch {task.branch}.", facts, note))
        if mode == "unattended":
            return Job(context, work, agent, profile, "notice").see_through(context)
        return Job(context, work, agent, profile, "keep" if mode == "keep" else "review").advance(context)
