"""The real dwim in a real tmux, over bash, zsh and fish."""

import os
import subprocess
import sys

import psutil
import pytest

from support import ASK_PASSWORD, DWIM, RC_FILES, eventually_holds, git, needs, put, until


def test_vim_a_password_and_a_suspended_job(tmux, home, shell):
    needs("vim")
    tmux.start(SHELL=shell).enter("vim -u NONE -N note.txt", "[New")
    tmux.type("i💰 ⚙ 日本語 é")
    tmux.press("Escape")
    tmux.type("0f語r!A end\x1b")
    tmux.sees("日本! é end")
    tmux.press("C-z")
    tmux.sees("F1 help")
    tmux.enter("jobs", "vim")
    tmux.enter("fg", "日本! é end")
    tmux.enter(":wq", "F1 help")
    eventually_holds(home / "note.txt", "💰 ⚙ 日本! é end\n", tmux)

    tmux.enter(ASK_PASSWORD, "Password:")
    tmux.enter("open sesame please", "18 letters")
    assert "sesame" not in tmux.screen()
    tmux.press("C-d")
    tmux.sees("dwim ended")
    assert not [path for path in home.rglob("*") if path.is_file() and b"sesame" in path.read_bytes()]


def test_the_rc_file_state_and_status_are_the_shells_own(tmux, home, shell):
    fish = shell == "fish"
    framework = "function fish_prompt; echo THEME; end" if fish else "precmd() { PS1=THEME; }; PROMPT_COMMAND=precmd"
    put(home / RC_FILES[shell], f"alias gst='echo from rc'\n{framework}\n"), put(home / "sub dir/inside.pdf")
    tmux.start(SHELL=shell).enter("gst", "from rc")
    tmux.enter("sh -c 'exit 7'", "✗ exit 7")
    tmux.enter(f"echo was {'$status' if fish else '$?'}", "was 7")
    tmux.enter("go to the 'sub dir' folder", "~/sub dir  ")
    tmux.enter("export WHERE=$HOME")
    tmux.enter("find the pdfs in $WHERE", "1 file")
    tmux.enter("echo )", "✗ exit")
    tmux.enter("echo fine | tr a-z A-Z", "FINE")
    assert "THEME" not in tmux.screen()


def test_a_virtualenv_and_direnv_work(tmux, home, shell):
    needs("direnv")
    hook = "direnv hook fish | source" if shell == "fish" else f'eval "$(direnv hook {shell})"'
    put(home / RC_FILES[shell], hook), put(home / "p/.envrc", "export FROM_DIRENV=yes")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", home / "env"], check=True)
    tmux.start(SHELL=shell).enter(f"source env/bin/activate{'.fish' * (shell == 'fish')}")
    tmux.enter("command -v python | tail -c 15", "env/bin/python")
    tmux.enter("cd p; direnv allow", "direnv: export")
    tmux.enter("echo got$FROM_DIRENV", "gotyes")
    tmux.enter("deactivate; echo left | tr a-z A-Z", "LEFT")
    assert "(env)" not in tmux.screen()


def test_pastes_unfinished_lines_type_ahead_and_background_output(tmux, home, shell):
    tmux.start(SHELL=shell).paste("printf '%s' 'a\tb' >one\necho two >two")
    tmux.sees("echo two")
    assert not (home / "one").exists()
    tmux.press("Enter")
    eventually_holds(home / "two", "two\n", tmux), eventually_holds(home / "one", "a\tb", tmux)
    tmux.enter('echo "first')
    tmux.enter('second" >quoted')
    eventually_holds(home / "quoted", "first\nsecond\n", tmux)
    tmux.type("sleep 0.5\recho ahead >ahead\rhalf")
    eventually_holds(home / "ahead", "ahead\n", tmux)
    tmux.sees("❯ half")
    tmux.press("C-u")
    tmux.enter("sh -c 'sleep 0.5; echo late | tr a-z A-Z' &", "LATE")


def test_tab_completes_commands_paths_and_the_shells_own(tmux, home, shell):
    if shell == "bash" and not os.path.exists("/usr/share/bash-completion/bash_completion"):
        pytest.skip("bash-completion is not installed")
    put(home / "My Bob's.txt", "noted")
    git(home, "init"), git(home, "commit", "--allow-empty", "-m", "x"), git(home, "branch", "feature-one")
    tmux.start(SHELL=shell).type("git che\t")
    tmux.sees("checkout")
    tmux.press("C-c")
    tmux.type("git checkout fea\t\r")
    tmux.sees("Switched to branch 'feature-one'")
    tmux.type("sha256su\tMy\t")
    tmux.sees(r"sha256sum My\ Bob\'s.txt")


def test_history_reaches_the_shell_and_bang_bang_is_shown_first(tmux, home, shell):
    put(home / ".zshrc", "HISTFILE=~/.zsh_history; SAVEHIST=100; HISTSIZE=100")
    tmux.start(SHELL=shell).enter("echo alpha beta", "\nalpha beta")
    tmux.type("echo !$ gamma")
    tmux.sees("→ shell: echo beta gamma")
    tmux.enter("", "\nbeta gamma")
    tmux.enter(" echo unkept", "\nunkept")
    tmux.enter("exit", "dwim ended 0")
    kept = (
        home / {"bash": ".bash_history", "zsh": ".zsh_history", "fish": ".local/share/fish/fish_history"}[shell]
    ).read_text()
    assert "echo beta gamma" in kept and "unkept" not in kept and "dwim" not in kept


