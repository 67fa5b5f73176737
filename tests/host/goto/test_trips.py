"""The firmware, its link and the host's loop, in a simulated room and on that room's clock."""

import math
from dataclasses import replace

import numpy as np
import pytest

from fieldmouse.navigation.floor.odometry import Odometer
from fieldmouse.navigation.view import View
from fieldmouse_host.common.errors import UserError
from fieldmouse_host.emulator.desktop import DesktopBoard
from fieldmouse_host.emulator.room import Room
from fieldmouse_host.goto.journey import Journey
from fieldmouse_host.goto.localising import Localiser, Place
from fieldmouse_host.goto.simulating import Overhead, firmware_for, read_navigator, usual_room
from fieldmouse_host.goto.trip import LAYOUTS, Trip
from fieldmouse_host.link.line import Line
from fieldmouse_host.link.session import HostSession
from fieldmouse_host.link.stopping import Stopped, ask_all_to_stop
from fieldmouse_host.logs.outcome import describe_journeys
from fieldmouse_host.logs.trip import Route
from fieldmouse_host.pages.commands import Start, Stop
from fieldmouse_sim.navigation.body import Body, Sonar
from fieldmouse_sim.navigation.maps import wall

KEY = bytes(16)


class Enough(Exception):
    pass


class Rig:
    def __init__(self, numbers=(0,), sectors=None, obstacles=None, body=None):
        self.firmware, self.numbers = firmware_for(None, False), list(numbers)
        if sectors is not None:
            self.firmware["sonars"] = [[0, 0, sector] for sector in sectors]
        layout = usual_room()
        layout = replace(layout, starts=layout.starts[: len(numbers)])
        self.layout = layout if obstacles is None else replace(layout, obstacles=obstacles)
        self.room = Room(self.layout, self.numbers, self.firmware, 0, body)
        self.above = Overhead(self.room, 0)
        for number in numbers:
            own = self.firmware | {"number": number}
            self.room.chips[number] = DesktopBoard(own, read_navigator(None), KEY)
        self.lines = [Line("sim://", True, board, self.room) for board in self.room.chips.values()]

    def send(self, *waypoints, placed=True, vision=False):
        starts = [Place(*start) if placed else None for start in self.layout.starts.tolist()]
        journeys = [
            Journey(Route(number, list(waypoints)), Localiser(start, vision), 500)
            for number, start in zip(self.numbers, starts, strict=True)
        ]
        self.session = HostSession(self.lines, KEY, LAYOUTS)
        sightings = self.above.sightings if vision else None
        self.trip = Trip(self.session, journeys, sightings, self.above.truth)
        return self.trip

    def steps(self, count, *commands):
        """The last snapshot."""
        seen, waiting = [], iter([list(commands)])

        def note(snapshot):
            seen.append(snapshot)
            if len(seen) == count:
                raise Enough

        with pytest.raises(Enough):
            self.trip.run([note], lambda: next(waiting, []))
        return seen[-1]

    @property
    def powered(self):
        return any(any(board.powers) for board in self.room.chips.values())

    def miss_m(self, *place):
        return math.dist(self.above.truth(self.numbers[0])[0][:2], place)


def test_it_passes_its_waypoints_round_obstacles_and_keeps_its_pose_for_the_next_command():
    rig, snapshots = Rig(), []
    model = rig.room.chips[0].robot.learner.model.copy()
    rig.send((3.2, 1.8), (5, 3.2)).run([snapshots.append])
    robots = [snapshot.robots[0] for snapshot in snapshots]
    assert min(math.dist((one.true_x, one.true_y), (3.2, 1.8)) for one in robots) < 0.35
    assert (robots[-1].progress, robots[-1].reached, rig.powered) == ("arrived", 2, False)
    assert rig.miss_m(5, 3.2) < 0.25
    assert min(one.link for one in robots[2:]) > 0.95
    rig.session.stop()
    assert rig.send((5, 1), placed=False).run().robots[0].progress == "arrived"
    assert rig.miss_m(5, 1) < 0.35
    assert np.array_equal(model, rig.room.chips[0].robot.learner.model)


def test_a_lone_robot_counts_from_where_it_booted_but_several_must_share_an_origin():
    rig = Rig()
    rig.send((0.5, -1), placed=False).run()
    assert rig.miss_m(1.1, 1) < 0.1
    rig = Rig([2, 7])
    with pytest.raises(UserError, match="share no origin"):
        rig.send((1, 0), placed=False).run()
    assert not rig.room.floor.rolled_mm.any()


@pytest.mark.parametrize(("sectors", "backs"), [([0, 2, 14], False), (range(0, 16, 2), True)])
def test_it_backs_only_if_it_has_sonars_behind(sectors, backs):
    rig, snapshots = Rig(sectors=sectors), []
    rig.send((1.3, 2)).run()
    assert rig.send((0.5, 2), placed=False).run([snapshots.append]).robots[0].progress == "arrived"
    speeds = [one.robots[0].left_mm_s + one.robots[0].right_mm_s for one in snapshots]
    assert (min(speeds) < 0) == backs


