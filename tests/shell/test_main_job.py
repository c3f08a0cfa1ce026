"""The real dwim, in a real tmux, over a real bash."""

import http.server
import os
import threading
import time
from datetime import datetime, timedelta

from dwim.services.models import download
from support import DWIM, HUB, git, picture, put, until


def test_the_main_job(tmux, home):
    last_month = (datetime.now().replace(day=1) - timedelta(days=10)).timestamp()
    os.utime(put(home / "Downloads/invoice.pdf", "x"), (last_month, last_month))
    put(home / "Downloads/manual.pdf", days_old=300), put(home / "Downloads/cat.png"), put(home / "repo/tracked.py")
    put(home / "Videos/film.mp4", os.urandom(3 << 20)), git(home / "repo", "init")
    before = picture(home / "Downloads")
    tmux.start().enter("organize my downloads", "Enter apply")
    assert picture(home / "Downloads") == before
    tmux.enter("", "✓ Done")
    assert (home / "Downloads/Images/cat.png").exists()
    tmux.enter("undo", "✓ Undone")
    assert picture(home / "Downloads") == before
    tmux.press("C-l")
    tmux.enter("find the PDF from last month", "1 file, 1 B")
    assert "Downloads/invoice.pdf" in tmux.screen()
    tmux.enter("show me what's eating disk space", " free")
    assert tmux.screen().split("disk usage\n")[1].lstrip().startswith("Videos/")
    tmux.enter("cd repo", "~/repo")
    tmux.enter("ls", "tracked.py")
    tmux.enter("git status", "Untracked files")
    tmux.enter("go to downloads", "~/Downloads  ")


def test_the_shell_is_one_and_keeps_its_state(tmux, home):
    put(home / ".bashrc", "alias gst='echo aliased$((1+1))'; PROMPT_COMMAND='PS1=mine'; show() { echo \"fn $1\"; }")
    tmux.start().enter("gst", "aliased2")
    tmux.enter("show logs", "fn logs")
    tmux.enter("X=kept; source ~/.bashrc; (exit 7)", "✗ exit 7")
    tmux.enter('echo "$X $?" last', "kept 7 last")
    tmux.enter("echo [$_]", "[last]")
    tmux.enter("printf '\\e[31m%s\\e[0m\\n' RED", "\nRED")
    assert "\x1b[31mRED" in tmux.screen("-e")
    tmux.enter("echo )", "syntax error")
    assert "mine" not in tmux.screen()
    tmux.enter("exit 5", "dwim ended 5")


def test_ctrl_c_stops_the_command_and_not_dwim(tmux):
    tmux.start().enter("sleep 100", "Ctrl+C stop")
    tmux.press("C-c")
    tmux.sees("exit 130 (interrupted)")
    tmux.press("C-c")
    tmux.enter("echo still$((1))", "still1")


def test_a_paste_arrives_once_and_runs_as_one_unit_on_enter(tmux, home):
    tmux.start().paste("read line\nprintf '%s|\t|' \"$line\" >out")
    tmux.sees("printf")
    assert tmux.screen().count("read line") == 1 and "F1 help" in tmux.screen()
    tmux.enter("", "Ctrl+C stop")
    tmux.enter("typed", "F1 help")
    assert until(lambda: (home / "out").exists() and (home / "out").read_text()) == "typed|\t|"


def test_type_ahead_comes_back_to_the_prompt_and_is_routed(tmux):
    tmux.start().type("sleep 0.7\recho ahead$((1))\rwhere am i\runfinished")
    tmux.sees("ahead1")
    tmux.sees("  where\n")
    tmux.sees("❯ unfinished")


def test_yes_answers_and_e_may_begin_a_command(tmux, home):
    put(home / "a.log"), put(home / "b.log")
    tmux.start().enter("delete the log files", "Enter apply")
    tmux.enter("echo other$((1))", "other1")
    assert "Not applied" in tmux.screen() and (home / "a.log").exists()
    tmux.enter("delete the log files", "Enter apply")
    tmux.enter("yes", "✓ Done")
    assert not (home / "a.log").exists()


def test_enter_or_y_typed_ahead_does_not_approve_an_unseen_plan(tmux, home):
    put(home / "a.log")
    tmux.start().type("delete a.log\r\ry\r")
    tmux.sees("Enter apply")
    assert (home / "a.log").exists()


def test_on_a_terminal_dwim_do_shows_the_plan_once_and_asks(tmux, home):
    put(home / "a.log")
    tmux.start(DWIM, "do", "delete a.log", ready="Apply?").enter("", "dwim ended 0")
    assert tmux.screen().count("Trash a.log") == 1 and not (home / "a.log").exists()


def test_one_key_answers_a_question(tmux, home):
    put(home / "a/notes.txt", "the first"), put(home / "b/notes.txt", "the second")
    tmux.start().enter("show me notes.txt", "2 b/notes.txt")
    tmux.press("2")
    tmux.sees("the second")


def test_history_survives_a_restart_except_a_line_with_a_leading_space(tmux):
    tmux.start().enter("echo first$((1))", "first1")
    tmux.enter(" echo private$((1))", "private1")
    tmux.press("C-d")
    tmux.sees("dwim ended 0")
    tmux("kill-session")
    until(lambda: not tmux("ls"))
    tmux.start().enter(" echo up$((1))", "up1")
    until(lambda: tmux.press("C-c", "Up") or time.sleep(0.2) or "❯ echo first" in tmux.screen(), tmux.screen)


def test_a_long_scan_shows_progress_and_stops_on_escape(tmux, home):
    for number in range(3000):
        with put(home / f"{number}/sparse.txt", "needle\n" * 1200).open("r+b") as file:
            file.truncate(1 << 24)
    tmux.start().enter("search for needle", "looked at")
    assert "sparse.txt" in tmux.screen()
    tmux.press("Escape")
    tmux.sees("Stopped.")


def test_the_shell_is_usable_while_the_model_downloads(tmux, home):
    """The server is scripted, so that it can stall; it serves the real model."""
    folder, resume = download.cached(HUB).tokenizer.parent, threading.Event()

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            data = (folder / self.path.split("/main/")[-1]).read_bytes() if "/main/" in self.path else b"{}"
            self.send_response(200)
            for header in {"Content-Length": len(data), "ETag": f'"{len(data)}"', "X-Repo-Commit": "a" * 40}.items():
                self.send_header(*header)
            self.end_headers()
            return data

        def do_GET(self):
            data = self.do_HEAD()
            self.wfile.write(data[: 12 << 20])
            if len(data) > 12 << 20:
                resume.wait(60)
                self.wfile.write(data[12 << 20 :])

        def log_message(self, *arguments):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            tmux.start(HF_HUB_CACHE=str(home / "hub"), HF_ENDPOINT=f"http://127.0.0.1:{server.server_port}")
            tmux.sees("model █")
            tmux.enter("echo meanwhile$((1))", "meanwhile1")
            tmux.enter("where am i")
            resume.set()
            tmux.sees(f"  {home}"[:60])
            tmux.loses("model █")
        finally:
            resume.set()
            server.shutdown()


def test_a_broken_config_is_said_and_the_shell_still_works(tmux, home):
    put(home / ".config/dwim/config.yaml", "spool_mb: many\n")
    tmux.start(size=(200, 24)).sees("line 1: `spool_mb`")
    tmux.enter("echo fine$((1))", "fine1")
