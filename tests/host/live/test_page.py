"""The page, live and replayed, in a real browser."""

import re
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from fieldmouse_host.live.commands import Foul, Halt, Score, Start, Stop
from fieldmouse_host.live.page import LivePage
from fieldmouse_host.live.replay import replay_page
from fieldmouse_host.logs.outcome import ending
from fieldmouse_host.logs.reader import LogReader
from fieldmouse_host.logs.recording import Recording
from fieldmouse_host.logs.snapshot import Ball, Robot, Setup
from fieldmouse_host.logs.writer import MatchLog
from fieldmouse_host.report import replay as report_replay
from fieldmouse_host.report import write_report
from support.browser import chromium, visiting
from support.command import COMMAND
from support.snapshots import RULES, SETUP, cut_off, record, refereed, snapshot
from support.waiting import until

PATIENCE_S = 60
BLUE, ORANGE = [0x2F, 0x74, 0xE0], [0xFF, 0x8A, 0x2A]
expect.set_options(timeout=1000 * PATIENCE_S)


@pytest.fixture(scope="module")
def browser():
    with chromium("--host-resolver-rules=MAP rebound.test 127.0.0.1") as browser:
        yield browser


@pytest.fixture
def visit(browser):
    with visiting(browser) as visit:
        yield visit


class RunningPage(LivePage):
    """Publishes its latest snapshot again and again, as a match does, until it is frozen."""

    frozen = False

    def __enter__(self):
        self._lock, self._over = threading.RLock(), threading.Event()
        threading.Thread(target=self._repeat, daemon=True).start()
        return super().__enter__()

    def publish(self, snapshot):
        with self._lock:
            super().publish(snapshot)

    def _repeat(self):
        while not self._over.wait(0.02):
            with self._lock:
                if self._now and not self.frozen:
                    self.publish(self._now)

    def __exit__(self, *_):
        self._over.set()
        super().__exit__()


@pytest.fixture
def live():
    with RunningPage(SETUP) as page:
        for frame in range(400):
            page.publish(snapshot(frame))
        yield page


def colour_at(page, x, y):
    """Of the drawn VSSS field, which is 1.78 m long with its goals and walls."""
    script = """(canvas, [x, y]) => [...canvas.getContext("2d").getImageData(
        canvas.width * (0.5 + x / 1.78), canvas.height / 2 - canvas.width * y / 1.78, 1, 1).data]"""
    return page.locator("#pitch").evaluate(script, [x, y])[:3]


def test_the_page_shows_the_match_and_follows_it(live, visit):
    page = visit(live.url)
    expect(page.locator(".board")).to_have_text("Miceus 1 : 0 Volesthem")
    expect(page.locator("#clock")).to_have_text("0:06")
    expect(page.locator("article")).to_have_count(2)
    card = page.get_by_label("blue 1")
    expect(card.locator(".action")).to_have_text("pass")
    expect(card.locator(".number")).to_have_text(["0.500", "-0.250", "0.750", "0.000", "0.125"])
    expect(card.locator(".chosen")).to_have_text("pass0.750")
    expect(card.locator("li")).to_have_text(RULES)
    expect(card.locator(".battery")).to_have_text("battery 7.42 V")
    expect(card.locator(".link.bad")).to_have_text("link 80% POOR")
    expect(page.locator("#plots figure:visible")).to_have_count(3)
    assert (colour_at(page, 0.399, -0.1), colour_at(page, -0.325, 0.2)) == (ORANGE, BLUE)
    plots = page.locator("figure:visible > svg")
    pictures = "plots => plots.map(plot => plot.innerHTML)"
    before = plots.evaluate_all(pictures)

    changes = {"phase": "restart", "call": "penalty", "awarded": "yellow", "half": 2}
    live.publish(snapshot(1200, ball=Ball(), robots=(Robot("blue", 1, link=1),), **changes))
    expect(page.locator(".state")).to_have_text("0:20 second half restart")
    expect(page.locator("#call")).to_have_text("Penalty for them (yellow).")
    expect(card.locator(".unseen")).to_have_text("not seen")
    expect(card.locator("li")).to_have_count(0)
    assert colour_at(page, -0.325, 0.2) != BLUE
    assert not set(before) & set(plots.evaluate_all(pictures))
    live.frozen = True
    expect(page.locator("#notice")).to_contain_text("No new frames")
    expect(page.locator("#phase")).to_have_text("no contact")
    expect(page.locator("#start")).to_be_disabled()


