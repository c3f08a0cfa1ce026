"""The page and reports, in Chromium. With DWIM_SCREENSHOTS set to a folder, each screen is saved there."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from serving import approve, serving
from support import PATIENCE, needs, put, run_dwim, until

pytestmark = pytest.mark.xdist_group("browser")
SIZES = {"phone": (375, 667, "dark"), "desktop": (1280, 800, "light")}
NASTY = "<img src=x onerror=alert(1)>&amp;.log"


@pytest.fixture(scope="module")
def browser():
    needs("chromium")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--no-proxy-server"])


class Page:
    def __init__(self, browser, size, url):
        width, height, scheme = SIZES[size]
        self.size, self.faults = size, []
        self.tab = browser.new_page(
            viewport={"width": width, "height": height}, color_scheme=scheme, is_mobile=size == "phone"
        )
        self.tab.on("pageerror", lambda error: self.faults.append(error))
        self.tab.on("dialog", lambda dialog: self.faults.append(dialog))
        self.tab.on("console", lambda message: "Content Security" in message.text and self.faults.append(message))
        self.tab.goto(url)

    def say(self, text, answer):
        self.tab.get_by_label("Request").fill(text)
        self.tab.keyboard.press("Enter")
        expect(self.tab.locator("#blocks .line").last).to_have_text(text)
        self.sees(answer, "#blocks .answer")

    def sees(self, text, where="body"):
        expect(self.tab.locator(where).last).to_contain_text(text, use_inner_text=True)

    def press(self, name):
        self.tab.get_by_role("button", name=name).last.click()

    def look(self, name):
        assert self.tab.evaluate(
            "[...document.querySelectorAll('html, #scroller')].every(e => e.scrollWidth <= e.clientWidth)"
        )
        assert not self.faults and not self.tab.locator("img").count()
        if folder := os.environ.get("DWIM_SCREENSHOTS"):
            self.tab.screenshot(path=f"{folder}/{self.size}-{name}.png")


@pytest.fixture
def served(reception):
    with serving(reception, "dwim.shell.web.over_http") as served:
        yield served


@pytest.fixture(params=SIZES)
def open_page(request, browser, served):
    pages = []
    yield lambda: pages.append(Page(browser, request.param, f"{served.url}/#{served.tokens.page}")) or pages[0]
    pages[0].tab.close()


def test_a_change_is_approved_in_the_terminal_and_undone_on_the_page(open_page, home):
    old = put(home / "logs" / NASTY, "x" * 300_000, days_old=40)
    (
        put(home / "Videos/film.mp4", b"x" * 900_000),
        put(home / "logs/a-long-name-that-goes-on-and-on-and-on-2026-10-01.log", "x", days_old=90),
    )
    page = open_page()
    assert "#" not in page.tab.url
    page.say("what's eating my disk", "Videos")
    page.say("trash logs older than 30 days", "dwim approve 1")
    page.sees(NASTY), page.look("plan")
    assert not page.tab.get_by_role("button", name="Approve", exact=True).count() and old.exists()
    page.tab.reload()
    approve(home, 1)
    page.sees("✓ Done")
    assert not old.exists()
    page.press("Undo"), page.sees("✓ Undone"), page.look("undone")
    assert old.exists()


def test_another_s_plan_is_approved_and_undone_and_the_dashboard_shows(open_page, reception, home):
    notes, page = put(home / "notes.txt", "<b>old</b>\n"), open_page()
    put(home / ".config/dwim/daemons/watcher.yaml", "schedule: webhook\nobserve: [uptime]\n")
    reception.guest("mcp:coder").call("edit_file", {"file": "notes.txt", "old": "old", "new": "new"})
    page.sees("1", "#count"), page.press("Approvals"), page.sees("+<b>new</b>"), page.look("queue")
    page.press("Approve"), page.sees("✓ Done")
    assert "new" in notes.read_text()
    page.press("Undo"), page.sees("✓ Undone")
    assert "old" in notes.read_text()
    page.press("Dashboard")
    for text in ("watcher", "Sandboxes", "$5", "GPU"):
        page.sees(text, "#dashboard")
    page.look("dashboard")


def test_a_session_of_the_terminal_goes_on(browser, served, tmux, home):
    put(home / "project/a/notes.txt", "first"), put(home / "project/b/notes.txt", "first")
    tmux.start()
    tmux.enter("echo from the $((1+1))nd screen", "from the 2nd screen"), tmux.enter("cd project", "~/project")
    until(lambda: "cd project" in run_dwim(home, "memory").stdout)
    for _ in range(3):
        run_dwim(home, "do", "/uptime")  # no session of a shell's
    page = Page(browser, "phone", f"{served.url}/#{served.tokens.page}")
    page.sees("cd project"), page.look("welcome"), page.press("cd project"), page.sees("from the 2nd screen")
    page.sees("~/project", "#place")
    page.say("show the contents of notes.txt", "a/notes.txt"), page.look("question")
    page.press("a/notes.txt"), page.sees("first", "#blocks .answer")


def test_without_the_token_it_says_what_to_open(browser, served):
    Page(browser, "phone", served.url).sees("Open the whole link")


@pytest.mark.parametrize("line", ["what's eating my disk", "show the biggest files"])
def test_a_report_is_one_file_with_a_chart(browser, user, home, line):
    put(home / NASTY, "x" * 50_000), put(home / "Videos/film.mp4", "x" * 90_000)
    user.done(line)
    (effect,) = user.done("make that a report").plan.effects
    page = Page(browser, "desktop", effect.path.as_uri())
    page.sees(line, "h1"), page.sees(NASTY), page.look(f"report-{line[:4]}")
    assert page.tab.locator("svg rect").count() >= 2 and not page.tab.locator("script, link, [src]").count()
