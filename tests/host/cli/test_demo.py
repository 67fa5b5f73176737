"""The whole demo, and its report in a real browser."""

import shutil
from collections import Counter

import pytest
from playwright.sync_api import expect

from fieldmouse_sim.soccer.opponents import descriptions
from support.browser import check_layout, chromium, visiting
from support.command import facts
from support.reports import defined, rows, summary


@pytest.fixture
def visit():
    with chromium() as browser, visiting(browser) as visit:
        yield lambda path: visit(path.as_uri())


def test_the_demo_learns_to_crawl_and_to_beat_fixed_and_its_replay_plays(tmp_path, visit):
    (tmp_path / "demo.fm").write_text("an earlier model")
    result = facts("demo", cwd=tmp_path)
    assert (tmp_path / "demo.fm").read_text() == "an earlier model"
    assert result["matches"] == 100
    assert result["wins"] >= 90
    assert result["wins"] > result["baselines"]["untrained"]["wins"]
    first = facts("evaluate", tmp_path / result["model"], "--matches", 1)

    page = visit(tmp_path / result["report"])
    expect(page.locator("h1")).to_contain_text(f"won {result['wins']} of 100")
    crawler = result["crawler"]
    assert 20 < crawler["walking_s"] < 200
    assert 0.7 < crawler["last_minute_cm_s"] / crawler["best_cm_s"] < 1.02
    expect(page.locator("h1")).to_contain_text(f"walk in {crawler['walking_s'] / 60:.1f} minutes")
    untrained, (habit, _) = (
        result["baselines"]["untrained"],
        Counter(result["actions"]).most_common()[0],
    )
    for words in (
        f"took {crawler['walking_s']} s",
        descriptions.TEAMS["fixed"],
        f"Before training it won {untrained['wins']},",
        f"Afterwards it won {result['wins']},",
        "Training made it better",
        f"{result['actions'][habit]:.0%}",
    ):
        assert words in summary(page)
    assert {"learned", "fixed", *result["baselines"]} <= set(defined(page))
    totals = "{wins}, {draws}, {losses}".format(**untrained)
    assert rows(page, "statistics")["Won, drawn, lost"]["untrained"] == totals
    margin = result["goals_for"] - result["goals_against"]
    expect(page.locator("main")).to_contain_text(f"the table has {margin:+.1f} for the saved team")
    expect(page.locator("figure.plot > svg")).to_have_count(3)
    check_layout(page)
    picture = page.locator("#pitch").screenshot()
    expect(page.locator("#clock")).to_contain_text("0:01.", timeout=20_000)
    assert page.locator("#pitch").screenshot() != picture
    page.locator("#seek").press("End")
    expect(page.locator("#phase")).to_have_text("full time")
    ours, theirs = int(first["goals_for"]), int(first["goals_against"])
    expect(page.locator("#score")).to_have_text(f"{ours} : {theirs}")
    expect(page.locator("#goals button")).to_have_count(ours + theirs)
    page.locator("#goals button").first.click()
    expect(page.locator("#score")).to_have_text("0 : 0")


def test_a_models_name_stays_text(tmp_path, model, visit):
    name = "<!--<script><img src=x onerror=alert(1)>&amp;é.fm"
    shutil.copy(model, tmp_path / name)
    facts("match", name, "--minutes", 0.1, "--report", "match.html", cwd=tmp_path)
    page = visit(tmp_path / "match.html")
    expect(page.locator("#blue")).to_have_text(name)
    expect(page.locator("h1")).to_contain_text(name)
    expect(page.locator("#statistics")).to_contain_text(name)
    expect(page.locator("img")).to_have_count(0)
