"""The navigators' figures of docs/performance.md."""

from dataclasses import replace

from fieldmouse.lcs import Classifiers
from fieldmouse_host.models import shipped
from fieldmouse_sim.navigation.body import USUAL, Body, ring, sonars_at
from fieldmouse_sim.navigation.evaluation import STRATEGIES, Policy, run_episodes, summarise
from fieldmouse_sim.navigation.training import Plan, Training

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


def _line(policy: Policy, robots: int = 3, body: Body = USUAL) -> str:
    score = summarise(run_episodes(policy, EPISODES, robots, SEED, body=body))
    return f"{score['arrived']:.1%} {score['collided']:.1%} {score['path_ratio'] or 0:.3f}"


def _train(plan: Plan, body: Body = USUAL) -> Classifiers:
    training = Training(plan, body=body)
    if plan.seeded:
        list(training.seed())
    list(training.learn())
    return training.model()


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
