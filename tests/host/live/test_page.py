"""The page, live and replayed, in a real browser."""

import math
import re
import subprocess
import threading
from dataclasses import replace as replace_fields
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from fieldmouse.soccer import scene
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
from fieldmouse_sim.soccer.match import Match
from support.browser import check_layout, chromium, visiting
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
    expect(card.locator("li span")).to_have_text(RULES)
    expect(card.locator(".strength")).to_have_text(["40%", "<1%"])
    expect(card.locator(".why")).to_have_text("Rules that applied most, and their strengths")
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


def plotted(page, title):
    """The values of a plot's first line, by its own scale."""
    script = """(svg) => {
        const ticks = [...svg.querySelectorAll("text[text-anchor=end]")].map((tick) =>
            [tick.getAttribute("y") - 4, Number(tick.textContent.replace("−", "-"))]);
        const [[y0, low], [y1, high]] = ticks, path = svg.querySelector("path.line");
        const ys = path.getAttribute("d").match(/ [\\d.]+/g);
        return ys.map((y) => low + ((y - y0) * (high - low)) / (y1 - y0));
    }"""  # noqa: RUF001
    return page.get_by_role("img", name=title).evaluate(script)


def test_a_yellow_team_is_us_and_hears_of_calls_and_of_the_change_of_ends(visit):
    def show(seconds, **changes):
        frame = snapshot(60 * seconds, ball=Ball(0.5, 0.0), call="kick-off", awarded="blue")
        live.publish(replace(frame, robots=frame.robots[::-1], **changes))
        expect(page.locator("#clock")).to_have_text(f"0:{seconds:02}")

    with RunningPage(SETUP) as live:
        page = visit(live.url)
        call = page.locator("#call")
        for seconds in (1, 2):
            show(seconds)
        expect(page.locator(".board small")).to_have_text(["them", "us"])
        expect(page.locator("#teams .tag")).to_have_text(["blue them", "yellow us"])
        expect(call).to_have_text("We are yellow, and attack to the left.")
        assert plotted(page, "Our advance")[-1] == pytest.approx(-0.5, abs=0.02)
        grass = colour_at(page, 0.1, -0.56)
        assert (colour_at(page, -0.2, 0.56) != grass, colour_at(page, 0.2, 0.56)) == (True, grass)

        second = {"half": 2, "blue_attacks": -1}
        show(3, phase="halted", mark_x=0.0, mark_y=0.0, **second)
        show(30, phase="restart", mark_x=0.0, mark_y=0.0, **second)
        for seconds in (31, 34):  # which is long enough to read it
            show(seconds, **second)
            expect(call).to_have_text("Ends changed. Kick-off for them (blue).")
        show(37, **second)
        expect(call).to_have_text("We are yellow, and attack to the right.")
        assert plotted(page, "Our advance")[-1] == pytest.approx(0.5, abs=0.02)
        assert (colour_at(page, -0.2, 0.56), colour_at(page, 0.2, 0.56) != grass) == (grass, True)

        def marked():
            return ORANGE in [colour_at(page, 0.425, y / 200) for y in range(-2, 3)]

        assert not marked()
        show(
            38, phase="stopped", call="penalty", awarded="yellow", mark_x=0.375, mark_y=0, **second
        )
        expect(call).to_have_text("Penalty for us (yellow).")
        assert marked()


def test_plots_stand_still_in_a_halt_even_after_a_reload(live, visit):
    page = visit(live.url)
    live.publish(snapshot(400, phase="halted"))
    expect(page.locator("#phase")).to_have_text("halted")
    lines = "paths => paths.map(path => path.getAttribute('d'))"
    before = page.locator(".plot path.line").evaluate_all(lines)
    for frame in range(401, 6001):
        live.publish(snapshot(frame, phase="halted"))
    page.reload()
    expect(page.locator("#clock")).to_have_text("1:40")
    assert page.locator(".plot path.line").evaluate_all(lines) == before
    halted = plotted(page, "Our advance")
    live.publish(snapshot(6001))
    expect(page.locator("#phase")).to_have_text("playing")
    assert plotted(page, "Our advance")[: len(halted)] == halted


