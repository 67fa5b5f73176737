import copy
import csv
import json
import socket
from dataclasses import replace
from pathlib import Path

import pytest
from distributed import LocalCluster

import reproduce_tables
from fieldmouse.navigation import Navigator
from fieldmouse_host.common.errors import UserError
from fieldmouse_host.reproduce import credit, design, experiments, jobs, tables, wording, workers
from fieldmouse_host.reproduce.design import Reading, Size
from fieldmouse_host.reproduce.figures import gather
from fieldmouse_host.reproduce.jobs import Job
from fieldmouse_host.reproduce.journal import Journal
from fieldmouse_host.reproduce.trainer import Trainer
from fieldmouse_sim.learners.arrays import as_rules, knots_of, table_of
from fieldmouse_sim.navigation import training as navigation
from fieldmouse_sim.navigation.episode import Episode
from fieldmouse_sim.navigation.maps import generate
from fieldmouse_sim.online.held_out import HELD_OUT
from fieldmouse_sim.online.tasks import TASKS
from fieldmouse_sim.soccer.training import q_learning as soccer
from support.browser import check_layout, chromium, visiting
from support.command import run
from support.reports import rows as table_rows

TINY = Size(2, 1, 1, 1, 1, 1, episodes=4, rooms=2, early_steps=20, life_steps=100)
# Other processes do not see this one's shortened trials, so they get jobs that have none.
LEFT_OVER = [
    Job("soccer_parts", "firmware", 8),
    Job("soccer_parts", "float", 7),
    Job("navigation_credit", "float", 7),
]


def reproduce(report, *options):
    return run("reproduce", "--quick", "--seed", 7, "-o", report, *options)


@pytest.fixture(scope="module", autouse=True)
def tiny():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(design, "QUICK", TINY)
        for name in ("TRIAL_MATCHES", "MATCHES_APART"):
            patch.setattr(soccer, name, 1)
        for name in ("TRIAL_MAPS", "SEEDING_EPISODES"):
            patch.setattr(navigation, name, 2)
        patch.setattr(navigation, "SEEDINGS_TRIED", [1])
        for kind in (*TASKS, *HELD_OUT):
            patch.setattr(kind, "trial_steps", 20)
        yield


@pytest.fixture(scope="module")
def interrupted(tmp_path_factory):
    """What is left by a run that was stopped with three jobs to go."""

    def stop_early(work, left, _):
        yield from (work(job) for job in left if job not in LEFT_OVER)
        raise KeyboardInterrupt

    report = tmp_path_factory.mktemp("interrupted") / "r.html"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(experiments, "on_cores", stop_early)
        with pytest.raises(KeyboardInterrupt):
            experiments.reproduce(report, True, None, 7, None, None, False)
    [partial] = report.parent.iterdir()
    return partial.read_bytes()


def finish(interrupted, folder, *options):
    folder.mkdir()
    (folder / "r.html.partial").write_bytes(interrupted)
    printed = reproduce(folder / "r.html", *options)
    assert sorted(path.name for path in folder.iterdir()) == ["r.csv", "r.html"]
    return printed


def check_the_figures(facts, rows):
    figures = facts["figures"]
    assert len(rows) == len(figures)
    for row, figure in zip(rows, figures, strict=True):
        assert figure["low"] <= figure["mean"] <= figure["high"]
        assert float(row["mean"]) == pytest.approx(figure["mean"], abs=1e-6)
        assert json.loads(row["seeds"]) == figure["seeds"] in ([7, 8], [7, 8, 9, 10])
        assert f"numba {facts['versions']['numba']}" in row["versions"]
    for name, experiment in jobs.EXPERIMENTS.items():
        outcomes = {
            str([f["values"] for f in figures if (f["experiment"], f["variant"]) == (name, key)])
            for key in experiment.variants
        }
        assert "[]" not in outcomes
        assert name not in ("soccer_parts", "online") or len(outcomes) == len(experiment.variants)
    assert {f["stage"] for f in figures if f["variant"] == "learned"} == {0, 1, 2, 3, None}
    assert [row["paper"] for row in rows if row["paper"]][:3] == ["0.675", "11", "0.165"]