def test_a_robot_that_learns_makes_up_for_a_motor_too_weak_for_its_speed_control():
    seconds = []
    for learning in (0, 1):
        rig = Rig()
        rig.room.chips[0].robot.navigator.view[View.learning] = learning
        step = rig.room.floor.step
        rig.room.floor.step = lambda powers, step=step: step(np.multiply(powers, (0.4, 1)))
        last = rig.send((5, 0.7), (0.8, 0.7), (5, 0.7)).run()
        assert last.robots[0].progress == "arrived"
        seconds.append(last.time)
    assert seconds[1] < 0.9 * seconds[0]
    # A board stores each of these that its robot has changed.
    kept = {name: buffer[at] for name, *_, buffer, at in rig.room.chips[0].robot.parameters()}
    assert kept["balance"] > 400


@pytest.mark.parametrize("turned", [0, 45])
def test_a_sonar_that_has_been_knocked_askew_is_named(turned):
    sonars = Sonar(0), Sonar(45, turned_degrees=turned), Sonar(-45)
    body = Body(sonars, top_speed_mm_s=900, track_mm=200)
    rig, snapshots = Rig(sectors=[0, 2, 14], body=body), []
    last = rig.send((5, 0.8), (5, 3.2), (1, 3.2)).run([snapshots.append])
    named = ["Robot 0's sonar at 45 degrees seems to point another way."] * bool(turned)
    assert last.robots[0].progress == "arrived"
    assert describe_journeys(last)[1:] == named
    assert snapshots[-2].notice == "".join(named)


@pytest.mark.parametrize("sectors", [[0, 4, 8, 12], [0, 1, 15]])
def test_a_robot_that_cannot_see_where_it_would_go_is_refused_before_it_moves(sectors):
    rig = Rig(sectors=sectors)
    with pytest.raises(UserError, match="Robot 0 would drive blind"):
        rig.send((3, 1)).run()
    assert not rig.room.floor.rolled_mm.any()


def test_it_gives_up_at_a_wall_across_the_room_without_touching_it(monkeypatch):
    monkeypatch.setattr("fieldmouse_host.goto.journey.PATIENCE_S", 8)
    rig = Rig(obstacles=wall((2, 0), (2, 4), 0.05))
    assert (rig.send((4, 2)).run().robots[0].progress, rig.powered) == ("gave up", False)


def test_vision_places_a_robot_and_corrects_its_drift():
    misses_m = []
    for vision in (False, True):
        rig = Rig()
        rig.room.chips[0].robot.odometer[Odometer.track_trim] = 1250  # it misjudges every turn
        rig.send((1, 0.7), (4, 0.9), placed=not vision, vision=vision).run()
        misses_m.append(rig.miss_m(4, 0.9))
    assert misses_m[0] > 0.3 > 0.08 > misses_m[1]


def test_a_fix_counts_once_however_often_it_is_sent():
    rig = Rig()
    read = rig.lines[0].read
    rig.send((3, 1))
    while rig.trip.journeys[0].localiser.fix.number == 0:
        rig.trip.step()
    rig.lines[0].read = lambda: read()[:0]  # its answers are lost
    rig.steps(5)
    del rig.lines[0].read
    assert (rig.steps(1).robots[0].x, rig.trip.journeys[0].localiser.place.y) == (0.6, 2)


def test_it_stops_when_the_link_fails_goes_on_if_that_is_brief_and_else_gives_up():
    rig = Rig()
    rig.send((5, 0.7))
    for steps, goes_on in ((12, True), (41, False)):
        rig.steps(10)
        assert rig.powered
        rig.lines[0].write = lambda frames: None
        rig.room.sleep(0.16)
        assert not rig.powered
        last = rig.steps(steps).robots[0]
        assert (last.status, last.sonars) == ("not answering", ())
        assert last.progress == ("under way" if goes_on else "lost link")
        del rig.lines[0].write
    assert rig.trip.run().robots[0].progress == "lost link"
    assert not rig.powered


@pytest.mark.parametrize("vision", [False, True])
def test_a_robot_that_restarts_does_not_drive_on_until_vision_has_placed_it(vision):
    rig = Rig()
    rig.send((3, 0.7), vision=vision)
    rig.steps(15)
    rig.room.chips[0].boot()
    rig.room.sleep(0.5)
    place = rig.above.truth(0)[0][:2]
    assert rig.trip.run().robots[0].progress == ("arrived" if vision else "restarted")
    assert rig.miss_m(*((3, 0.7) if vision else place)) < (0.08 if vision else 0.001)


def test_the_pages_stop_holds_until_start_and_the_stop_command_ends_it():
    rig = Rig()
    rig.send((5, 0.7))
    rig.steps(10)
    assert rig.powered
    assert (rig.steps(2, Stop()).phase, rig.powered) == ("stopped", False)
    last = rig.steps(260).robots[0]  # for longer than it would take to give up
    assert (last.status, last.progress, rig.powered) == ("disarmed", "under way", False)
    assert (rig.steps(6, Start()).phase, rig.powered) == ("under way", True)
    ask_all_to_stop()
    with pytest.raises(Stopped), rig.session:
        rig.trip.run()
    rig.room.sleep(0.005)
    assert not rig.powered