def test_on_small_screens_a_long_notice_covers_nothing_and_moves_no_button(live, visit):
    page = visit(live.url)
    page.set_viewport_size({"width": 390, "height": 664})
    expect(page.locator("#phase")).to_have_text("playing")
    start = page.locator("#start").bounding_box()
    notice = (
        "The robots are disarmed. Play is stopped. A goal kick for yellow is next. Press Start."
    )
    live.publish(snapshot(400, phase="stopped", notice=notice))
    expect(page.locator("#notice")).to_have_text(notice)
    assert page.locator("#start").bounding_box() == start
    check_layout(page, "#stop", "#notice", ".board", ".state", "#call", "#pitch", "#commands")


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
            expect(page.get_by_label("blue 1").locator("li span")).to_have_text(RULES)
        finally:
            replay.kill()


@pytest.mark.parametrize(("kind", "frame_s"), [("page", 1 / 60), ("report", 1 / 20)])
def test_the_player_goes_to_goals_obeys_keys_and_keeps_its_place(kind, frame_s, tmp_path, visit):
    def press(key, seconds):
        page.keyboard.press(key)
        expect(page).to_have_url(re.compile(f"#t={seconds:.3f}".rstrip("0").rstrip(".") + "$"))
        expect(clock).to_have_text(f"0:0{math.floor(10 * seconds) / 10}")

    log = record(tmp_path / "a.mcap")
    write_report(tmp_path / "a.html", "A match", report_replay.of_log(log))
    with replay_page(Recording(LogReader(log)), 0, "") as replay:
        page = visit(replay.url if kind == "page" else (tmp_path / "a.html").as_uri())
        clock, play, goals = map(page.locator, ("#clock", "#play", "#goals button"))
        expect(goals.first).to_have_css("background-color", "rgb(37, 99, 201)")
        expect(goals.last).to_have_css("background-color", "rgb(242, 197, 34)")
        goals.first.click()
        expect(clock).to_have_text("0:04.0")
        expect(play).to_have_text("Play")
        expect(page.locator("#score")).to_have_text("0 : 0")
        press("n", 6)
        press(",", math.ceil(1000 * (6 - frame_s) - 1e-6) / 1000)
        press(".", 6)
        press("ArrowLeft", 1)
        press("ArrowRight", 6)
        press("p", 4)
        page.reload()
        expect(clock).to_have_text("0:04.0")
        expect(play).to_have_text("Play")
        check_layout(page, "#pitch", "#play", "#seek", *["#goals"] * (kind == "page"))

        goals.first.focus()  # Space plays, and does not press this
        page.keyboard.press(">")
        expect(page.locator("#speed")).to_have_value("2")
        page.keyboard.press("Space")
        expect(page.locator("#phase")).to_have_text("full time")
        page.goto(page.url.partition("#")[0] + "#t=7.25")
        expect(clock).to_have_text("0:07.2")


def test_a_reports_pitch_has_the_goals_colours_and_the_half(tmp_path, visit):
    league, shots = replace_fields(SETUP.league, half_s=1), []
    match = Match(league, ("fixed", "fixed"), 0)
    while not shots or shots[-1].phase != scene.FULL_TIME:
        match.run(3)
        shots.append(match.snapshot())
    write_report(tmp_path / "a.html", "A match", report_replay.of_match(league, ("a", "b"), shots))
    page = visit((tmp_path / "a.html").as_uri())
    for key, half, our_end in (("Home", "first half", -1), ("End", "second half", 1)):
        page.locator("#seek").press(key)
        expect(page.locator("#half")).to_have_text(half)
        ours, theirs = (colour_at(page, 0.8 * end, 0.17) for end in (our_end, -our_end))
        assert (ours[2] > 2 * ours[0], theirs[0] > 2 * theirs[2]) == (True, True)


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
