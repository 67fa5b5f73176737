"""`fieldmouse serve`, on loopback, to a stand-in for a team's program that speaks by vssproto."""

import json
import math
import signal
import subprocess
import time
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest
from vssproto.referee import vssref_common_pb2 as common
from vssproto.referee.vssref_command_pb2 import VSSRef_Command
from vssproto.referee.vssref_placement_pb2 import VSSRef_Placement
from vssproto.simulation.packet_pb2 import Environment, Packet

from fieldmouse_host.common.errors import UserError
from fieldmouse_host.league.firasim_server import FIRASIM_BODY, FiraServer
from fieldmouse_host.league.network import received
from fieldmouse_host.live.commands import Foul, Halt, Start
from fieldmouse_host.match.control import MatchControl
from fieldmouse_host.match.serving import Addresses, HostReferee, ServedSource
from fieldmouse_sim.soccer.match import Match
from fieldmouse_sim.soccer.world.conditions import Conditions
from fieldmouse_sim.soccer.world.leagues import LEAGUES
from support.command import COMMAND, run
from support.udp import bound, free_port, port_of
from support.waiting import until

HERE, COLOURS = "127.0.0.1", ("yellow", "blue")


class Program:
    """A blue team's sockets."""

    def __init__(self, stack):
        self.vision, self.referee = stack.enter_context(bound()), stack.enter_context(bound())
        self.port, self.placement_port = free_port(), free_port()
        self.states, self.calls = [], []

    @property
    def urls(self):
        return (
            f"firasim://{HERE}:{port_of(self.vision)}",
            f"firasim://{HERE}:{self.port}",
            f"vssreferee://{HERE}:{port_of(self.referee)}?placement={self.placement_port}",
        )

    @property
    def options(self):
        return [
            f"--{a}={b}" for a, b in zip(("vision", "robots", "referee"), self.urls, strict=True)
        ]

    @property
    def frame(self):
        return self.states[-1].frame

    @property
    def fouls(self):
        return [call.foul for call in self.calls]

    def listen(self):
        self.states += map(Environment.FromString, received(self.vision))
        self.calls += map(VSSRef_Command.FromString, received(self.referee))

    def send(self, **packet):
        self.vision.sendto(Packet(**packet).SerializeToString(), (HERE, self.port))

    def drive(self, left, right, **robot):
        self.send(cmd={"robot_commands": [{"wheel_left": left, "wheel_right": right, **robot}]})

    def place(self, *places, colour=common.BLUE):
        robots = [{"robot_id": n, "x": x, "y": y, "orientation": a} for n, x, y, a in places]
        packet = VSSRef_Placement(world={"teamColor": colour, "robots": robots})
        self.vision.sendto(packet.SerializeToString(), (HERE, self.placement_port))


class Table(Program):
    """The same with a served match, which is stepped by hand. Yellow stands still."""

    def __init__(self, stack, half_s=300, body=FIRASIM_BODY, operator=False):
        super().__init__(stack)
        udp, answers = stack.enter_context(bound()), stack.enter_context(bound())
        self.port, self.placement_port = port_of(udp), port_of(answers)
        to, self.counts, self.orders = Addresses.read(*self.urls), Counter(), [Start()]
        league, table = replace(LEAGUES["vsss"], half_s=half_s), Conditions(bodies=(body, body))
        match = Match(league, (None, None), 0, conditions=table, swapped=True)
        server = FiraServer(match, COLOURS, [1], udp, to.vision, self.counts)
        self.source = ServedSource(match, server, self.counts)
        referee = HostReferee(self.source, COLOURS, to.referee, answers)
        orders = (lambda: [self.orders.pop()] if self.orders else []) if operator else None
        self.control = MatchControl(self.source, referee, COLOURS, orders)

    def run(self, frames):
        for _ in range(frames):
            self.source.track([])
            self.control.step()
            self.source.move(0)
            self.listen()

    def run_to(self, foul):
        del self.calls[:]
        for _ in range(600):
            self.run(1)
            if foul in self.fouls:
                return self.calls[-1]
        raise AssertionError(self.fouls)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def test_the_state_and_the_wheels_are_in_firasims_units(stack):
    table = Table(stack)
    table.drive(20, 20, id=1)
    table.run(60)
    assert table.frame.robots_blue[1].vx == 0  # until play begins
    table.run_to(common.GAME_ON)
    table.drive(-10, 10, id=2)
    table.run(30)
    state, (keeper, runner, spinner) = table.states[-1], table.frame.robots_blue
    assert state.step - table.states[-61].step == 1000
    assert (keeper.x, table.frame.robots_yellow[0].x) == pytest.approx((-0.7, 0.7), abs=0.03)
    assert (runner.robot_id, runner.vx) == (1, pytest.approx(0.4, abs=0.01))
    assert spinner.vorientation == pytest.approx(2 * 10 * 0.02 / 0.08, rel=0.02)
    assert spinner.orientation == pytest.approx(5 * 0.46, abs=0.2)
    field = [value for _, value in state.field.ListFields()]
    assert field == pytest.approx([1.3, 1.5, 0.4, 0.1, 0.2, 0.7, 0.15, 0.375])


