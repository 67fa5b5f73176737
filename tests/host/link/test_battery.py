"""What the host makes of a robot's battery gauge, with the robot's own kernel writing it."""

import pytest

from fieldmouse.link.robot import Turn, gauge_battery
from fieldmouse.motors.supervisor import Safety
from fieldmouse.native import words
from fieldmouse_host.link.health import LOW_S, Health


def report(battery_mv, flat_mv=6600, flat=0):
    turn, safety = words(Turn.WORDS, Turn.FIRST), words(Safety.WORDS)
    safety[Safety.battery_mv], safety[Safety.flat_mv] = battery_mv, flat_mv
    safety[Safety.flat] = flat
    gauge_battery(turn, safety)
    return [int(word) for word in turn[:6]]


@pytest.mark.parametrize(
    ("battery_mv", "flat_mv", "flat", "charge"),
    [
        (7400, 6600, 0, None),
        (7012, 6600, 0, None),
        (7011, 6600, 0, "low"),
        (7300, 6600, 1, "flat"),  # it has only rested
        (0, 6600, 1, "flat"),  # a board on USB, without its battery
        (5200, 4000, 0, None),  # four NiMH cells
        (0, 0, 0, None),  # no sensor
        (51_005, 50_000, 0, "low"),
    ],
)
def test_low_and_flat_go_by_the_robots_own_limit(battery_mv, flat_mv, flat, charge):
    health = Health()
    health.note_report(report(battery_mv, flat_mv, flat), 0)
    assert (health.charge, 0 <= battery_mv - health.battery_mv < 8) == (charge, True)


def test_a_warning_outlasts_the_sag_that_caused_it():
    health, charges = Health(), []
    for now, battery_mv in ((0, 6900), (LOW_S - 1, 7300), (LOW_S + 1, 7300)):
        health.note_report(report(battery_mv), now)
        charges.append(health.charge)
    assert charges == ["low", "low", None]
