"""`dwim memory` and `dwim resume`: their arguments, mostly as calls of the capabilities."""

import argparse
import fcntl
import json
import math
import os
import sys
from functools import partial
from typing import Any

from dwim.shell.cli.arguments import AddCommand, Joined, add_principal


def add_commands(command: AddCommand, call: AddCommand) -> None:
    verbs = call("memory", "remember, recall and forget; alone, it shows the latest", "memory").add_subparsers(
        metavar="VERB"
    )
    add = partial(call, under=verbs)
    words: dict[str, Any] = {"nargs": "+", "action": Joined, "metavar": "TEXT"}
    remember = add("remember", "keep a note", "remember", plans=True)
    remember.add_argument("note", **words)
    recall = add("recall", "find commands, requests and notes, the best first", "recall")
    recall.add_argument("question", **words)
    recall.add_argument("--count", type=int, metavar="N")
    add("forget", "erase memories for good", "forget", plans=True).add_argument("what", **words)
    query = add("query", "read memory with one SELECT", "query_memory")
    query.add_argument("sql", nargs="+", action=Joined, metavar="SQL")
    context = add("context", "print what an agent is given for a task", "memory_context")
    context.add_argument("task", **words)
    for parser in (remember, recall, query, context):
        add_principal(parser, "as an agent of this name, under the policy")
    importing = add("import", "take in an export, or a shell's or atuin's history", "import_memory", plans=True)
    importing.add_argument("source", nargs="?", metavar="FILE", help="with none, each history that is found")
    add("export", "write all of it as YAML", "export_memory", plans=True).add_argument(
        "file", nargs="?", metavar="FILE"
    )
    command("index", _index, "embed what is new now; the shell does it in the background", under=verbs)


def _index(options: argparse.Namespace) -> int:
    from dwim.services.capability.context import USER
    from dwim.services.capability.outcome import Outcome
    from dwim.services.capability.results import Text
    from dwim.services.failure import Failed
    from dwim.services.memory.importing import take_in_once
    from dwim.services.memory.recall import Searcher
    from dwim.services.models.encoder import Encoder
    from dwim.shell.printing import say
    from dwim.shell.wiring import Runtime, current_directory

    os.nice(10)
    runtime = Runtime(os.environ)
    library, user = runtime.memory.library, runtime.user(current_directory())
    if user.principal != USER:
        raise Failed("denied", "Indexing is for the user alone.", "denied", rule="user-only")
    runtime.folders.state.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (runtime.folders.state / "indexing.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # a dozen shells may have started one each
        if runtime.settings.memory:
            take_in_once(library, user)
        searcher = Searcher(library, library.near(user.cwd), user.now.timestamp(), Encoder(runtime.find_model()))
        while sys.stderr.isatty() and (left := searcher.catch_up(1)):
            print(f"\r{left:,} to go\x1b[K\r", end="", file=sys.stderr)
        searcher.catch_up(math.inf)
    for trouble in library.troubles():
        say(trouble.message)
    count = sum(library.gather(lambda book: [book.count("embeddings")]))
    result = Text(f"{count:,} can be found by meaning.", {"embedded": count})
    print(json.dumps(Outcome("slash", result=result).data()) if options.json else result.text)
    return 0
