"""The soccer figures of docs/performance.md.

Teams are kept in build/teams, and trained only if they are not there.
"""

import subprocess
from collections.abc import Iterable
from functools import partial
from itertools import combinations_with_replacement, product
from pathlib import Path
from statistics import fmean, median

import numpy as np

from fieldmouse.fwnn import FuzzyQ
from fieldmouse.soccer import SKILLS, Player
from fieldmouse_host.models import shipped
from fieldmouse_sim.learners.copies import independent_copies
from fieldmouse_sim.numerics.confidence import mean_interval, share_interval
from fieldmouse_sim.soccer.drills import DRILLS, seconds_to_score, success_rate
from fieldmouse_sim.soccer.evaluation import Side, make_team, parallel_map, play_matches, summarise
from fieldmouse_sim.soccer.match import Match, Result, match_seed
from fieldmouse_sim.soccer.opponents.strategies import STRATEGIES
from fieldmouse_sim.soccer.training.q_learning import AveragedPlan, untrained
from fieldmouse_sim.soccer.world.conditions import NOMINAL, Conditions, random_body
from fieldmouse_sim.soccer.world.leagues import BALL, LEAGUES, TEAM

from . import COMMAND
from .tables import row

TEAMS = Path("build/teams")
MIROSOT = LEAGUES["mirosot"]
MATCHES, JUDGING_SEED, TRAINING_SEEDS = 200, 7000, range(5)

WEAK_LEFT = np.array([(0.8, 1.0)] * TEAM + [(1.0, 1.0)] * (BALL - TEAM))
NEW_OPPONENT, SEASON_MATCHES = "always:shoot", 20  # no team practises against it


def _team(options: str) -> FuzzyQ:
    path = TEAMS / f"{options.replace('--', '').replace(' ', '_')}.fm"
    if not path.exists():
        subprocess.run([COMMAND, "train", "soccer", "-o", path, *options.split()], check=True)
    return FuzzyQ.load(path)


def _played(side: Side, against: str, league: str = "mirosot") -> list[Result]:
    return list(play_matches(side, against, LEAGUES[league], MATCHES, JUDGING_SEED))


def _mean(values: Iterable[float], form: str) -> str:
    mean, _, high = mean_interval(values)
    return f"{mean:{form}} ± {high - mean:{form.lstrip('+')}}"


def _won(results: list[Result]) -> str:
    share, low, high = share_interval(sum(one.goal_difference > 0 for one in results), len(results))
    return f"{share:.1%} ({low * 100:.0f} to {high * 100:.0f})"


def skills() -> None:
    print("Each drill's success over 1,000 scenes.")
    for name in DRILLS:
        print(f"{name:8} {success_rate(name, range(10_000, 11_000)):.1%}")
    seconds = list(map(seconds_to_score, range(10_000, 11_000)))
    print(f"Seconds to score: mean {fmean(seconds):.2f}, median {median(seconds):.2f}")


def _on_any_body(team: FuzzyQ, league: str, number: int) -> Result:
    body = random_body(np.random.default_rng((JUDGING_SEED, number)))
    teams, table = (make_team(team, LEAGUES[league]), "expert"), Conditions(bodies=(body, body))
    match = Match(LEAGUES[league], teams, match_seed(JUDGING_SEED, number), conditions=table)
    match.run()
    return match.result()


def _describe(league: str, title: str, results: list[Result]) -> None:
    def mean(name: str) -> float:
        return fmean(getattr(one, name) for one in results)

    shares = {skill: fmean(one.actions[skill] for one in results) for skill in SKILLS}
    favourite = max(SKILLS, key=shares.__getitem__)
    row(
        *(league, title, str(len(results)), _won(results)),
        f"{mean('goals_for'):.1f} to {mean('goals_against'):.1f}",
        *(f"{mean('by_wall'):.0%}", f"{mean('penalties_conceded'):.2f}"),
        f"{favourite} {shares[favourite]:.0%}",
        f"{sum(one.passes_arrived for one in results)} of {sum(one.passes for one in results)}",
        f"{mean('opponent_half'):.1%}, {mean('box_entries'):.1f}, {mean('action_errors'):.1%}",
    )