def test_a_typo_gets_a_fix_that_is_never_run_unasked(tmux, home, shell):
    tmux.start(SHELL=shell).enter("mkdri made", "Tab mkdir made")
    tmux.press("Tab")
    tmux.sees("❯ mkdir made")
    assert not (home / "made").exists()


def test_the_raw_terminal_is_the_same_shell_with_its_own_prompt(tmux, home, shell):
    put(home / RC_FILES[shell], "function fish_prompt; echo -n 'OWN> '; end" if shell == "fish" else "PS1='OWN> '")
    (home / "sub").mkdir()
    tmux.start(SHELL=shell).enter("/terminal", "OWN>")
    tmux.enter("cd sub; echo raw | tr a-z A-Z", "RAW")
    tmux.type("echo carried")
    tmux.sees("OWN> echo carried")
    tmux.press("C-]")
    tmux.sees("❯ echo carried")
    tmux.enter(" over", "\ncarried over")
    assert "~/sub" in tmux.screen()


def test_the_users_fzf_widget_fills_the_prompt(tmux, home, shell):
    needs("fzf")
    bindings = f"/usr/share/doc/fzf/examples/key-bindings.{shell}"
    if not os.path.exists(bindings):
        pytest.skip("fzf's key bindings are not installed")
    (
        put(home / RC_FILES[shell], f"source {bindings}\n" + "fzf_key_bindings" * (shell == "fish")),
        put(home / "needle.txt"),
    )
    tmux.start(SHELL=shell).enter("echo go", "\ngo")
    tmux.type("wc -c \x14")
    tmux.sees("needle.txt")
    tmux.type("needle")
    tmux.sees(" 1/")
    tmux.press("Enter")
    tmux.sees("❯ wc -c needle.txt")


def test_a_fish_abbreviation_expands(tmux, home):
    needs("fish")
    (
        put(home / RC_FILES["fish"], "abbr -a shout 'echo LOUD'"),
        (home / ".local/share/fish/generated_completions").mkdir(parents=True),
    )
    tmux.start(SHELL="fish").enter("shout", "\nLOUD")
    tmux.type("shout x")
    tmux.sees("❯ echo LOUD x")


def test_dwim_carries_on_when_the_shell_is_replaced_or_dies(tmux, shell):
    tmux.start(SHELL=shell).enter("cd /usr")
    tmux.enter("exec sleep 0.1", "a new one has been started")
    tmux.enter("pwd", "\n/usr\n")
    tmux.enter("exec bash", "Now running bash")
    tmux.enter("echo ${BASH_VERSION:+in}side", "inside")


@pytest.mark.parametrize("how", ["terminate", "hang up"])
def test_the_shell_is_hung_up_on_and_nohup_survives(tmux, home, shell, how):
    tmux.start(SHELL=shell).enter("nohup sh -c 'echo $$ >kept; exec sleep 60' >/dev/null 2>&1 &")
    tmux.enter("sh -c 'echo $$ >doomed; exec sleep 60'", "Ctrl+C stop")
    kept, doomed = (
        psutil.Process(int(until(lambda n=n: (home / n).exists() and (home / n).read_text())))
        for n in ("kept", "doomed")
    )
    try:
        if how == "terminate":
            doomed.parent().parent().terminate()
            tmux.sees("dwim ended 143")
            assert tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}").strip() == "001"
            tmux.enter("echoed", "echoed\nechoed")
        else:
            dwim = doomed.parent().parent()
            tmux("kill-server")
            until(lambda: not dwim.is_running() or dwim.status() == "zombie")
        until(lambda: not doomed.is_running() or doomed.status() == "zombie")
        assert kept.status() != "zombie"
    finally:
        kept.kill()


def test_line_mode_has_the_same_routing_plans_and_undo(tmux, home, shell):
    put(home / "a.log")
    tmux.start(DWIM, "line", SHELL=shell, ready="~ >").type("cd /usr\rpwd\rcd\r")
    tmux.sees("\n/usr\n")
    tmux.enter("delete the log files", "Apply?")
    tmux.enter("", "Done")
    assert not (home / "a.log").exists()
    tmux.enter("undo", "Undone")
    tmux.enter(ASK_PASSWORD, "Password:")
    tmux.enter("secret", "6 letters")
    tmux.enter("seq 100", "\n100\n")
    assert (home / "a.log").exists() and "Apply?" in tmux.screen("-S", "-") and "secret" not in tmux.screen("-S", "-")
    tmux.enter("exit 3", "dwim ended 3")


def test_the_hook_hands_the_users_own_line_to_dwim(tmux, home, shell):
    (home / "Downloads").mkdir()
    hook = f"{DWIM} hook fish | source" if shell == "fish" else f'eval "$({DWIM} hook {shell})"'
    put(home / RC_FILES[shell], f"{hook}\necho hooked\n")
    tmux.start(shell, "-i", ready="hooked").type("what's in here\x07")
    tmux.sees("1 item")
    tmux.type("go to downloads\x07")
    tmux.sees("go · ")
    tmux.enter("touch arrived")
    eventually_holds(home / "Downloads/arrived", "", tmux)
