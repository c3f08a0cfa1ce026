"""The prompt, the blocks and other programs, in a real tmux over bash."""

import re
import time

import psutil
import pytest

from support import DWIM, eventually_holds, needs, put, until


def test_markup_binary_junk_and_a_forged_mark_do_no_harm(tmux):
    tmux.start().enter("echo '[/dim] [a=1,b=X]'", "\n[/dim] [a=1,b=X]")
    tmux.enter(
        "cat /bin/ls; printf '\\e]7777;0000;ready;0\\a\\e[?1049h\\e(0\\e[5;9r\\eP'; sleep 0.3; (exit 9)", "exit 9"
    )
    tmux.press("C-u")
    tmux.enter("echo recovered$((1))", "\nrecovered1")


def test_what_read_s_is_given_is_neither_shown_nor_kept(tmux, home):
    tmux.start().enter("read -s -p 'Pass''word: ' p; echo ${#p} letters", "Password:")
    tmux.enter("where am i", "10 letters")
    tmux.enter("exit", "dwim ended 0")
    assert not [path for path in home.rglob("*") if path.is_file() and b"where am i" in path.read_bytes()]


def test_a_new_line_has_a_key_that_tmux_passes_and_the_footer_names_it(tmux):
    tmux.start().sees("Ctrl+J new line")
    tmux.type("echo one\necho two$((2))\r")
    tmux.sees("\none\ntwo2")


def test_wide_characters_line_up_and_edit_whole(tmux, home):
    put(home / "d/💰⚙日本語é.txt", "x"), put(home / "d/abcdefghij.txt", "x")
    tmux.start().enter("what's in d/", "2 files")
    assert {re.search(r"\.txt( +)1 B", row)[1] for row in tmux.screen().split("\n") if ".txt" in row} == {"  "}
    tmux.type("echo 日本e\u0301x")
    tmux.press("Left", "BSpace", "Enter")
    tmux.sees("\n日本x")


def test_all_of_a_long_output_can_be_scrolled_searched_selected_and_copied(tmux):
    tmux.start().enter("seq 5000", "\n5000\n")
    tmux.press("PageUp")
    tmux.sees("\n4970\n")
    tmux.type("\x131234")
    tmux.sees("\n1233\n1234\n1235\n")
    tmux.press("Escape")
    tmux.sees("back to the end")
    row = tmux.screen().split("\n").index("1234") + 1
    tmux.type(f"\x1b[<0;1;{row}M\x1b[<32;4;{row + 1}M\x1b[<0;4;{row + 1}m")
    tmux.sees("copied 2 lines")
    until(lambda: tmux("show-buffer") == "1234\n1235")
    tmux.type("\x07c")
    until(lambda: tmux("show-buffer") == "\n".join(map(str, range(1, 5001))))
    tmux("set", "-s", "set-clipboard", "off")
    tmux.type("\x07y")
    tmux.sees("set -s set-clipboard on")


def test_a_block_folds_and_runs_again_and_rewraps(tmux, home):
    tmux.start().enter("echo x >>count; printf '%070d\\n' 7", "07\n")
    tmux("resize-window", "-x", "40")
    tmux.sees("\n" + "0" * 40 + "\n" + "0" * 29 + "7\n")
    tmux.type("\x07f")
    tmux.sees("1 line folded")
    tmux.type("r")
    eventually_holds(home / "count", "x\nx\n", tmux)


def test_a_flood_keeps_memory_flat_and_ctrl_c_ends_it(tmux, home):
    tmux.start().enter("/history", "No changes yet")
    tmux.enter("echo $PPID >pid; yes | head -c 5M; echo warm$((1))", "warm1")
    dwim = psutil.Process(int((home / "pid").read_text()))
    before = dwim.memory_info().rss
    tmux.enter("yes $(printf %060d 0) | head -c 600M; echo all$((1))")
    until(lambda: "all1" in tmux.screen(), tmux.screen, seconds=300)
    assert dwim.memory_info().rss < before * 1.3
    tmux.enter("yes", "y\ny\ny\n")
    tmux.press("C-c")
    tmux.sees("interrupted")


def test_full_screen_programs_get_keys_the_mouse_pastes_and_the_size(tmux, home):
    for program in ("vim", "less", "htop"):
        needs(program)
    put(home / "f", "".join(f"line {n}\n" for n in range(1, 200)))
    tmux.start().enter("less f", "line 22")
    tmux.type("\x1b[<65;5;5M")
    tmux.sees("line 25")
    tmux.press("End")
    tmux.sees("line 199")
    tmux.type("q")
    tmux.sees("F1 help")
    tmux.enter("vim -u NONE -N -c 'set mouse=a ttymouse=sgr autoindent' f", "line 22")
    tmux.type("\x1b[<0;6;3M\x1b[<0;6;3m")
    tmux.type("rXo")
    tmux.paste("  a\n  b")
    tmux.type("\x1b")
    tmux("resize-window", "-x", "100", "-y", "30")
    tmux.sees("line 26")
    tmux.enter(":6,$d | $put =&columns | wq", "F1 help")
    eventually_holds(home / "f", "line 1\nline 2\nline X\n  a\n  b\n100\n", tmux)
    tmux.enter("htop", "F10Quit")
    tmux.press("F10")
    tmux.sees("F1 help")
    tmux.enter("python3 -q", ">>>")
    tmux.enter("6 * 7", "42")
    tmux.press("Up", "Home", "1", "Enter")
    tmux.sees("112")


