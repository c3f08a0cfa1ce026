"""Reports and speech."""

import os
import re
from pathlib import Path

from dwim import Context, Failed, Plan, Text, capability
from dwim.services.capability.outcome import Outcome
from dwim.services.capability.results import Heard
from dwim.services.config.folders import host_name, in_home

_THAT = r"(?:that|this|it|those|these|them|(?:that|this|the)(?: last)? (?:results?|answer|output|table|list|chart))"
_REPORT = r"(?:an? )?(?:(?:nice|quick|little|self-contained) )?(?:(?:html |web )?report|html(?: page| file)?|web ?page)"
_FILE = r"""(?:["'](?=.+["']$)|(?=\S+$|.+\.(?:wav|flac|og[ag]|opus|mp3|m4a)$))(?P<file>.+?)["']?"""


@capability(
    "make that a report",
    changes=True,
    opens=rf"(?:report(?:(?: on| of| (?!it|them)) ?{_THAT}|(?= \S+\.html?$)|$)"
    rf"|(?:make|turn|save|export|write|put|convert|render|give me) {_THAT}(?: up| out)?(?: as| into| in| to)? {_REPORT}"
    rf"|(?:make|create|write|generate|build|give)(?: me)? {_REPORT}(?: (?:of|from|out of|on|with|for) {_THAT})?)"
    rf"(?:,? with (?:a |the )?(?:chart|graph)s?)?"
    rf"(?:(?:,? (?:and )?(?:called|named|call it|as|in|at|to|save it (?:as|to|in))|(?= \S+\.html?$)) {_FILE})?",
)
def report(context: Context, file: Path | None = None) -> Plan:
    """Write the previous result, or the last command's output, as one self-contained HTML file with its charts."""
    from dwim.intents.catalog.rewriting import rewrite
    from dwim.services.capability.view import View
    from dwim.services.events.redact import redact_data
    from dwim.services.reports import document

    title, outcome = _latest(context)
    path = in_home(str(file or ""), context.env, context.cwd)
    if file and not (path.exists() or path.suffix) and (context.home / file).is_dir():  # "in Documents"
        path = context.home / file
    if path.is_dir():
        path = _unused(path, "-".join(re.findall(r"\w+", (outcome.intent or "output").replace("_", " "))))
    elif path.suffix.lower() not in (".html", ".htm"):
        path = path.with_name(f"{path.name}.html")
    source = " · ".join(filter(None, (outcome.understood, f"{host_name()}:{context.show(context.cwd)}")))
    title, source, result, said = redact_data((title, source, outcome.result, outcome.said), context.env)
    view = View(0, str(context.cwd), str(context.home), context.now, lasts=True)
    text = document.report(title, f"{source} · {context.now:%-d %b %Y, %H:%M}", Outcome(result=result, said=said), view)
    notes = [f"This replaces {context.show(path)}."] * path.exists()
    plan = rewrite(context, f"Write the report {context.show(path)}", {path: text.encode()}, notes)
    return Plan(plan.title, plan.effects, plan.notes)  # a diff of markup would tell nobody anything


def _latest(context: Context) -> tuple[str, Outcome]:
    if context.shown:
        return context.shown
    for block in context.blocks()[-1:]:
        return block.command, Outcome(result=Text(block.output, note="The end of its output"))
    message = 'There is no result yet. Ask first; in a script, as "what\'s eating my disk, then make that a report".'
    raise Failed("nothing_matched", message)


def _unused(folder: Path, stem: str) -> Path:
    names = (f"{stem}-report{f'-{number}' * (number > 1)}.html" for number in range(1, 1 << 20))
    return next(folder / name for name in names if not os.path.lexists(folder / name))


@capability(
    "/voice",
    personal=True,
    off_record=True,
    opens=rf"(?:voice|transcribe(?: the)?(?: (?:audio|voice|sound))?(?: file| recording| memo| note)?)(?: {_FILE})?"
    r"|listen(?: to me)?|(?:take|start) dictation|let me (?:dictate|speak)",
)
def voice(context: Context, file: Path | None = None) -> Heard:
    """Turn speech into text in the prompt, on this machine: from the microphone, or from an audio file."""
    from dwim.services.speech.hearing import hear

    if context.dry_run and not file:
        raise Failed("bad_argument", "A dry run does not open the microphone. Give it an audio file.")
    return Heard(hear(context, file and in_home(str(file), context.env, context.cwd)))


@capability(
    "read that out",
    personal=True,
    off_record=True,
    opens=rf"speak(?: {_THAT})?|(?:read|say) {_THAT} (?:(?:out(?: loud)?|aloud)(?: to me| for me)?|to me)"
    rf"|read (?:out|aloud|me) {_THAT}",
)
def speak(context: Context) -> Text:
    """Have the system's voice read the previous answer."""
    from dwim.services.speech import speaking

    text = speaking.gist(_latest(context)[1], context)
    if not context.dry_run:
        speaking.say(context, text)
    return Text("", text, "Reading it out")
