"""Each command runs bare in one tree and protected in its twin."""

import pytest
from scenes import bare, build, tree

from dwim.services.commands.glance import glance
from support import needs, put

UNDOABLE = r"""
rm file
rm -rf dir full hollow link dirlink broken fifo locked absent
rm -rf ./[a-r]*
rm -r dirlink/sub
rm -rf dirlink/
rm twin
rm -d hollow
rm -r odd
cd odd && rm -- *
rm odd/{-rf,'*','$(x)',"a b"}
rm 2>/dev/null file other
/bin/rm file
\rm file
command rm file
env X=1 nice -n 5 timeout 9 rm file
time rm file
unlink file
rmdir hollow
cd dir && rm inner
cd dir; cd sub; rm deep ../inner
cd nowhere; rm file
(cd dir && rm inner); rm file
cd dir || exit; rm inner
d=dir; rm -r "$d"/sub ${d}/inner
names=(file other); rm "${names[@]}"
r=rm; $r file
rm ~/work/file
rm "$PWD/file"
for f in *.log; do mv "$f" "${f%.log}.txt"; done
for f in file other; do rm $f; done
if [ -f file ]; then rm file; else rm other; fi
false || rm file
test -f absent && rm file; rm other
sh -c 'rm file'
bash -c "cd dir && rm -r sub"
eval "rm file"
echo $(rm file)
mv file renamed
mv file other
mv dir full
mv -t hollow a.log b.log
mv dir/* hollow/
mv -b file other
mv file t && mv other file && mv t other
mv file file.bak && echo new >file
mkdir old && mv *.log old
mkdir -p x/y && mv dir x/y/
mv dir d2 && cd d2 && rm inner
cp file other
cp file link
cp -r dir/. full
cp -p a.log b.log
install -m 755 file other
ln -sf file other
ln -sfn full dirlink
echo new >file
echo new >|file
echo new >link
>file
ls absent 2>file
ls file absent &>other
cd dir && echo x >inner
{ cd dir; echo x; } >file
sort file >file
echo x | tee file other
echo more >>file; rm file
rm file && echo again >file
rm -rf dir && mkdir dir && echo x >dir/new
truncate -s 0 file
dd if=/dev/zero of=binary bs=1 count=4 conv=notrunc
sed -i s/one/1/ *.log
sed -i.bak -e s/one/1/ file
sed -i s/one/1/ link
perl -pi -e 's/one/1/' file
sort -r -o file file
chmod 600 file
chmod -x script
chmod -R go-rwx dir
chmod 600 link
find . -name '*.log' -delete
find dir -delete
find . -type d -empty -delete
find . -name '*.log' -exec rm {} \;
find . -name '*.log' -print -exec rm -f {} +
find . -name '*.log' -execdir mv {} {}.old \;
find . -name '*.log' -exec sed -i s/one/1/ {} +
find . -name '*.log' -exec sh -c 'rm {}' \;
find . -name '*.log' | xargs rm
find odd -type f -print0 | xargs -0 rm --
find . -name 'a.log' -o -name b.log | xargs -I % mv % hollow
rsync -a --delete dir/ full/
rsync -a dir/ full
rm -rf app && git clone -q origin app
cd app && git reset --hard
git -C app reset --hard HEAD~1
cd app && git clean -fd
cd app/junk && git clean -qfdx ..
cd app && git checkout -- app.py
cd app && git checkout .
cd app && git checkout HEAD~1 app.py
cd app && git checkout -f spare
cd app && git restore --staged --worktree .
cd app && git rm -qf app.py
cd app && git stash drop
cd app && git reset --hard && git branch -D spare; git stash drop
mv dir z; find z -name '*.log' -delete
mv dir z && sed -i s/one/1/ z/inner
mv dir z && chmod -R 700 z
mv file z && sed -i s/one/1/ z
ln -sf other k; echo z >k
cat >file <<< hi
cd app && git branch -D spare
cd app && git -c alias.nuke='reset --hard' nuke
""".strip().split("\n")
UNDOABLE += ["cat >file <<EOF\nnew $(echo text)\nEOF", "rm file\nrm other"]


def _without_reflogs(found):
    """They only grow, and say truly what happened."""
    return {
        name: facts
        for name, facts in found.items()
        if not name.endswith(("logs/HEAD", "heads/main", "ORIG_HEAD")) or "/.git/refs/" in name
    }


@pytest.mark.parametrize("command", UNDOABLE)
def test_the_command_does_what_it_would_bare_and_undo_restores_the_start(typist, home, command):
    needs("rsync")
    work, twin = (build(top, "git" in command) for top in (typist.work, home.parent / "twin/work"))
    start, expected = tree(work), bare(twin, command)
    assert glance(command) == "destroys"
    verdict = typist.type(command)
    assert typist.done.returncode == expected.returncode
    assert tree(work, exact_times=False) == tree(twin, exact_times=False)
    assert verdict and verdict.state == "can be undone", verdict
    typist.undo()
    assert _without_reflogs(tree(work)) == _without_reflogs(start)


