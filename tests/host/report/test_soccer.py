"""The soccer reports, in a real browser. The demo's is in cli/test_demo.py."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.soccer import REWARDS, SKILLS
from fieldmouse_host.common.errors import UserError
from fieldmouse_host.report import soccer
from fieldmouse_host.report.teams import Team
from fieldmouse_host.training import monitoring
from fieldmouse_sim.soccer.match import Result
from fieldmouse_sim.soccer.opponents import descriptions
from fieldmouse_sim.soccer.opponents.strategies import STRATEGIES
from fieldmouse_sim.soccer.programs.names import PROGRAMS
from support.browser import check_layout
from support.command import run
from support.reports import defined, rows, summary

MARKUP = "<!--<script><img src=x onerror=alert(1)>&amp;é"


def test_every_built_in_team_skill_and_reward_is_described():
    teams = {name for name in (*STRATEGIES, *PROGRAMS) if not name.startswith("always:")}
    assert descriptions.TEAMS.keys() == teams
    assert descriptions.SKILLS.keys() == set(SKILLS)
    assert descriptions.REWARDS.keys() == set(REWARDS)


def record(margins, **shares):
    blank = Result(*[0] * (len(Result.__dataclass_fields__) - 1), dict.fromkeys(SKILLS, 0) | shares)
    results = [replace(blank, goals_for=9 + margin, goals_against=9) for margin in margins]
    return soccer.Record(Team("a", "a team"), results)


@pytest.mark.parametrize(
    ("margins", "strength", "change"),
    [
        ([3, 4, 5], "the stronger team, by 4.0 goals", "made it better, by 3.0 goals"),
        ([-3, -4, -5], "the weaker team, by 4.0 goals", "made it worse, by 5.0 goals"),
        ([-4, 2, 5], "Neither team", "no clear change"),
    ],
)
def test_claims_follow_the_results(margins, strength, change):
    assert strength in soccer.stronger(record(margins))
    assert change in soccer.improvement(record(margins), record([1, 1, 1]))


@pytest.mark.parametrize(
    ("shares", "words"),
    [
        ({"clear": 1}, "Its players only clear."),
        ({"clear": 0.7, "mark": 0.3}, "Its players mostly clear, for 70% of their time, and mark"),
        ({"clear": 0.3, "mark": 0.45, "shoot": 0.25}, "they mark for 45%, clear for 30% and shoot"),
    ],
)
def test_habits_follow_the_actions(shares, words):
    assert words in soccer.habits(record([0], **shares))


def test_an_evaluation_explains_its_figures_and_replays_its_first_match(model, visit):
    net = FuzzyQ.load(model)
    net.label = json.dumps(json.loads(net.label) | {"against": [MARKUP]}).encode()
    net.save(name := f"{MARKUP}.fm")
    command = "evaluate", name, "--against", "expert", "--seed", 3, "--json"
    score = run(*command, "--matches", 3, "--report", "a.html")
    page = visit("a.html")
    expect(page.locator("h1")).to_have_text(
        f"{name} won {score['wins']} of 3 matches against expert"
    )
    most_used = max(score["actions"], key=score["actions"].get)
    for words in (descriptions.TEAMS["expert"], "Q-learning", f"lost {score['losses']}", most_used):
        assert words in summary(page)
    assert defined(page) == [name, "expert", MARKUP]
    expect(page.locator("img")).to_have_count(0)
    figures = rows(page, "statistics")
    assert figures["Penalties given away"][name] == f"{score['penalties_conceded']:.1f}"
    assert figures["Possession"][name] == f"{score['possession']:.1%}"
    assert rows(page, "actions")[most_used][name] == f"{score['actions'][most_used]:.0%}"
    check_layout(page)

    with pytest.raises(UserError, match="exists"):
        run(*command, "--report", "a.html")
    first = run(*command, "--matches", 1, "--report", "a.html", "--force")
    page.reload()
    assert "One match is too few" in summary(page)
    page.locator("#seek").press("End")
    goals = f"{first['goals_for']:.0f} : {first['goals_against']:.0f}"
    expect(page.locator("#score")).to_have_text(goals)


def test_a_match_has_both_teams_totals_and_its_controls_in_view(visit):
    teams = "always:mark", "--against", "planner"
    result = run("match", *teams, "--minutes", 1, "--report", "a.html", "--json")
    page = visit("a.html")
    assert descriptions.TEAMS["planner"] in summary(page)
    assert "Its players only mark." in summary(page)
    figures = rows(page, "statistics")
    ours, theirs = str(result["goals_for"]), str(result["goals_against"])
    assert figures["Goals for"] == {"always:mark": ours, "planner": theirs}
    assert figures["Penalties given away"]["always:mark"] == str(result["penalties_conceded"])
    assert figures["Action errors"]["planner"] == "not known"
    assert "mean" not in page.locator("main").inner_text()
    check_layout(page)
    page.set_viewport_size({"width": 1366, "height": 650})
    for part in ("#summary", "#pitch", "#play", "#seek"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(("method", "course"), [("q", "in 4 matches"), ("coach", "for 2 matches")])
def test_training_is_reported_before_and_after_and_is_not_changed_by_it(
    method, course, visit, monkeypatch
):
    monkeypatch.setattr(monitoring, "TEST_MATCHES", 2)
    monkeypatch.setattr(monitoring, "STAGE_MATCHES", 2)
    command = "train", "soccer", "--method", method, "--matches", 2, "--league", "vsss"
    run(*command, "-o", "plain.fm")
    run(*command, "-o", "a.fm", "--report", "a.html")
    assert Path("a.fm").read_bytes() == Path("plain.fm").read_bytes()
    score = run("evaluate", "a.fm", "--against", "expert", "--matches", 2, "--json")
    page = visit("a.html")
    after = f"Afterwards it won {score['wins']}, drew {score['draws']} and lost {score['losses']}"
    for words in ("three a side", course, "Before training it won", after, "Untrained, its"):
        assert words in summary(page)
    assert rows(page, "statistics")["Possession"]["a.fm"] == f"{score['possession']:.1%}"
    assert defined(page)[:3] == ["untrained", "a.fm", "expert"]
    expect(page.locator("figure.plot path.band")).to_have_count(2)
    check_layout(page)