def check_the_page(report, facts):
    [entries] = (f["mean"] for f in facts["figures"] if f["paper"] == 11)
    with chromium() as browser, visiting(browser) as visit:
        page = visit(report.as_uri())
        assert page.locator("figure.plot:has(path.line)").count() == 7
        table_1 = table_rows(page, "table_1")
        assert table_1["Learned by the paper's method"]["Penalty-area entries"] == f"{entries:.1f}"
        assert table_1["Learned, in the paper"]["Ball in their half"] == "67.5%"
        check_layout(page)
        text = page.locator("body").inner_text()
        assert "fieldmouse reproduce --quick --seeds 2 --seed 7" in text
        for experiment in jobs.EXPERIMENTS.values():
            assert all(variant.title in text for variant in experiment.variants.values())


def check_the_manual(table, facts):
    """Every table of the manual is replaced, and none of its other words."""
    page = reproduce_tables.PAGE.read_text("utf-8")
    new = reproduce_tables.rewritten(page, table, TINY)
    blocks = {found[2]: found[0] for found in reproduce_tables.BLOCK.finditer(new)}
    assert blocks.keys() == {"versions", *tables.TABLES}
    assert reproduce_tables.BLOCK.sub("", new) == reproduce_tables.BLOCK.sub("", page)
    [entries] = (f for f in facts["figures"] if f["paper"] == 11)
    assert f"| {entries['mean']:.1f} (" in blocks["table_1"]
    assert facts["versions"]["source"] in blocks["versions"]
    with pytest.raises(SystemExit, match="quick run"):
        reproduce_tables.rewritten(page, table)


def test_a_stopped_run_ends_in_the_same_report_on_any_workers(interrupted, tmp_path, monkeypatch):
    """One test, since each process of a parallel test run would repeat the interrupted run."""
    done = []
    with monkeypatch.context() as patch:
        patch.setattr(
            experiments, "perform", lambda job, **how: done.append(job) or jobs.perform(job, **how)
        )
        facts = finish(interrupted, tmp_path / "one", "--workers", 1, "--json")
    assert done == LEFT_OVER
    table = (tmp_path / "one/r.csv").read_text()
    check_the_figures(facts, list(csv.DictReader(table.splitlines())))
    check_the_page(tmp_path / "one/r.html", facts)
    check_the_manual(tmp_path / "one/r.csv", facts)

    assert "Tabular Q-learning" in finish(interrupted, tmp_path / "two", "--workers", 2)
    assert (tmp_path / "two/r.csv").read_text() == table
    with cluster(n_workers=1) as dask:
        elsewhere = finish(
            interrupted, tmp_path / "dask", "--scheduler", dask.scheduler_address, "--json"
        )
        assert dask.scheduler.n_tasks == len(LEFT_OVER)
    assert elsewhere["figures"] == facts["figures"]

    Path("r.html.partial").write_bytes(interrupted)
    with pytest.raises(UserError, match="unfinished run with seeds 2"):
        reproduce("r.html", "--seeds", 3)
    monkeypatch.setattr(jobs, "VERSION", "99")
    with pytest.raises(UserError, match="unfinished run with fieldmouse"):
        reproduce("r.html")
    assert Path("r.html.partial").read_bytes() == interrupted


def cluster(n_workers):
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    return LocalCluster(n_workers=n_workers, threads_per_worker=1, scheduler_port=0, **loopback)


