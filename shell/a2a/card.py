"""The agent card."""

from a2a import types

from dwim import __version__
from dwim.intents.questions import example
from dwim.services.capability.registry import Registry

_SKILLS = {
    "files": ("Find, read, search, move, pack and clean up files", "find disk_usage search trash organize"),
    "system": ("Look at processes, ports, disks, logs and git", "processes port disks logs git_status"),
    "previews": ("Run or preview a shell command, and take a change back", "try undo"),
    "memory": ("Recall the user's earlier commands, notes and fixes", "recall where_was_i"),
}


def card_of(registry: Registry, url: str) -> types.AgentCard:
    skills = [
        types.AgentSkill(
            id=name,
            name=name.title(),
            description=about,
            tags=names.split(),
            examples=[example(registry[each]) for each in names.split()],
        )
        for name, (about, names) in _SKILLS.items()
    ]
    bearer = types.SecurityScheme(http_auth_security_scheme=types.HTTPAuthSecurityScheme(scheme="Bearer"))
    return types.AgentCard(
        name="dwim",
        description="A user's shell. It takes one job in English or as a command. A change waits for that user's yes.",
        version=__version__,
        supported_interfaces=[
            types.AgentInterface(url=f"{url}/a2a", protocol_binding="JSONRPC", protocol_version=version)
            for version in ("1.0", "0.3")
        ],
        capabilities=types.AgentCapabilities(streaming=True),
        security_schemes={"token": bearer},
        security_requirements=[types.SecurityRequirement(schemes={"token": types.StringList()})],
        default_input_modes=["text/plain"],
        default_output_modes=["text/plain", "application/json"],
        skills=skills,
    )
