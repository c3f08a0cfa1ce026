import zipfile

import pytest

from dwim.services.failure import Failed
from dwim.services.manuals import tldr
from support import put

PAGE = "# a\n\n> A.\n\n- Do it:\n\n`a`\n"


def packed(path, *names):
    with zipfile.ZipFile(path, "w") as archive:
        for name in names:
            archive.writestr(name, PAGE)
    return path


@pytest.mark.parametrize("top", ["", "pages/", "pages.en/", "tldr-main/pages/"])
def test_the_english_pages_are_counted_in_any_layout(tmp_path, top):
    names = [f"{top}common/a.md", f"{top}linux/b.md", "pages.de/common/a.md", "LICENSE.md"]
    assert tldr.check(packed(tmp_path / "a.zip", *names)) == 2


def test_what_is_no_tldr_zip_is_refused_with_the_place_to_get_one(tmp_path):
    whole = packed(tmp_path / "whole.zip", "common/a.md").read_bytes()
    cut, altered = put(tmp_path / "cut", whole[:-30]), put(tmp_path / "altered", whole.replace(b"Do it", b"Do so"))
    for path in (packed(tmp_path / "other.zip", "notes.md"), put(tmp_path / "html", "<html>"), cut, altered, tmp_path):
        with pytest.raises(Failed, match=tldr.RELEASE_URL):
            tldr.check(path)


def test_options_are_short_and_subcommands_long():
    assert tldr.spelled("ip {{[-b|-brief]}} {{[a|address]}} {{eth0}}") == "ip -b address {{eth0}}"