def shipped_teams(matches: str = "200", planner_matches: str = "200", seed: str = "0") -> None:
    """The shipped teams are those of seed 0. Those of another are trained here."""
    from .released import Released  # which unpacks the release from git

    row(
        *("League", "Against", "Matches", "Won", "Goals", "By a wall", "Penalties"),
        *("Most chosen", "Passes that arrive", "Their half, entries, errors"),
    )
    for name, league in LEAGUES.items():
        count, options = int(matches), f"--league {name} --seed {seed}"
        team = _team(options) if int(seed) else FuzzyQ.load(shipped.path(name))
        pairings: dict[str, tuple[Side, Side, int]] = {
            **{other: (team, other, count) for other in ("expert", "always:clear", "fixed")},
            "released": (team, Released(), count),
            "planner": (team, "planner", int(planner_matches)),
            "fixed, by fixed": ("fixed", "fixed", count // 4),
        }
        for title, (ours, theirs, played) in pairings.items():
            _describe(name, title, list(play_matches(ours, theirs, league, played, JUDGING_SEED)))
        on_any_body = parallel_map(partial(_on_any_body, team, name), range(count))
        _describe(name, "expert, any body", list(on_any_body))


def strategies() -> None:
    print("Won, drawn and lost in 100 matches, for each pairing with fixed or expert.")
    for name, league in LEAGUES.items():
        for theirs, ours in combinations_with_replacement(STRATEGIES, 2):
            if ours in ("fixed", "expert"):
                score = summarise(play_matches(ours, theirs, league, 100))
                row(name, ours, theirs, "{wins}-{draws}-{losses}".format(**score))


def _judge(title: str, side: Side, others: Iterable[str], league: str = "mirosot") -> None:
    results = _played(side, "fixed", league)
    row(
        title,
        _mean((one.opponent_half for one in results), ".1%"),
        _mean((one.box_entries for one in results), ".1f"),
        _mean((one.action_errors for one in results), ".1%"),
        _won(results),
        *(_won(_played(side, other, league)) for other in others),
    )


def strength() -> None:
    print(
        "Against fixed: their half, entries, errors, wins. Then wins against expert and each skill."
    )
    _judge("`fixed`", "fixed", ())
    for seed in TRAINING_SEEDS:
        opponents = ("expert", *(f"always:{skill}" for skill in SKILLS))
        _judge(f"Seed {seed}", _team(f"--seed {seed}"), opponents)


def alternatives() -> None:
    print("As for strength, but of the skills only always:clear.")
    tidy = "--error-cost 0.05 --matches 1000"
    for options in ("--inputs paper", tidy, "--method q", "--league vsss"):
        league = "vsss" if "vsss" in options else "mirosot"
        _judge(f"`{options}`", _team(options), ("expert", "always:clear"), league)


def tuning() -> None:
    row("Team", "Won, by seed", "Goal difference, by seed")
    for options in ("--method q --tune-rate 0.0002", "--method q"):
        teams = (_team(f"{options} --seed {seed}") for seed in range(4))
        scores = [summarise(play_matches(team, "fixed", MIROSOT, 100)) for team in teams]
        differences = (f"{one['goals_for'] - one['goals_against']:+.1f}" for one in scores)
        row(f"`{options}`", ", ".join(str(one["wins"]) for one in scores), ", ".join(differences))


def _season(
    nets: list[FuzzyQ], learning: bool, matches: int, against: str, table: Conditions, seed: int
) -> float:
    """The mean goal difference of robots that each have a model of their own."""
    margins = []
    for number in range(matches):
        team = [Player(net, i, learning=learning) for i, net in enumerate(nets)]
        match = Match(MIROSOT, (team, against), match_seed(seed, number), conditions=table)
        match.run()
        margins.append(match.result().goal_difference)
    return fmean(margins)


def _learning_rules(
    net: FuzzyQ, shared: bool, settings: tuple[float, float] | None, seed: int
) -> float:
    """`settings` are a learning rate and a chance of exploring, in place of the model's own."""
    nets = independent_copies(net, TEAM, seed)
    if settings:
        for own in nets:
            own.configure(rate=settings[0])
            own.schedule(settings[1], settings[1])
    if shared:
        nets = [nets[0].partner() for _ in nets]
    return _season(nets, True, SEASON_MATCHES, NEW_OPPONENT, NOMINAL, seed)


def adapting(teams: str = "20") -> None:
    """Frozen twins learn their wheels' balance too, so that only the rules differ."""
    seeds = range(JUDGING_SEED, JUDGING_SEED + int(teams))

    def margins(net: FuzzyQ, shared: bool, settings: tuple[float, float] | None) -> np.ndarray:
        return np.array(list(parallel_map(partial(_learning_rules, net, shared, settings), seeds)))

    coached = FuzzyQ.load(shipped.path("mirosot"))
    eager = {"Shared, eager": (True, (0.04, 0.1))}
    row("Model", "Learning", "Frozen", "Learning", "Gain")
    for title, net, ways in (
        ("Shipped", coached, {"Each its own": (False, None), **eager}),
        ("--method q", _team("--method q"), eager),
        ("Untrained", untrained(AveragedPlan()), eager),
    ):
        frozen = margins(net, False, (0, 0))
        for way, (shared, settings) in ways.items():
            learning = margins(net, shared, settings)
            row(title, way, *(_mean(one, "+.1f") for one in (frozen, learning, learning - frozen)))

    print("With left motors that give 80%, in one match against expert: frozen, and learning.")

    def limping(learning: bool, seed: int) -> float:
        nets = independent_copies(coached, TEAM, seed)
        return _season(nets, learning, 1, "expert", Conditions(wheels=WEAK_LEFT), seed)

    seeds = range(JUDGING_SEED, JUDGING_SEED + 20)
    row(*(_mean(parallel_map(partial(limping, on), seeds), "+.1f") for on in (False, True)))


def q_learned(matches: str = "200") -> None:
    for (name, league), seed in product(LEAGUES.items(), range(3)):
        team = _team(f"--method q --league {name} --seed {seed}")
        for other in ("expert", "fixed"):
            results = list(play_matches(team, other, league, int(matches), JUDGING_SEED))
            _describe(f"{name}, seed {seed}", other, results)


def safety() -> None:
    print(
        "Goal difference against expert, of six teams: before, in and after 100 learning matches."
    )
    net = FuzzyQ.load(shipped.path("mirosot"))

    def career(seed: int) -> list[float]:
        nets = independent_copies(net, TEAM, seed)
        return [
            _season(nets, stage == 1, 100, "expert", NOMINAL, 3 * seed + stage)
            for stage in range(3)
        ]

    stages = zip(*parallel_map(career, range(JUDGING_SEED, JUDGING_SEED + 6)), strict=True)
    row(*(_mean(margins, "+.2f") for margins in stages))
