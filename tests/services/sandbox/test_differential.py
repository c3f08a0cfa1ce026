"""Each command runs directly in one tree, and through try-then-apply in its twin."""

import os

import pytest
from scenes import bare, build, sandboxing, tree

KINDS = ["file", "dir", "hollow", "link", "dirlink", "broken", "fifo", "locked", "absent"]
CHANGES = [
    "rm -rf {}",
    "mv {} moved",
    "rm -rf {0} && echo new >{0}",
    "rm -rf {0} && mkdir {0} && echo new >{0}/inner",
    "rm -rf {0} && ln -s a.log {0}",
    "rm -rf {0} && mkfifo {0}",
    "chmod 750 {}",
    "cp -a {} copy",
    "mv -T a.log {}",
]
COMMANDS = [change.format(kind) for change in CHANGES for kind in KINDS] + [
    "echo more >>file",
    "echo new >link",
    "echo new >broken",
    ": >file",
    ": >>file",
    "truncate -s 3 binary",
    "dd if=/dev/zero of=binary bs=1 count=4 seek=100 conv=notrunc",
    "sed -i s/one/1/ *.log dir/*.log",
    "sed -i s/nothing/here/ file",
    "sort -r -o file file",
    "touch -d 2001-02-03 file dir",
    "touch file",
    "cp -p other file",
    "cp -r dir/. full",
    "mv file t && mv other file && mv t other",
    "mv dir/sub . && rm -r dir",
    "mv dir renamed && echo x >>renamed/inner",
    "mv dir full/",
    "mkdir -p x/y/z && mv *.log x/y",
    "mkdir -m 700 private && echo x >private/f && chmod 500 private",
    "echo x >hidden && chmod 000 hidden",
    "chmod -R go-rwx dir",
    "chmod u+w shut && rm shut/inner && chmod u-w shut",
    "chmod u+w shut && rm -r shut",
    "chmod 4755 script",
    "ln file hard",
    "echo n >n1 && ln n1 n2",
    "rm twin",
    "ln -sfn full dirlink",
    "rm -r odd",
    "cd odd && rm -- -rf '*' '$(x)'",
    'cd odd && for f in *; do mv -- "$f" "$f.old"; done',
    'cd odd && for f in *; do echo x >>"./$f"; done',
    "find . -name '*.log' -delete",
    "find . -type d -empty -delete",
    "gzip -n a.log",
    "tar cf t.tar dir && rm -r dir && tar xf t.tar && rm t.tar",
    "tar cf - dir | tar xf - -C hollow",
    "./script",
    "rm file; exit 3",
    "echo t >temporary && rm temporary",
    "rm -rf ./*; true",
    "chown 1234:5678 file dir",
    "rm -rf app && git clone -q origin app",
    "cd app && git commit -qam Third",
    "cd app && git reset -q --hard HEAD~1",
    "cd app && git clean -qfdx",
    "cd app && git checkout -q -- .",
    "cd app && git checkout -q -b feature/x",
    "cd app && git stash -q",
    "cd app && git branch -D spare",
    "cd app && git status",
    "git init -q fresh",
]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.usefixtures("walls")
def test_a_preview_changes_nothing_its_plan_equals_the_command_and_undo_restores_the_start(home, command):
    dwim = sandboxing(home)
    work, twin = (build(top, "git" in command) for top in (dwim.cwd, home.parent / "twin/work"))
    start, expected = tree(work), bare(twin, command)

    outcome = dwim.plan("try", command=command)
    assert outcome.ok, outcome.failure
    assert tree(work) == start
    assert outcome.data()["result"]["status"] == expected.returncode

    if outcome.plan:
        outcome = dwim.runtime.gate.approve(outcome, dwim.runtime.user(work, "test"))
        assert outcome.applied, outcome.failure
    assert tree(work, exact_times=False) == tree(twin, exact_times=False)
    for first, second in (("file", "hard"), ("n1", "n2")):
        if (work / second).exists():
            assert os.path.samefile(work / first, work / second)

    if outcome.plan:
        applied, undone = tree(work), dwim.plan("undo")
        assert undone.applied, undone.failure or undone.plan.notes
        assert tree(work) == start
        assert dwim.plan("redo").applied and tree(work) == applied
    assert not list(dwim.runtime.folders.state.glob("sandboxes/trials/*"))
