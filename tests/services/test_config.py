import apsw
import pytest

from dwim.services.config.settings import Settings, load_settings
from dwim.services.database import Database
from dwim.services.failure import Failed
from support import put

CLEAN = "spool_mb: 10\nshell: bash\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode(), CLEAN.encode("utf-8-sig"), CLEAN.encode("utf-16"),
        b"\n\n# note\nSpool-MB: '10'\n\nSHELL: bash\nencoder:\n", b"---\nversion: 1\n" + CLEAN.encode(),
    ],
)  # fmt: skip
def test_a_file_as_people_save_it_means_the_same(home, content):
    put(home / "config.yaml", content)
    assert load_settings(home) == Settings(shell="bash", spool_mb=10)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("shell: bash\nspool_mbs: 1\n", "line 2: `spool_mbs` is not a setting. Did you mean `spool_mb`?"),
        ("\n\nspool_mb: lots\n", "line 3: `spool_mb`: Input should be a valid integer"),
        ("shell: bash\nencoder: [a\n", "line 2: this is not valid YAML near `encoder: [a`"),
        ("shell: a\nshell: b\n", "line 2: `shell` is already set on line 1"),
        ("version: 2\n", "line 1: `version`"),
        ("- a\n", "line 1: expected lines of the form"),
        (b"shell: \xff\xfe\0", "cannot be read as YAML"),
    ],
)
def test_a_broken_file_is_named_with_its_line_and_key(home, content, said):
    put(home / "config.yaml", content)
    with pytest.raises(Failed) as caught:
        load_settings(home)
    assert str(home / "config.yaml") in str(caught.value) and said in str(caught.value)


def test_a_database_is_migrated_forward_and_a_newer_one_is_refused(home):
    steps = ["CREATE TABLE t (a); INSERT INTO t VALUES (1)", "ALTER TABLE t ADD b DEFAULT 2"]
    Database(home / "x.db", steps[:1]).write("INSERT INTO t VALUES (5)")
    assert Database(home / "x.db", steps).read("SELECT * FROM t") == [(1, 2), (5, 2)]
    with pytest.raises(Failed, match="newer dwim"):
        Database(home / "x.db", steps[:1]).read("SELECT * FROM t")
    assert apsw.Connection(str(home / "x.db")).pragma("user_version") == 2