def test_a_slow_and_late_camera_is_passed_on(stack):
    table = Table(stack, body=replace(FIRASIM_BODY, frames_per_second=30, delay_ms=100))
    table.run(60)
    assert (len(table.states), table.states[-1].step) == (30, 900)


def test_replacement(stack):
    table = Table(stack)
    table.run_to(common.GAME_ON)
    robots = [
        {"position": {"robot_id": 1, "x": 0.3, "y": -0.5, "orientation": 90}, "turnon": True},
        {"position": {"robot_id": 2, "x": 0.1, "y": 0.9}, "turnon": True},
        {"position": {"robot_id": 2, "x": 0.5, "y": 0.5}, "yellowteam": True},
    ]
    table.send(replace={"ball": {"x": -0.2, "y": 0.4, "vx": 0.6}, "robots": robots})
    table.run(1)
    _, moved, outside = table.frame.robots_blue
    assert (moved.x, moved.y, moved.orientation) == pytest.approx((0.3, -0.5, math.pi / 2))
    assert (outside.y, len(table.frame.robots_yellow)) == (0.9, 2)
    assert (table.frame.ball.x, table.frame.ball.vx) == pytest.approx((-0.19, 0.6), abs=0.01)

    table.send(replace={"ball": {"x": 0.78, "y": 0.15}})
    assert table.run_to(common.KICKOFF).teamcolor == common.YELLOW
    assert (table.states[-1].goals_blue, table.states[-1].goals_yellow) == (1, 0)
    assert (table.frame.robots_blue[2].y < 0.6, len(table.frame.robots_yellow)) == (True, 3)


def test_bad_packets_move_nothing(stack):
    table = Table(stack)
    table.run_to(common.GAME_ON)
    before = table.frame
    for port in (table.port, table.placement_port):
        table.vision.sendto(b"\xff\xff", (HERE, port))
    table.drive(math.nan, 5, id=1)
    table.drive(5, 5, id=3)
    table.drive(5, 5, id=1, yellowteam=True)
    table.send(replace={"ball": {"x": 9}, "robots": [{"position": {"y": math.inf}}]})
    table.place((1, math.nan, 0, 0))
    table.run(10)
    assert table.frame == before
    assert table.counts == {"malformed": 7, "own": 1}
    table.drive(1e300, -1e300, id=1)
    table.send(replace={"ball": {"vx": 1e300}})
    table.run(2)
    assert abs(table.frame.ball.x) < 0.15
    assert abs(table.frame.robots_blue[1].vorientation) < 30


def test_the_calls_of_a_whole_match_and_the_teams_keep_their_ends(stack):
    table = Table(stack, half_s=1)
    table.run(400)
    restart = [common.KICKOFF, common.STOP, common.GAME_ON]
    assert table.fouls == [*restart, *restart, common.HALT]
    assert [call.gameHalf for call in table.calls] == [1, 1, 1, 2, 2, 2, 2]
    assert [call.teamcolor for call in table.calls[:4]] == [1, 2, 2, 0]
    assert [call.timestamp for call in table.calls] == [0] * 7
    assert all(state.frame.robots_blue[0].x < -0.6 for state in table.states)


def test_a_free_ball_names_its_quadrant_and_the_program_places_its_robots(stack):
    table = Table(stack)
    table.run_to(common.GAME_ON)
    table.send(replace={"ball": {"x": -0.1, "y": 0.5}})
    call = table.run_to(common.FREE_BALL)
    assert (call.foulQuadrant, call.teamcolor) == (common.QUADRANT_2, common.NONE)
    assert call.timestamp == pytest.approx(5, abs=0.1)
    table.place((1, -0.575, 0.4, 45), (2, -0.3, -0.5, 0), (7, 0, 0, 0))
    table.place((1, 0.5, 0.5, 0), colour=common.YELLOW)
    table.run_to(common.GAME_ON)
    taker = table.frame.robots_blue[1]
    assert (taker.x, taker.y, taker.orientation) == pytest.approx((-0.575, 0.4, math.pi / 4))
    assert (table.frame.ball.x, table.frame.ball.y) == (-0.375, 0.4)