def test_the_controls_give_their_commands(live, visit):
    page = visit(live.url)
    blue, yellow = page.locator("[data-team=blue]"), page.locator("[data-team=yellow]")
    for button, command in [
        (page.locator("#stop"), Stop()),
        (page.get_by_role("button", name="Halt"), Halt()),
        (yellow.locator("[data-goals='1']"), Score("yellow", 1)),
        (blue.locator("[data-goals='-1']"), Score("blue", -1)),
        (yellow.get_by_text("Penalty"), Foul("penalty", "yellow")),
        (blue.get_by_text("Goal kick"), Foul("goal kick", "blue")),
        (blue.get_by_text("Kick-off"), Foul("kick-off", "blue")),
        (page.get_by_text("Free ball"), Foul("free ball")),
        (page.get_by_role("button", name="Start"), Start(stops=1)),
    ]:
        button.click()
        assert until(live.commands) == [command]

    page.locator("#start").focus()
    page.evaluate("document.getElementById('start').onclick = () => window.pressed = true; 0")
    for key in ("Space", "Escape"):
        page.keyboard.press(key)
        assert until(live.commands) == [Stop()]
    assert not page.evaluate("window.pressed")

    page.set_viewport_size({"width": 400, "height": 600})
    page.locator("article").last.scroll_into_view_if_needed()
    expect(page.locator("#stop")).to_be_in_viewport(ratio=1)


def test_the_page_says_when_a_stop_has_not_arrived(visit):
    with LivePage(SETUP, refereeing=False) as live:
        page = visit(live.url)
        expect(page.locator("#notice")).to_have_text("Waiting for the first frame.")
        expect(page.locator("button:visible")).to_have_text([re.compile("STOP"), "Start", "Halt"])
    expect(page.locator("#notice")).to_contain_text("The match has ended")
    page.keyboard.press("Space")
    expect(page.locator("#notice")).to_contain_text("The stop did not reach the match")


def test_enter_does_not_resume_play(live, visit):
    page = visit(live.url)
    for keys in (["Space", "Enter"], ["Enter"]):
        page.locator("#start").click()
        assert isinstance(until(live.commands)[0], Start)
        for key in keys:
            page.keyboard.press(key)
            assert until(live.commands) == [Stop()]


def test_quick_taps_on_a_lagging_page_all_count(live, visit):
    page = visit(live.url)
    expect(page.locator("#score")).to_have_text("1 : 0")
    page.route("**/view?*", lambda route: route.abort())
    page.locator("[data-team=blue] [data-goals='1']").click(click_count=3)
    taken = []
    until(lambda: taken.extend(live.commands()) or len(taken) == 3)
    assert taken == [Score("blue", 1)] * 3


def test_a_stop_that_is_lost_is_an_alarm_until_it_has_been_obeyed(live, visit):
    page, lost = visit(live.url), [True]
    alarm = page.locator("#notice.alarm")
    page.route(
        "**/order",
        lambda route: (
            route.abort() if lost and "stop" in route.request.post_data else route.continue_()
        ),
    )
    page.locator("#stop").click()
    expect(alarm).to_contain_text("The stop did not reach the match")
    with page.expect_response("**/order"):
        page.locator("[data-team=blue] [data-goals='1']").click()
    assert live.commands() == [Score("blue", 1)]
    expect(alarm).to_contain_text("The stop did not reach the match")
    page.reload()
    expect(alarm).to_contain_text("The stop did not reach the match")
    expect(page).to_have_title(re.compile("^STOP NOT CONFIRMED"))
    expect(page.locator("#start")).to_be_disabled()

    # It arrives at last, but the match does not take it. Any tab says so.
    with page.expect_response("**/order"):
        lost.clear()
    page.evaluate("localStorage.clear()")
    page.reload()
    expect(page.locator("#score")).to_have_text("1 : 0")
    expect(alarm).to_contain_text("The stop did not reach the match")
    assert live.commands() == [Stop()]
    expect(alarm).to_have_count(0)

    with page.expect_response("**/order"):  # the route runs only while Playwright waits
        page.keyboard.press("Space")
    assert until(live.commands) == [Stop()]
    page.locator("#start").click()
    assert page.evaluate("localStorage.length") == 0  # so a reload will not stop play


def test_stop_is_there_though_every_request_after_the_first_fails(live, visit):
    page = visit(live.url)
    page.route(re.compile(f"{live.url}(?!order)."), lambda route: route.abort())
    page.reload()
    expect(page.locator("#notice")).to_contain_text("does not answer")
    page.locator("#stop").click()
    assert until(live.commands) == [Stop()]
    page.unroute_all()
    expect(page.locator("#score")).to_have_text("1 : 0")


def test_a_host_that_freezes_is_noticed_before_its_request_times_out(live, visit):
    page = visit(live.url)
    expect(page.locator("#phase")).to_have_text("playing")
    page.evaluate("window.fetch = () => new Promise(() => {}); 0")
    expect(page.locator("#phase")).to_have_text("no contact")
    expect(page.locator("#notice")).to_contain_text("the score may not be final")
    expect(page.locator("#score")).to_have_css("opacity", "0.4")


def test_a_match_that_has_ended_is_not_shown_as_playing(visit):
    with RunningPage(SETUP) as live:
        live.publish(snapshot(0))
        page = visit(live.url)
        expect(page.locator("#phase")).to_have_text("playing")
        live.end()
        expect(page.locator("#phase")).to_have_text("ended")
    with page.expect_event("requestfailed"):
        pass
    expect(page.locator("#notice")).to_have_text("The match has ended before full time.")
    expect(page.locator("#halt")).to_be_disabled()