def test_a_cluster_that_cannot_work_is_explained(monkeypatch):
    monkeypatch.setattr(workers, "WAIT_S", 0.5)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(UserError, match="no Dask scheduler"):
            reproduce("r.html", "--scheduler", f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    with pytest.raises(UserError, match="not both"):
        reproduce("r.html", "--scheduler", "nowhere://", "--workers", 2)
    monkeypatch.setattr(workers, "find_spec", lambda name: None)
    with pytest.raises(UserError, match=r'pip install "\.\[cluster\]"'):
        reproduce("r.html", "--scheduler", "nowhere://")


def test_a_worker_with_other_software_refuses():
    with pytest.raises(UserError, match="needs the same"):
        jobs.perform(LEFT_OVER[0], TINY, jobs.software() | {"numpy": "1.0"})


@pytest.mark.parametrize(
    ("name", "message"),
    [("r.html", "exists"), ("r.csv", "exists"), ("r.html.partial", "cannot be read")],
)
def test_nothing_is_overwritten(name, message):
    Path(name).write_text("mine")
    with pytest.raises(UserError, match=message):
        reproduce("r.html")
    assert Path(name).read_text() == "mine"


def test_a_stored_journal_is_read():
    journal = Journal(Path(__file__).parents[1] / "stored/reproduce-1.partial", {"quick": True})
    readings = [Reading("possession", 0.5, 20), Reading("won", 0.75)]
    assert journal.results == {Job("soccer", "learned", 1): readings}


@pytest.mark.parametrize(
    ("values", "verdict"),
    [([2, 12.1, 21.9], "better"), ([0, 10.1, 19.9], "worse"), ([2, 10, 21], "no clear difference")],
)
def test_variants_are_compared_seed_by_seed(values, verdict):
    results = {
        Job("soccer_parts", variant, seed): [Reading("goal_difference", value)]
        for variant, each in (("firmware", [1, 11, 21, 99]), ("tabular", values))
        for seed, value in enumerate(each)
    }
    baseline, tabular = gather(results, results)
    assert baseline.change is None
    assert tabular.difference == pytest.approx(sum(values) / 3 - 11)
    assert wording.verdict(tabular) == verdict


@pytest.mark.parametrize(
    ("errors", "claim"),
    [([1, 2, 3], "is reproduced"), ([3, 4, 5], "is not reproduced"), ([1, 3, 5], "is not shown")],
)
def test_a_claim_of_the_paper_is_judged_by_the_figures(errors, claim):
    results = {
        Job("soccer", variant, seed): [Reading(measure, value / 10) for measure in wording.MEASURES]
        for variant, each in (("learned", errors), ("fixed", [2, 3, 4]))
        for seed, value in enumerate(each)
    }
    findings = tables.table_1(gather(results, results)).findings
    assert f"fall in “Action errors” {claim}" in findings[-1]


def test_a_pupil_that_is_tested_all_along_learns_what_training_does():
    plan = replace(soccer.Plan(), matches=2, seed=4)
    net, trainer = soccer.untrained(plan), Trainer(plan)
    list(soccer.train(net, plan))
    for number in range(plan.matches):
        for decision, _ in enumerate(trainer.train_match(number)):
            if decision == 300:
                trainer.test(0)
    assert all(bytes(part(trainer.net)) == bytes(part(net)) for part in (knots_of, table_of))


def test_classifiers_driven_from_outside_learn_the_same_bits_and_keep_their_rules():
    outside = credit.wiped_rules(seed=1, episodes=10)
    inside, before = copy.deepcopy(outside), as_rules(outside)
    for number in range(5):
        credit.run_episode(outside, [outside], True, number)
        Episode(generate(1, number), [Navigator(inside)], number).run()
    assert as_rules(outside) == as_rules(inside) != before
    assert as_rules(outside).keys() == before.keys()


def test_float_rules_learn_the_worths_and_choices_that_the_firmware_does():
    lcs = credit.wiped_rules(seed=1, episodes=10)
    floats = credit.FloatRules(lcs)
    for number in range(10):
        credit.run_episode(lcs, [floats], True, number)
    worths = [[rule.worth for rule in rules.values()] for rules in (floats.rules, as_rules(lcs))]
    assert max(worths[0]) > 0.1
    assert worths[0] == pytest.approx(worths[1], abs=0.01)
    assert sum(floats.best(message) == lcs.best(message) for message in range(100)) >= 90
