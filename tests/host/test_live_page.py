"""The page, live and replayed, in a real browser."""

import re
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from fieldmouse_host.live.orders import Foul, Halt, Score, Start, Stop
from fieldmouse_host.live.page import LivePage
from fieldmouse_host.logs.moment import Ball, Robot, Setup
from fieldmouse_host.report import sections, write_report
from support.browser import chromium, visiting
from support.command import COMMAND
from support.moments import RULES, SETUP, cut_off, moment, record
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


@pytest.fixture
def live():
    with LivePage(SETUP) as page:
        for frame in range(400):
            page.publish(moment(frame))
        yield page


def colour_at(page, x, y):
    """Of the drawn VSSS field, which is 1.78 m long with its goals and walls."""
    script = """(canvas, [x, y]) => [...canvas.getContext("2d").getImageData(
        canvas.width * (0.5 + x / 1.78), canvas.height / 2 - canvas.width * y / 1.78, 1, 1).data]"""
    return page.locator("#pitch").evaluate(script, [x, y])[:3]


def test_the_page_shows_the_match_and_follows_it(live, visit):
    page = visit(live.url)
    expect(page.locator(".board")).to_have_text("Mice1 : 0Voles")
    expect(page.locator("#clock")).to_have_text("0:06")
    expect(page.locator("article")).to_have_count(2)
    card = page.get_by_label("blue 1")
    expect(card.locator(".action")).to_have_text("pass")
    expect(card.locator(".number")).to_have_text(["0.500", "-0.250", "0.750", "0.000", "0.125"])
    expect(card.locator(".chosen")).to_have_text("pass0.750")
    expect(card.locator("li")).to_have_text(RULES)
    expect(card.locator(".battery")).to_have_text("battery 7.42 V")
    expect(card.locator(".link.bad")).to_have_text("link 80%")
    expect(page.locator("figure:visible")).to_have_count(3)
    assert (colour_at(page, 0.399, -0.1), colour_at(page, -0.33, 0.2)) == (ORANGE, BLUE)
    plots = page.locator("figure:visible canvas, article canvas:visible")
    pictures = "canvases => canvases.map(canvas => canvas.toDataURL())"
    before = plots.evaluate_all(pictures)

    changes = {"phase": "restart", "call": "penalty", "awarded": "yellow", "half": 2}
    live.publish(moment(1200, ball=Ball(), robots=(Robot("blue", 1, link=1),), **changes))
    expect(page.locator(".state")).to_have_text("0:20 second half penalty for yellow")
    expect(card.locator(".unseen")).to_have_text("not seen")
    expect(card.locator("li")).to_have_count(0)
    assert colour_at(page, -0.33, 0.2) != BLUE
    assert not set(before) & set(plots.evaluate_all(pictures))
    expect(page.locator("#notice")).to_contain_text("No new frames")


def test_the_controls_give_their_orders(live, visit):
    page = visit(live.url)
    blue, yellow = page.locator("[data-team=blue]"), page.locator("[data-team=yellow]")
    for button, order in [
        (page.locator("#stop"), Stop()),
        (page.get_by_role("button", name="Halt"), Halt()),
        (yellow.locator("[data-goals='1']"), Score(1, 1)),
        (blue.locator("[data-goals='-1']"), Score(0, 0)),
        (yellow.get_by_text("Penalty"), Foul("penalty", "yellow")),
        (blue.get_by_text("Goal kick"), Foul("goal kick", "blue")),
        (blue.get_by_text("Kick-off"), Foul("kick-off", "blue")),
        (page.get_by_text("Free ball"), Foul("free ball")),
        (page.get_by_role("button", name="Start"), Start()),
    ]:
        button.click()
        assert until(live.orders) == [order]

    expect(page.locator("#start")).to_be_focused()
    page.evaluate("document.getElementById('start').onclick = () => window.pressed = true; 0")
    for key in ("Space", "Escape"):
        page.keyboard.press(key)
        assert until(live.orders) == [Stop()]
    assert not page.evaluate("window.pressed")

    page.set_viewport_size({"width": 400, "height": 600})
    page.locator("article").last.scroll_into_view_if_needed()
    expect(page.locator("#stop")).to_be_in_viewport(ratio=1)


def test_the_page_says_when_a_stop_has_not_arrived(visit):
    with LivePage(SETUP, refereeing=False) as live:
        page = visit(live.url)
        expect(page.locator("#notice")).to_have_text("Waiting for the first frame.")
        expect(page.locator("button:visible")).to_have_text([re.compile("STOP"), "Start", "Halt"])
    expect(page.locator("#notice")).to_contain_text("does not answer")
    page.keyboard.press("Space")
    expect(page.locator("#notice")).to_contain_text("The stop did not reach the match")


def test_names_stay_text(visit):
    name = "</bdi><img src=x onerror=alert(1)>&amp;é"
    with LivePage(Setup(SETUP.league, name, name)) as live:
        robot = Robot("blue", 1, action=name, values=(0,) * 5, rules=(name,))
        live.publish(moment(0, robots=(robot,), phase="restart", call=name))
        page = visit(live.url)
        for place in ("#blue", "#yellow", "#phase", ".action", "li"):
            expect(page.locator(place)).to_have_text(name)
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
        assert live.orders() == []

        page.goto(live.url)
        assert page.evaluate(post, "order") == 200
        assert live.orders() == [Start()]


def test_replay_plays_a_cut_off_log_in_the_same_page(tmp_path, visit):
    command = [COMMAND, "replay", cut_off(record(tmp_path / "a.mcap")), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as replay:
        try:
            url = next(line.split()[2] for line in replay.stdout if line.startswith("Watch"))
            page = visit(url)
            expect(page.locator("#clock")).to_have_text(re.compile("0:0[1-9]"))
            expect(page.locator("#stop")).to_be_hidden()
            expect(page.locator("#goals button")).to_have_text(
                ["0:06 goal, 1 : 0", "0:08 goal, 1 : 1"]
            )
            page.locator("#seek").press("End")
            expect(page.locator("#phase")).to_have_text("full time")
            expect(page.locator("#score")).to_have_text("1 : 1")
            expect(page.locator("#notice")).to_contain_text("cut off or damaged after 10.0 s")
            assert colour_at(page, 0.599, -0.11) == ORANGE
            page.get_by_label("One frame back").click()
            expect(page.locator("#phase")).to_have_text("playing")
            page.get_by_label("One frame on").click()
            expect(page.locator("#phase")).to_have_text("full time")
            page.locator("#seek").press("Home")
            expect(page.locator("#score")).to_have_text("0 : 0")
            expect(page.get_by_label("blue 1").locator("li")).to_have_text(RULES)
        finally:
            replay.kill()


def test_a_report_replays_a_log_on_the_same_field(tmp_path, visit):
    write_report(tmp_path / "a.html", "A match", sections.log_replay(record(tmp_path / "a.mcap")))
    page = visit((tmp_path / "a.html").as_uri())
    page.locator("#seek").press("End")
    expect(page.locator(".board")).to_have_text("Mice1 : 1Voles 0:09full time")
    expect(page.locator("#goals button")).to_have_count(2)
    assert (colour_at(page, 0.597, -0.11), colour_at(page, -0.33, 0.2)) == (ORANGE, BLUE)
