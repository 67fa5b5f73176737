"""The navigation reports, in a real browser."""

import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from fieldmouse_host.models.loading import read_pilot
from fieldmouse_host.report import rooms
from fieldmouse_host.training import crossings
from fieldmouse_sim.navigation import training
from fieldmouse_sim.navigation.baselines import DESCRIPTIONS
from fieldmouse_sim.navigation.episode import Trip
from fieldmouse_sim.navigation.evaluation import run_episodes
from fieldmouse_sim.navigation.maps import Map, join, obstacle, wall
from support.browser import check_layout
from support.command import run
from support.reports import defined, rows, summary

ENDINGS = "arrived|collided|ran out of time"


def endings(texts):
    return [re.findall(rf"Robot \d+ ({ENDINGS})", text) for text in texts]


def test_failures_are_drawn_first_and_every_outcome_is_listed(visit):
    score = run("evaluate", "untrained", "--episodes", 14, "--report", "a.html", "--json")
    page = visit("a.html")
    listed = endings(page.locator("#trips td").all_text_contents())
    counts = Counter(ending for episode in listed for ending in episode)
    assert counts.total() == 42
    assert counts["collided"] / 42 == pytest.approx(score["collided"])
    assert counts["arrived"] / 42 == pytest.approx(score["arrived"])
    assert f"{counts['ran out of time']} ran out of time" in summary(page)
    drawn = endings(page.locator(".room ul").all_text_contents())
    assert drawn == listed[:12]
    assert {"collided", "ran out of time"} <= {*drawn[0], *drawn[1]}
    first = page.locator(".room").first
    assert first.locator("text").all_text_contents() == list("001122")
    expect(first.locator(".mishap")).to_have_count(3 - drawn[0].count("arrived"))
    page.locator("summary").click()
    check_layout(page)


def test_a_match_draws_a_late_failure_before_early_successes(visit):
    options = "--episodes", 12, "--count", 1
    run("match", "straight", *options, "--report", "a.html")
    page = visit("a.html")
    assert DESCRIPTIONS["straight"] in summary(page)
    trips = [episode.trips()[0] for episode in run_episodes("straight", 12, 1)]
    failed = [number for number, trip in enumerate(trips, 1) if trip.status != "arrived"]
    assert max(failed) > 6
    assert len(failed) < 12
    captions = page.locator(".room figcaption").all_text_contents()
    assert [int(re.findall(r"\d+", text)[0]) for text in captions][: len(failed)] == failed


@pytest.mark.parametrize("name", ["untrained", "potential", "shipped:navigation"])
def test_a_drawn_episode_is_the_one_that_was_scored(name):
    pilot = read_pilot(name)
    runs = (run_episodes(pilot, 2, seed=5, room_map=kind) for kind in (None, "doors"))
    tested = crossings.as_crossings(name, pilot, 5, *runs)
    for place, episode in enumerate(tested.episodes):
        ends = np.column_stack([episode.robots["x"], episode.robots["y"]])
        np.testing.assert_allclose(tested.tracks(place)[-1], ends, atol=0.06)


def test_a_drawing_has_its_obstacles_where_the_map_has(browser):
    solids = join(wall((-3, 1), (1, 3), 0.4), obstacle(2, 1, radius=0.6))
    room = Map((8.0, 4.0), solids, np.array([[-3, 3, 0]]), np.array([[3, 3]]), corner=(-4.0, 0.0))
    svg = rooms.drawing(room, [Trip("arrived", 6, 12)], np.array([[[-3, 3]], [[3, 3]]]))
    inside = """([x, y]) => {
        const floor = document.querySelector(".floor").getBBox();
        const point = [floor.x + floor.width * (x + 4) / 8, floor.y + floor.height * (1 - y / 4)];
        return document.querySelector(".obstacles").isPointInFill(new DOMPoint(...point));
    }"""
    with browser.new_page() as page:
        page.set_content(svg)
        for point in ((-2.8, 1.1), (0.8, 2.9), (2.5, 1), (-2.8, 2.9), (0.8, 1.1), (2.7, 1)):
            assert page.evaluate(inside, point) == (room.free_space(*point) <= 0), point


def test_a_large_map_is_drawn_only_around_its_paths():
    solids = join(obstacle(4, 4, side=1), obstacle(80, 80, side=1))
    room = Map((100.0, 100.0), solids, np.array([[2, 2, 0]]), np.array([[8, 8]]))
    svg = rooms.drawing(room, [Trip("arrived", 9, 20)], np.array([[[2, 2]], [[8, 8]]]))
    assert re.findall('class="obstacles" d="([^"]*)"', svg)[0].count("z") == 1
    assert 'd="M55.0 235.0L235.0 55.0"' in svg  # 6 m of the 9 m in view


def test_training_shows_seeding_the_saved_model_and_whether_it_settled(visit, monkeypatch):
    monkeypatch.setattr(training, "TRIAL_MAPS", 6)
    monkeypatch.setattr(training, "SEEDING_EPISODES", 4)
    monkeypatch.setattr(crossings, "KIND_EPISODES", 1)
    command = "train", "navigation", "--episodes", 6, "--count", 2, "--json"
    trained = run(*command, "-o", name := "<b>a.fm", "--report", "a.html")
    page = visit("a.html")
    arrived = round(200 * trained["arrived"])
    expect(page.locator("h1")).to_have_text(f"{name}: {arrived} of 200 robots arrived")
    assert re.search(r"[\d.]+% arrived before training", summary(page))
    assert re.search("Training had (not )?settled", summary(page))
    outcomes = rows(page, "statistics")
    counts = [int(outcomes[row][name].split()[0]) for row in list(outcomes)[:3]]
    assert (counts[0], sum(counts)) == (arrived, 200)
    assert {"untrained", name, "potential", "Seeding", "Reward"} <= set(defined(page))
    assert "doors" in rows(page, "kinds")
    listed = endings(page.locator("#trips td").all_text_contents())
    assert len(listed) == 100 + len(rows(page, "kinds"))
    assert endings(page.locator(".room ul").all_text_contents())[:6] == listed[:6]
    for part in ("text:text-is('saved model')", "text:text-is('seeding')", ".span"):
        expect(page.locator(f"figure.plot {part}")).to_have_count(3)
    expect(page.locator("figure.plot:has(path.band)")).to_have_count(3)
    check_layout(page)


def test_a_training_with_no_episodes_is_reported(monkeypatch):
    monkeypatch.setattr(training, "TRIAL_MAPS", 2)
    monkeypatch.setattr(crossings, "TEST_EPISODES", 1)
    monkeypatch.setattr(crossings, "KIND_EPISODES", 1)
    options = "--episodes", 0, "--no-seeded", "--count", 1
    run("train", "navigation", *options, "-o", "a.fm", "--report", "a.html")
    report = Path("a.html").read_text("utf-8")
    assert "too short to tell" in report
    assert "Seeding" not in report
