"""The reports of Gymnasium tasks, in a real browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from fieldmouse_host.report.words import significant
from support.browser import check_layout
from support.command import run
from support.reports import rows, summary


def test_training_shows_its_trials_the_saved_model_and_what_chance_earns(visit):
    command = "train", "gym:CartPole-v1", "--steps", 400, "--trials", 3, "--attempts", 2
    command += "--env-arg", "max_episode_steps=60"
    run(*command, "-o", "plain.fm")
    trained = run(*command, "-o", "a.fm", "--report", "a.html", "--json")
    assert Path("a.fm").read_bytes() == Path("plain.fm").read_bytes()
    score = run("evaluate", "a.fm", "--json")
    page = visit("a.html")
    for words in ("FuzzyDyna", "2 attempts of 400 steps", "falls short of 475", "clearly better"):
        assert words in summary(page)
    means = rows(page, "statistics")["Mean return"]
    assert means["a.fm"] == significant(score["mean"])
    assert float(means["Random actions"]) == pytest.approx(22, abs=4)
    assert rows(page, "statistics")["Steps"] == means  # since a step earns 1
    expect(page.locator("main")).to_contain_text(
        f"earned {significant(trained['trial_mean'])} in its trial"
    )
    expect(page.locator("figure.plot text", has_text="saved model")).to_have_count(1)
    check_layout(page)


def test_an_evaluation_says_whether_the_task_is_solved(visit):
    lake = "gym:FrozenLake-v1", "--env-arg", "is_slippery=false", "--steps", 3000, "--attempts", 1
    run("train", *lake, "--trials", 2, "-o", name := "<b>lake.fm")
    assert run("evaluate", name, "--episodes", 20, "--report", "a.html", "--json")["mean"] == 1
    page = visit("a.html")
    expect(page.locator("h1")).to_have_text(f"{name} earns 1 an episode on FrozenLake-v1")
    for words in ("is a table", "It reaches 0.7", "The task ended 20 of them, and 0 ran"):
        assert words in summary(page)
    shares = [row["Share of its steps"] for row in rows(page, "actions").values()]
    assert shares == ["0%", "50%", "50%", "0%"]  # three steps down, and three to the right
    check_layout(page)
