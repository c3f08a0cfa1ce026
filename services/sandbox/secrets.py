"""What a sandbox never sees: the user's keys, and variables that hold or lead to a secret."""

import os
import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from dwim.services.config.folders import Folders, home_of, in_home, xdg_folder
from dwim.services.config.settings import Settings
from dwim.services.events.redact import redact

_IN_HOME = """.ssh .gnupg .aws .azure .kube .docker/config.json .netrc .git-credentials .pgpass .my.cnf .npmrc .pypirc
.vault-token .password-store .cargo/credentials .cargo/credentials.toml .gem/credentials .m2/settings.xml .oci .s3cfg
.terraform.d/credentials.tfrc.json .mozilla .pki .Xauthority .cache/huggingface/token .cache/huggingface/stored_tokens
""".split()
_IN_CONFIG = """gh/hosts.yml gcloud git/credentials glab-cli op rclone sops containers/auth.json doctl google-chrome
chromium dwim/keys.yaml""".split()
_SECRET_NAME = re.compile(
    r"PASS(?:WORD|WD|PHRASE)|SECRET|CREDENTIAL|APIKEY|(?:^|_)(?:TOKENS?|KEYS?|PASS|AUTH|PAT|COOKIE|DSN)(?:$|_)|TOKEN$",
    re.IGNORECASE,
)
_LEADS_OUT = frozenset(
    """TMUX TMUX_PANE STY DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS XDG_RUNTIME_DIR SSH_AUTH_SOCK
    SSH_AGENT_PID GPG_TTY DOCKER_HOST CONTAINER_HOST DWIM_SESSION DWIM_VISIT""".split()
)


def hidden_paths(env: Mapping[str, str], settings: Settings) -> list[Path]:
    return [Path(os.path.realpath(path)) for path in key_paths(env, settings) if os.access(path, os.R_OK)]


def key_paths(env: Mapping[str, str], settings: Settings) -> list[Path]:
    home, config = home_of(env), xdg_folder(env, "CONFIG")
    return [
        *(home / name for name in _IN_HOME),
        *(config / name for name in _IN_CONFIG),
        *(in_home(name, env) for name in settings.hidden_paths),
        xdg_folder(env, "DATA") / "keyrings",
        Folders.of(env).state.parent,
        Folders.of(env).memory,
        *map(Path, ("/etc/shadow", "/etc/gshadow", "/etc/ssl/private")),
        *Path("/etc/ssh").glob("ssh_host_*_key"),
    ]


def is_secret_variable(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None and not name.startswith("GIT_CONFIG_KEY_")


def secret_variables(env: Mapping[str, str], settings: Settings) -> set[str]:
    named = {credential.variable for credential in settings.credentials.values()}
    return {name for name, value in env.items() if name in named or _holds_a_secret(name, value)}


@lru_cache(maxsize=2048)
def _holds_a_secret(name: str, value: str) -> bool:
    return is_secret_variable(name) or (name != "LS_COLORS" and redact(value, {}) != value)


def environment_inside(env: Mapping[str, str], settings: Settings) -> dict[str, str]:
    dropped = secret_variables(env, settings) | _LEADS_OUT
    if any(name.startswith("GIT_CONFIG_") for name in dropped):  # with one of its list missing, git would not start
        dropped |= {"GIT_CONFIG_COUNT"}
    return {name: value for name, value in env.items() if name not in dropped}
