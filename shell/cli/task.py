"""`dwim task`: its arguments, as calls of the capabilities."""

import argparse
from functools import partial

from dwim.shell.cli.arguments import AddCommand, Joined, add_principal


def add_commands(command: AddCommand, call: AddCommand) -> None:
    task = call("task", "start, review and merge work on git branches; alone, it lists them", "tasks")
    add = partial(call, under=task.add_subparsers(metavar="VERB"))
    add("list", "list them", "tasks")
    begin = add("start", "give an agent a job, on a branch of its own", "task_start", plans=True)
    begin.add_argument("task", nargs="+", action=Joined, metavar="TEXT")
    begin.add_argument("--name", dest="subject", metavar="NAME", help="of the task; the default is its first words")
    begin.add_argument("--agent", metavar="NAME", help="one of your own agents")
    begin.add_argument("--model", metavar="NAME", help="one from `dwim models`, not the chain")
    review = add("review", "show its commits and its diff", "task_review")
    merge = add("merge", "merge them in turn into the branch that you are on", "task_merge", plans=True)
    merge.add_argument("subject", nargs="*", action=Joined, metavar="NAME")
    merge.add_argument("--all", dest="every", action="store_true", help="those that are ready, and have no conflict")
    back = add("send-back", "have an agent take it further, or resolve its conflicts", "task_send_back", plans=True)
    back.add_argument("subject", metavar="NAME")
    back.add_argument("comment", nargs="*", action=Joined, metavar="COMMENT")
    resolve = add("resolve", "mark its conflicts in its worktree, to resolve by hand", "task_resolve")
    discard = add("discard", "delete its branch and its worktree", "task_discard", plans=True)
    propose = add("pr", "push it, and open a draft pull request with gh", "task_pull_request", plans=True)
    resume = add("resume", "go on from its last commit", "task_resume", plans=True)
    resume.add_argument("--unattended", dest="mode", action="store_const", const="unattended", help=argparse.SUPPRESS)
    stop = add("stop", "stop its agent, and keep its steps", "task_stop")
    for parser in (review, resolve, discard, propose, resume, stop):
        parser.add_argument("subject", nargs="?", metavar="NAME", help="or its start; with none, the only one")
    for parser in (begin, back, resume):
        either = partial(parser.add_mutually_exclusive_group().add_argument, dest="mode", action="store_const")
        either("--keep", const="keep", help="leave its branch to be reviewed later")
        either("-b", "--background", const="background", help="return at once; a notice says when it is ready")
        parser.set_defaults(mode="review")
    for parser in (begin, merge, back, discard):
        add_principal(parser, "as an agent of this name; --yes then approves nothing")
