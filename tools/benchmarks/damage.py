"""What learning on the robots is worth, after a sonar is turned or a wheel weakens."""

from operator import sub
from statistics import fmean

from fieldmouse.lcs import Classifiers
from fieldmouse.native import words
from fieldmouse.navigation import Navigator
from fieldmouse_host.models import shipped
from fieldmouse_sim.learners.copies import independent_copies
from fieldmouse_sim.navigation.body import Body, Sonar
from fieldmouse_sim.navigation.episode import Episode
from fieldmouse_sim.navigation.maps import generate
from fieldmouse_sim.navigation.onboard import Calibration
from fieldmouse_sim.numerics.confidence import mean_interval
from fieldmouse_sim.numerics.rng import EVALUATION, TRAINING

ROBOTS, PRACTICE_EPISODES, EPISODES = 3, 20, 200


def _body(degrees: float = 0, turned: float = 0) -> Body:
    return Body(tuple(Sonar(one, None, turned * (one == degrees)) for one in (0, 45, -45)))


# Each is a body, and the shares of their speeds that its wheels give.
DAMAGE = {
    "None": (_body(), (1, 1)),
    "The left sonar is turned 45° outwards": (_body(45, 45), (1, 1)),
    "The right sonar is turned 25° inwards": (_body(-45, 25), (1, 1)),
    "The front sonar is turned 35° to the right": (_body(0, -35), (1, 1)),
    "The left wheel gives 50%": (_body(), (0.5, 1)),
    "The right wheel gives 65%": (_body(), (1, 0.65)),
}


def arrivals(damage: str, seed: int, calibrating: bool, rules: bool, episodes: int) -> float:
    """The share of the shipped navigators that arrive, after their practice."""
    body, gains = DAMAGE[damage]
    pools = independent_copies(Classifiers.load(shipped.path("navigation")), ROBOTS, seed)
    team = [Navigator(own, learning=rules) for own in pools]
    calibrations = [words(Calibration.WORDS) for _ in team]

    def cross(*key: int) -> float:
        episode = Episode(generate(ROBOTS, *key), team, *key, share=True, body=body)
        episode.robots["gains"] = gains
        if calibrating:
            episode.calibrate(calibrations)
        episode.run()
        return fmean(trip.status == "arrived" for trip in episode.trips())

    for number in range(PRACTICE_EPISODES):
        cross(TRAINING, seed, number)
    return fmean(cross(EVALUATION, seed, number) for number in range(episodes))


def report(first_seed: str = "700", seeds: str = "8") -> None:
    chosen = range(int(first_seed), int(first_seed) + int(seeds))
    print("| Damage | Frozen | Calibrating | Its gain | Learning rules | Both |")
    for damage in DAMAGE:
        frozen, calibrating, *others = (
            [arrivals(damage, seed, *learning, EPISODES) for seed in chosen]
            for learning in ((False, False), (True, False), (False, True), (True, True))
        )
        gain = (100 * one for one in mean_interval(map(sub, calibrating, frozen)))
        cells = [f"{fmean(shares):.1%}" for shares in (frozen, calibrating, *others)]
        cells.insert(2, "{:.1f} ({:.1f} to {:.1f})".format(*gain))
        print(f"| {damage} | {' | '.join(cells)} |", flush=True)