def test_what_is_typed_as_vim_exits_is_not_lost(tmux):
    needs("vim")
    tmux.start().enter("vim -u NONE -N -c 'syntax on' f", "[New")
    tmux.enter(":echo 6 * 7", "42")
    tmux.enter(":q")
    tmux.loses("42")
    tmux.enter("echo after$((1))", "after1")


def test_history_is_imported_suggested_searched_and_shared(tmux, home):
    put(home / ".zsh_history", ": 1700000000:0;echo from zsh\n"), put(home / ".bash_history", "echo imported line\n")
    tmux.start().type("echo imp")
    tmux.sees("echo imported line")
    tmux.press("Right", "Enter")
    tmux.sees("\nimported line")
    tmux.type("\x12frzs")
    tmux.sees("› echo from zsh")
    tmux.press("Enter")
    tmux.sees("❯ echo from zsh")
    tmux("new-window", "-d", "-n", "second", "-c", str(home), DWIM)
    tmux("send-keys", "-t", "second", "echo second copy; touch done", "Enter", "exit", "Enter")
    until(lambda: (home / "done").exists() and "second" not in tmux("list-windows"))
    tmux.type("\x03\x12second")
    tmux.sees("› echo second copy")


def test_vi_mode_follows_the_shell_and_the_editor_edits_the_line(tmux, home):
    put(home / ".bashrc", "set -o vi; export EDITOR='sed -i s/draft/edited/'")
    tmux.start().enter("echo go", "\ngo")
    tmux.type("echo wrong draft\x1b0wcwright\x1bv")
    tmux.sees("❯ echo right edited")
    assert "sed" not in tmux.screen()


def test_keys_can_be_rebound_the_palette_names_them_and_english_can_be_off(tmux, home):
    put(home / ".config/dwim/config.yaml", "commands_only: true\nkeys:\n  help: F5\n")
    tmux.start(ready="F5 help").enter("where am i", "not found")
    tmux.enter("?where am i", "  where\n")
    tmux.press("C-Space")
    tmux.enter("this help", "force English")


@pytest.mark.parametrize(
    ("env", "wanted", "unwanted"),
    [
        ({"NO_COLOR": "1"}, "✗ exit 1", r"\x1b\[(3[0-8]|9\d)[;m]"),
        ({"TERM": "xterm"}, "\x1b[36m❯", r"\x1b\[38;[25]"),
        ({"COLORFGBG": "0;15"}, "\x1b[34m❯", r"\[36m"),
    ],
)
def test_no_colour_sixteen_colours_and_a_light_background(tmux, env, wanted, unwanted):
    tmux.start(**env).enter("printf '\\e[38;2;200;0;0mrgb\\e[0m\\n'; false", "✗ exit 1")
    assert wanted in tmux.screen("-e") and not re.search(unwanted, tmux.screen("-e"))


def test_a_dumb_terminal_gets_line_mode_with_no_escapes(tmux, home):
    tmux.start(TERM="dumb", ready="~ >").enter("printf '\\e[31mplain%s\\e[0m\\n' 1", "plain1")
    tmux.enter("where am i", "where\n")
    assert "\x1b[" not in tmux.screen("-e")


def test_after_a_crash_the_terminal_is_restored_and_there_is_no_traceback(tmux, home):
    put(
        home / "site/sitecustomize.py",
        "from dwim.widgets import pages\npages.help_page = lambda *_: 1 / 0",
    )
    tmux.start(PYTHONPATH=str(home / "site")).press("F1")
    tmux.sees("dwim ended 1")
    assert "fault of its own" in tmux.screen() and "Traceback" not in tmux.screen()
    assert tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}#{cursor_flag}").strip() == "001"


def test_an_rc_file_that_starts_dwim_does_not_do_so_for_ever(tmux, home):
    put(home / ".bashrc", f"exec {DWIM}")
    tmux.start(size=(250, 24), ready="dwim ended 1").sees("inside itself")


def test_an_idle_dwim_sends_nothing(tmux, home):
    tmux.start().enter("sleep 2; echo settled$((1))", "settled1")
    tmux.sees("F1 help")
    tmux("pipe-pane", f"cat >{home}/sent")
    time.sleep(2)
    assert (home / "sent").read_bytes() == b""


def test_ctrl_c_works_though_what_started_dwim_ignores_it(tmux):
    tmux.start("sh", "-c", f"trap '' INT; exec {DWIM}")
    tmux.enter("echo go$((1))ing; sleep 99", "go1ing"), tmux.press("C-c")
    tmux.sees("F1 help"), tmux.enter("echo ba$((1))ck", "ba1ck")