def test_a_tab_in_the_background_keeps_up(live, visit):
    """A headless browser has no background, so the page loses what a hidden one does."""
    page = visit(live.url)
    expect(page.locator("#score")).to_have_text("1 : 0")
    page.evaluate("""Object.defineProperty(document, "hidden", { value: true });
        requestAnimationFrame = setTimeout = () => {}; 0""")
    for goals in (2, 3, 4):
        live.publish(snapshot(400 + goals, blue_goals=goals))
        expect(page.locator("#score")).to_have_text(f"{goals} : 0")


def test_names_stay_text(visit):
    name = "</script>{style}</bdi><img src=x onerror=alert(1)>&amp;é"
    with RunningPage(Setup(SETUP.league, name, name)) as live:
        robot = Robot("blue", 1, action=name, values=(0,) * 5, rules=(name,))
        live.publish(snapshot(0, robots=(robot,), phase="restart", call=name))
        page = visit(live.url)
        for place in ("#blue", "#yellow", "#call", ".action", "li"):
            expect(page.locator(place)).to_have_text(name + "." * (place == "#call"))
        expect(page.locator("img")).to_have_count(0)


def test_another_site_cannot_give_orders_even_with_the_address(live, browser, tmp_path):
    post = """url => fetch(url, {method: "POST", mode: "no-cors", body: '{"order": "start"}'})
        .then(response => response.status, () => 0)"""
    (tmp_path / "index.html").write_text(f'<iframe src="{live.url}"></iframe>')
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site, browser.new_page() as page:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        site.shutdown()
        assert page.frames[1].url != live.url  # so no click can be stolen
        page.evaluate(post, f"{live.url}order")

        # A site that has pointed its own name at this machine is same-origin to the browser.
        assert page.goto(live.url.replace("127.0.0.1", "rebound.test")).status == 403
        with browser.new_page(bypass_csp=True) as rebound:
            rebound.goto(page.url)
            assert rebound.evaluate(post, "order") == 403
        assert live.commands() == []

        page.goto(live.url)
        assert page.evaluate(post, "order") == 200
        assert live.commands() == [Start()]


def test_replay_plays_a_cut_off_log_in_the_same_page(tmp_path, visit):
    command = [COMMAND, "replay", cut_off(record(tmp_path / "a.mcap")), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as replay:
        try:
            url = next(line.split()[2] for line in replay.stdout if line.startswith("Watch"))
            page = visit(url)
            expect(page.locator("#clock")).to_have_text(re.compile("0:0[1-9]"))
            expect(page.locator("#stop")).to_be_hidden()
            expect(page.locator("#goals button")).to_have_text(
                ["0:06 blue goal, 1 : 0", "0:08 yellow goal, 1 : 1"]
            )
            page.locator("#seek").press("End")
            expect(page.locator("#phase")).to_have_text("full time")
            expect(page.locator("#score")).to_have_text("1 : 1")
            assert colour_at(page, 0.599, -0.11) == ORANGE
            page.get_by_label("One frame back").click()
            expect(page.locator("#phase")).to_have_text("playing")
            page.get_by_label("One frame on").click()
            expect(page.locator("#phase")).to_have_text("full time")
            page.locator("#seek").press("Home")
            expect(page.locator("#score")).to_have_text("0 : 0")
            expect(page.locator("#ending")).to_contain_text("cut off or damaged after 10.0 s")
            expect(page.get_by_label("blue 1").locator("li")).to_have_text(RULES)
        finally:
            replay.kill()


def test_a_report_replays_a_log_on_the_same_field(tmp_path, visit):
    write_report(tmp_path / "a.html", "A match", report_replay.of_log(record(tmp_path / "a.mcap")))
    page = visit((tmp_path / "a.html").as_uri())
    page.locator("#seek").press("End")
    expect(page.locator("#scores")).to_have_text(
        "Miceus 1 : 1 Volesthem 0:09.9 first half full time"
    )
    expect(page.locator("#goals button")).to_have_count(2)
    assert (colour_at(page, 0.597, -0.11), colour_at(page, -0.325, 0.2)) == (ORANGE, BLUE)


def test_replays_tell_corrections_from_goals_and_say_that_a_match_was_unfinished(tmp_path, visit):
    with MatchLog(tmp_path / "a.mcap", SETUP) as log:
        for frame in range(500):
            log.write(refereed(frame, yellow_correction=int(frame >= 480)))
    write_report(tmp_path / "a.html", "A match", report_replay.of_log(log.path))
    recording, listed = (
        Recording(LogReader(log.path)),
        ["0:06 blue goal, 1 : 0", "0:08 yellow correction, 1 : 1"],
    )
    with replay_page(recording, 0, ending(recording.last, whole=True)) as replay:
        page = visit(replay.url)
        expect(page.locator("#goals button")).to_have_text(listed)
        expect(page.locator("#ending")).to_contain_text("unfinished: it ended at 0:08")
    with visiting(page.context.browser) as visit_too:
        report = visit_too((tmp_path / "a.html").as_uri())
        expect(report.locator("#goals button")).to_have_text(listed)