@pytest.mark.parametrize(
    ("shell", "command"),
    [
        ("zsh", "rm **/*.log"),
        ("zsh", "rm *(.)"),
        ("zsh", "rm *.(log|txt)"),
        ("zsh", "f=dir/inner; rm ${f:h}/c.log"),
        ("zsh", "x='a b'; cd odd; rm $x"),
        ("bash", "shopt -s extglob\nrm -r !(shut|s*)"),
        ("zsh", "echo hi >! file; echo hi &>! other"),
        ("zsh", "{ echo a } >file"),
        ("zsh", "repeat 1 =rm file"),
        ("zsh", "cd odd; noglob rm [dim]"),
        ("fish", "for h in *.log; sed -i s/one/1/ $h; end"),
        ("fish", "if true; rm file; else if false; rm other; else; rm empty; end"),
        ("fish", "begin; echo a; end >file"),
        ("fish", "X=file rm $X"),
        ("fish", "echo z 2>| tee file"),
        ("fish", "rm **.log"),
        ("fish", "cd dir; and rm inner"),
        ("fish", "set names file other; rm $names"),
        ("fish", "for f in *.log; mv $f $f.old; end"),
        ("fish", "echo (date) >file"),
    ],
)
def test_each_shell_expands_its_own_way(typist, shell, command):
    needs(shell)
    start = tree(build(typist.work))
    assert glance(command) == "destroys"
    assert typist.type(command, shell).state == "can be undone" and tree(typist.work) != start
    typist.undo()
    assert tree(typist.work) == start


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("rm -r dir", "deleted dir (3 files) · can be undone"),
        ("rm *.log; echo >file; mv other x; chmod 600 empty", "deleted 2 files, overwrote file, moved other, changed empty · can be undone"),
        ("rm $(echo file)", "not protected: a substitution names its files"),
        ("f=`echo file`; rm $f", "not protected: a substitution names its files"),
        ("rm other $(echo file)", "deleted other · can be partly undone: a substitution names its files"),
        ("ls *.log | xargs rm", "not protected: its files come from a pipe"),
        ("./script", "not protected: script is a script"),
        ("rm file; sh script", "deleted file · can be partly undone: sh is a script"),
        ("f() { rm file; }; f", "not protected: f is a function"),
        ("sudo() { \"$@\"; }; sudo rm file", "not protected: it ran under sudo"),
        ("rm file & wait", "not protected: it runs in the background"),
        ("DWIM_UNDO=off rm file", "not protected: DWIM_UNDO=off is set"),
        ("shred -u file", "not protected: shred is never saved"),
        ("echo x >twin", "overwrote twin · can be partly undone: twin has other hard links"),
        ("if test -d dir; then cd dir; fi; rm inner", "deleted dir/inner · can be partly undone: a condition decides where it acts"),
        ("mv file z.log; truncate -s0 *.log", "overwrote 2 files, moved file · can be partly undone: z.log was changed after it was moved"),
        ("rm absent", "None"),
        ("rm -i file", "None"),
        ("rm dir", "None"),
        ("echo x >new", "None"),
        ("mv -n file other", "None"),
    ],
)  # fmt: skip
def test_the_verdict_says_what_changed_and_why_not_all_can_come_back(typist, command, said):
    build(typist.work)
    assert str(typist.type(command)) == said
    assert bool(typist.stored()) == ("undone" in said)


@pytest.mark.parametrize(
    ("shell", "command"),
    [
        ("bash", "rm -f $(echo x >>count)"),
        ("bash", 'rm -f "`echo x >>count`"'),
        ("bash", "rm -f ${u:-$(echo x >>count)}"),
        ("bash", "cat <(echo x >>count) >file"),
        ("bash", "i='a[$(echo x >>count)]'; a=(file); rm -f ${a[i]}"),
        ("bash", "i='$(echo x >>count)'; rm -f ${i@P}"),
        ("bash", "for f in $(echo x >>count; echo file); do rm $f; done"),
        ("bash", "f() { echo x >>count; }; f; rm file"),
        ("bash", "cat >file <<EOF\n$(echo x >>count)\nEOF"),
        ("bash", "find . -name file -exec sh -c 'echo x >>count' \\; -delete"),
        ("zsh", "rm -f file(e:'echo x >>count':)"),
        ("zsh", "c='$(echo x >>count)'; rm -f ${(e)c}"),
        ("zsh", "cat =(echo x >>count) >file"),
        ("fish", "rm -f (echo x >>count)"),
        ("fish", "rm -f file(echo x >>count)"),
        ("fish", "rm -f 'a\\''(echo x >>count)'\\''"),
    ],
)
def test_nothing_runs_a_second_time(typist, shell, command):
    needs(shell)
    put(typist.work / "file")
    typist.before(command, shell)
    assert not (typist.work / "count").exists()
    bare(typist.work, command, shell)
    assert (typist.work / "count").read_text() == "x\n"


def test_a_git_command_after_one_that_moves_the_repository_is_not_called_whole(typist):
    build(typist.work, repository=True)
    assert "an earlier git command" in typist.type("cd app && git fetch && git reset --hard origin/main").why