@pytest.mark.parametrize("place", [(0.7, 0), (-0.3, 0.7)])
def test_places_without_room_are_refused(stack, place):
    table = Table(stack)
    table.place((1, *place, 0), (2, -0.5, 0.5, 0))
    table.run_to(common.GAME_ON)
    assert table.frame.robots_blue[2].y == pytest.approx(0, abs=0.02)
    assert "1 placements were refused" in table.source.remarks()[0]


@pytest.mark.parametrize("side", [1, -1])
def test_the_operator_halts_and_a_goal_kick_is_on_the_keepers_side(stack, side):
    table = Table(stack, operator=True)
    table.run_to(common.GAME_ON)
    table.drive(10, 10, id=1)
    table.orders.append(Halt())
    table.run_to(common.HALT)
    table.run(30)
    assert table.frame.robots_blue[1].vx == pytest.approx(0, abs=0.001)
    table.orders += [Start(), Foul(call="goal kick", team="blue")]
    assert table.run_to(common.GOAL_KICK).teamcolor == common.BLUE
    table.place((2, -0.68, side * 0.3, 0))
    table.run_to(common.GAME_ON)
    assert (table.frame.ball.x, table.frame.ball.y) == pytest.approx((-0.6, side * 0.35))


@pytest.fixture
def served(stack):
    def start(*options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        server = stack.enter_context(subprocess.Popen([COMMAND, "serve", *options], **pipes))
        stack.callback(server.kill)
        return server

    return start


def test_a_program_that_is_silent_until_game_on_plays_a_match(stack, served):
    program, began_s = Program(stack), int(time.time())
    server = served(*program.options, "--minutes", "0.02", "--json")
    until(lambda: program.listen() or program.states)
    Path("logs").mkdir()
    for second in range(began_s, int(time.time()) + 1):  # other matches start meanwhile
        Path(f"logs/match-{datetime.fromtimestamp(second):%Y%m%d-%H%M%S}.mcap").touch()

    def play():
        time.sleep(0.01)
        program.listen()
        if program.fouls[-1:] == [common.GAME_ON]:
            program.drive(15, 15, id=1)

    until(lambda: server.poll() is not None, meanwhile=play)
    program.listen()
    assert server.returncode == 0, server.stderr.read()
    assert json.load(server.stdout)["goals_against"] == 0
    assert program.fouls[-7:] == [common.KICKOFF, common.STOP, common.GAME_ON] * 2 + [common.HALT]
    assert any(state.frame.robots_blue[1].vx > 0.1 for state in program.states)
    assert any(state.frame.robots_yellow[2].vx < -0.1 for state in program.states)


def test_ctrl_c_ends_the_match_with_its_score(stack, served):
    program = Program(stack)
    server = served(*program.options)

    def play():
        time.sleep(0.01)
        program.listen()
        program.drive(15, 15, id=1)

    until(lambda: common.STOP in program.fouls, meanwhile=play)
    server.send_signal(signal.SIGINT)
    said, complaints = server.communicate(timeout=300)
    assert server.returncode == 0, complaints
    assert said.startswith("the shipped team 0, the opponents 0")


def test_bare_it_takes_both_teams_commands(stack, served):
    program = Program(stack)
    served(*program.options[:2], "--bare", "--league", "mirosot")

    def play():
        time.sleep(0.01)
        program.listen()
        for yellow in (False, True):
            program.drive(-5, 5, id=4, yellowteam=yellow)

    def spinning():
        teams = (program.frame.robots_blue, program.frame.robots_yellow)
        return all(team[4].vorientation > 2 for team in teams)

    until(lambda: program.states and spinning(), meanwhile=play)


def test_mistakes_are_explained(stack, monkeypatch):
    program = Program(stack)
    vision, robots, referee = program.options
    monkeypatch.setattr(FiraServer, "publish", lambda _: program.drive(1, 1, yellowteam=True))
    for options, message in (
        ((vision, robots), "drives yellow, as we do. Give --colour blue"),
        ((vision, f"--robots=travesim://{HERE}:1"), "--robots takes an address such as firasim"),
        ((vision, f"--robots={program.urls[0]}"), "Cannot listen at"),
        ((vision, robots, referee, "--bare"), "--referee is not for --bare"),
    ):
        with pytest.raises(UserError, match=message):
            run("serve", *options)
