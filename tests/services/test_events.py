import pytest

from dwim.services.events.history import History
from dwim.services.events.redact import redact
from support import environment, run_dwim

SECRET = "hunter2hunter2"


@pytest.mark.parametrize(
    "text",
    [
        f"export API_KEY={SECRET}", f"PGPASSWORD='{SECRET}' psql", f"x --password {SECRET}", f"x --token={SECRET}",
        f"curl -H 'Authorization: Bearer {SECRET}' x", f"curl -u me:{SECRET} x", f"git clone https://me:{SECRET}@x/y",
        f"mysql -u root -p{SECRET}", f"my password is {SECRET}", f"sk-ant-{SECRET}{SECRET}", f"ghp_{SECRET}{SECRET}",
        f"-----BEGIN RSA PRIVATE KEY-----\n{SECRET}\n-----END RSA PRIVATE KEY-----", f'{{"secret": "{SECRET}"}}',
        f"aws configure set aws_secret_access_key {SECRET}", f"docker login -u me -p {SECRET}",
    ],
)  # fmt: skip
def test_a_secret_is_masked(text):
    assert SECRET not in redact(text, {})


@pytest.mark.parametrize("text", ["ls -p", "mkdir -p a/b", "echo $API_KEY", "TOKEN=$X make", "grep password notes.txt"])
def test_ordinary_text_is_left_alone(text):
    assert redact(text, {}) == text


def test_the_value_of_a_secret_variable_is_masked_wherever_it_stands():
    assert redact(f"echo {SECRET}", {"MY_TOKEN": SECRET}) == "echo [redacted]"


def test_secrets_and_lines_with_a_leading_space_reach_no_file(home, kernel):
    for line in (
        f"echo --password {SECRET}",
        " echo unkept-marker",
        " find unkept-marker.pdf please",
        "echo kept-marker",
    ):
        run_dwim(home, "do", line)
    stored = b"".join(path.read_bytes() for path in (home / ".local").rglob("*") if path.is_file())
    assert b"echo kept-marker" in stored
    assert SECRET.encode() not in stored and b"unkept-marker" not in stored


def test_history_is_shared_and_keeps_each_line_once(home):
    for line in ("one", "two", " private", f"TOKEN={SECRET} x", "one"):
        History(home).add(line, environment(home), 0)
    assert History(home).news() == [("two", 0), ("one", 0)]
