"""The navigators' figures of docs/performance.md."""

from collections.abc import Iterable
from dataclasses import replace
from operator import sub
from statistics import fmean

from fieldmouse.lcs import Classifiers
from fieldmouse.navigation import Navigator
from fieldmouse_host.models import shipped
from fieldmouse_sim.learners.copies import independent_copies
from fieldmouse_sim.navigation.body import USUAL, Body, Sonar, ring, sonars_at
from fieldmouse_sim.navigation.episode import Episode
from fieldmouse_sim.navigation.evaluation import STRATEGIES, Policy, run_episodes, summarise
from fieldmouse_sim.navigation.maps import generate
from fieldmouse_sim.navigation.training import Plan, Training
from fieldmouse_sim.numerics.confidence import mean_interval
from fieldmouse_sim.numerics.rng import EVALUATION, TRAINING

SEED = 700
EPISODES = 200
FRONT = Body(sonars_at(0, 45, -45))
BODIES = {
    "8 sonars": Body(ring(8)),
    "3 sonars": FRONT,
    "3 sonars, 200 mm across, 300 mm/s, 200 ms of lag": replace(
        FRONT, diameter_mm=200, top_speed_mm_s=300, track_mm=170, motor_lag_ms=200
    ),
}
TURNED = Body((Sonar(0), Sonar(45, turned_degrees=45), Sonar(-45)))
DAMAGE = {"a sonar turned": (TURNED, 1), "a weak wheel": (FRONT, 0.5)}


def _line(policy: Policy, robots: int = 3, body: Body = USUAL) -> str:
    score = summarise(run_episodes(policy, EPISODES, robots, SEED, body=body))
    return f"{score['arrived']:.1%} {score['collided']:.1%} {score['path_ratio'] or 0:.3f}"


def _train(plan: Plan, body: Body = USUAL) -> Classifiers:
    training = Training(plan, body=body)
    if plan.seeded:
        list(training.seed())
    list(training.learn())
    return training.model()


def _interval(shares: Iterable[float]) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(*mean_interval(shares))


def _arrivals(team: list[Navigator], body: Body, left_wheel: float, *key: int) -> float:
    """The share that arrives in one of the usual rooms."""
    episode = Episode(generate(len(team), *key), team, *key, share=True, body=body)
    episode.robots["gains"][:, 0] = left_wheel
    episode.run()
    return fmean(trip.status == "arrived" for trip in episode.trips())


def damage(lcs: Classifiers, seeds: int = 5) -> None:
    """Robots learn on for as long as they are then tried, beside robots that never learn."""
    for name, harm in DAMAGE.items():
        frozen, learning = [], []
        for seed in range(SEED, SEED + seeds):
            team = [Navigator(own) for own in independent_copies(lcs, 3, seed)]
            for number in range(EPISODES):
                _arrivals(team, *harm, TRAINING, seed, number)
            unchanged = [Navigator(lcs, learning=False) for _ in team]
            for shares, robots in ((frozen, unchanged), (learning, team)):
                trials = (_arrivals(robots, *harm, EVALUATION, seed, n) for n in range(EPISODES))
                shares.append(fmean(trials))
        gains = _interval(map(sub, learning, frozen))
        print(f"{name}: frozen {fmean(frozen):.1%}, learning {fmean(learning):.1%}, gain {gains}")


def report() -> None:
    lcs = Classifiers.load(shipped.path("navigation"))
    print("arrived, collided and path ratio")
    for name, policy in {"shipped": lcs, **dict(zip(STRATEGIES, STRATEGIES, strict=True))}.items():
        print(f"{name}: {_line(policy)}; twenty robots: {_line(policy, 20)}", flush=True)
    for name, body in BODIES.items():
        trained, others = _train(Plan(seed=SEED), body), ("potential", "bug2")
        lines = (_line(policy, body=body) for policy in (trained, lcs, *others))
        print(f"{name}: trained for it, shipped, {', '.join(others)}:", " | ".join(lines))
    for plan in (Plan(frame="goal"), Plan(credit="strength")):
        print(f"{plan.frame}, {plan.credit}:", _line(_train(replace(plan, seed=SEED))), flush=True)
    damage(lcs)
