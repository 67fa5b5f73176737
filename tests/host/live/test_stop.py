"""Stopping from the page in a real browser, with the firmware's robots behind a radio."""

import re
import threading
from contextlib import suppress

import pytest
from playwright.sync_api import expect

from benchmarks.harness.scripted import KEY
from fieldmouse.soccer.robot import LAYOUTS
from fieldmouse_host.link.session import HostSession
from fieldmouse_host.link.stopping import Stopped, ask_all_to_stop
from fieldmouse_host.link.team_link import TeamLink
from fieldmouse_host.live.page import LivePage
from fieldmouse_host.match import loop
from fieldmouse_host.match.control import MatchControl
from fieldmouse_host.match.world_sources import WorldSource
from fieldmouse_sim.soccer.match import Match
from fieldmouse_sim.soccer.team_view import pitch_words
from support.bench import Radio
from support.browser import chromium, visiting
from support.snapshots import SETUP

expect.set_options(timeout=300_000)


@pytest.fixture
def playing():
    """The page and the radio of a match that is under way."""
    radio, match = Radio(), Match(SETUP.league, (None, "fixed"), 0)
    with (
        HostSession([radio], KEY, LAYOUTS) as session,
        LivePage(SETUP) as live,
        chromium() as browser,
        visiting(browser) as visit,
    ):
        team_link = TeamLink(session, range(3), "soccer", pitch_words(SETUP.league), motors=True)
        control = MatchControl(WorldSource(match), commands=live.commands)

        def play():
            with suppress(Stopped):
                record, subscribers = loop.MatchRecord(), [live.publish]
                loop.play(match, record, team_link, True, control=control, subscribers=subscribers)

        host = threading.Thread(target=play)
        host.start()
        try:
            page = visit(live.url)
            page.locator("#start").click(timeout=300_000)
            expect(page.locator(".status")).to_have_text(["armed"] * 3)
            expect(page.locator(".battery")).to_have_text(["battery 8.00 V"] * 3)
            yield page, radio
        finally:
            ask_all_to_stop()
            host.join()


def test_the_page_shows_only_what_each_robot_has_said_of_a_stop(playing):
    page, radio = playing
    notice, alarm = page.locator("#notice"), page.locator("#notice.alarm")
    robots = radio.robots
    radio.robots = {0: robots[0], 1: robots[1]}  # robot 2 freezes
    page.keyboard.press("Space")
    expect(alarm).to_contain_text("The stop is not confirmed by robot 2.")
    expect(page.locator(".status")).to_have_text(["disarmed", "disarmed", "stop not confirmed"])
    expect(page.locator(".wheels")).to_have_text(["wheels 0, 0 mm/s"] * 2 + [""])
    expect(page.locator(".action")).to_have_text([""] * 3)
    assert robots[2].robot.armed

    page.locator("[data-team=yellow] [data-goals='1']").click()
    expect(page.locator("#score")).to_have_text(re.compile(": [1-9]"))
    page.locator("#halt").click()
    page.reload()
    expect(alarm).to_contain_text("The stop is not confirmed by robot 2.")

    radio.robots = robots
    expect(notice).to_contain_text("The robots are disarmed.")
    expect(alarm).to_have_count(0)
    assert not any(one.robot.armed or one.moving for one in robots.values())

    radio.robots = {0: robots[0], 2: robots[2]}  # robot 1 is switched off
    expect(page.locator(".status")).to_have_text(["disarmed", "not answering", "disarmed"])
    silent = page.get_by_label("blue 1").locator(".row")
    expect(silent).to_have_text("1not answering battery unknown link 0% POOR")
    expect(notice).to_contain_text("Not answering: robot 1.")
    expect(alarm).to_have_count(0)

    page.locator("#start").click()
    expect(page.locator(".status")).to_have_text(["armed", "not answering", "armed"])
