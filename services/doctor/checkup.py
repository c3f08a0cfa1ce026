"""Runs the checks. One that raises has found something."""

from collections.abc import Callable, Mapping

from dwim.services.capability.context import Context, Progress
from dwim.services.doctor import files, outside, stores, terminal
from dwim.services.doctor.finding import Finding
from dwim.services.failure import failure_from

Check = Callable[[Context], Finding]
CHECKS: Mapping[str, Check] = {
    "config": files.config,
    "policy": files.policy,
    "files": files.files,
    "plugins": files.plugins,
    "permissions": files.permissions,
    "keys": files.stored_keys,
    "shell": terminal.shell,
    "hooks": terminal.hooks,
    "terminal": terminal.terminal,
    "tmux": terminal.tmux,
    "model": stores.model,
    "disk": stores.disk,
    "databases": stores.databases,
    "memory": stores.memory,
    "undo": stores.undo,
    "audit": stores.audit,
    "sandbox": outside.sandbox,
    "git": outside.git,
    "providers": outside.providers,
    "mcp": outside.mcp,
    "daemons": outside.daemons,
}
AT_THE_START = ("permissions", "disk")
"""They cost a few stats. A start reads the config, policy, plug-ins and model anyway, and says if it cannot."""
MENDABLE = ("config", "policy", "files", "permissions", "tmux", "model", "databases", "memory")


def checkup(context: Context, names: tuple[str, ...] = (*CHECKS,)) -> dict[str, Finding]:
    findings = {}
    for name in names:
        context.pulse()
        context.report(Progress(f"Checking: {name}"))
        try:
            findings[name] = CHECKS[name](context)
        except Exception as error:
            context.pulse()
            findings[name] = Finding(
                "fail", failure_from(error).message, "It could not be checked.", "Mend that first."
            )
    return findings
