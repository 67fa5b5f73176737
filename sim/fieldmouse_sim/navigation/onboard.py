"""What a robot's firmware does on the floor, as the simulated world calls it for every driver."""

import math

import numpy as np

from fieldmouse.desktop.jit import compiled
from fieldmouse.layout import Struct, part
from fieldmouse.native import words
from fieldmouse.navigation.floor import guidance
from fieldmouse.navigation.floor.echoes import Echoes, listen, recall
from fieldmouse.navigation.floor.messages import Goal, Pose
from fieldmouse.navigation.motion import FAST_MM_S, STEP_HZ, drive
from fieldmouse.navigation.view import SONARS, Ring, View
from fieldmouse.plane import QUARTER_TURN, TURN, wrap

from ..numerics.records import Record
from .body import Body


class Board(Struct):
    pose = part(Pose)
    ring = part(Ring)
    goal = part(Goal)
    echoes = part(Echoes)


def new_board(body: Body) -> np.ndarray:
    board = words(Board.WORDS)
    board[Board.ring + Ring.fitted] = body.fitted
    board[Board.goal + Goal.top_mm_s] = FAST_MM_S
    return board


@compiled
def _locate(robot: Record) -> Board:
    """In training, a robot knows its true pose."""
    board = Board(robot.board)
    board.pose.x_mm, board.pose.y_mm = round(1000 * robot.x), round(1000 * robot.y)
    board.pose.heading = wrap(round(robot.heading * (TURN / math.tau)))
    return board


@compiled
def hear(robot: Record, sector: int, range_mm: int) -> None:
    """Take in a reading, just as it ends."""
    board = _locate(robot)
    board.ring.ranges_mm[sector], board.ring.fresh = range_mm, 1 << sector
    listen(board.echoes, board.pose, board.ring, 0)


@compiled
def look(robot: Record) -> None:
    """Give its view the ranges, once a step."""
    board = _locate(robot)
    listen(board.echoes, board.pose, board.ring, 1000 // STEP_HZ)
    recall(board.echoes, board.pose, View(robot.seen))


@compiled
def steer(robot: Record, course: int, speed_mm_s: int) -> None:
    """Set a baseline's wheels for a course from its heading."""
    if not guidance.may_lead(Board(robot.board).ring.fitted, SONARS // 2):
        course = max(1 - QUARTER_TURN, min(wrap(course), QUARTER_TURN - 1))
    drive(View(robot.seen), course, speed_mm_s)


@compiled
def hold_back(robot: Record) -> None:
    """The reflex, after its driver has set its wheels."""
    board = Board(robot.board)
    guidance.hold_back(View(robot.seen), board.echoes, board.pose, board.goal)
