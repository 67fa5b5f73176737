"""What a robot's firmware does on the floor, as the simulated world calls it for every driver."""

import math

import numpy as np

from fieldmouse.desktop.jit import compiled
from fieldmouse.layout import Struct, part
from fieldmouse.native import words
from fieldmouse.navigation.floor import echoes, guidance
from fieldmouse.navigation.floor.alignment import Alignment, learn_alignment, turn_of_sonar
from fieldmouse.navigation.floor.balance import Balance, even_out, learn_balance
from fieldmouse.navigation.floor.echoes import Echoes
from fieldmouse.navigation.floor.messages import Goal, Pose
from fieldmouse.navigation.motion import FAST_MM_S, STEP_HZ, embody, pursue
from fieldmouse.navigation.view import View
from fieldmouse.plane import TURN, wrap

from ..numerics.records import Record
from .body import Body


class Board(Struct):
    pose = part(Pose)
    goal = part(Goal)
    echoes = part(Echoes)


class Calibration(Struct):
    """What a robot has learned of its own sonars and wheels."""

    alignment = part(Alignment)
    balance = part(Balance)


def firmware_options(body: Body) -> dict[str, int]:
    """What `flash` would tell a navigator of its body."""
    return {
        "radius_mm": round(body.diameter_mm / 2),
        "top_speed_mm_s": round(body.top_speed_mm_s),
        "lag_ms": round(body.motor_lag_ms),
        "fitted": body.fitted,
    }


def new_board(body: Body, view: np.ndarray) -> np.ndarray:
    """The view is told of the body too."""
    options, board = firmware_options(body), words(Board.WORDS)
    embody(view, **options)
    board[Board.pose + Pose.fitted] = options["fitted"]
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
    board, seen, turn = _locate(robot), View(robot.seen), 0
    if robot.calibration:
        alignment = Calibration(robot.calibration).alignment
        learn_alignment(alignment, board.pose, seen, sector, range_mm)
        turn = turn_of_sonar(alignment, sector)
    echoes.hear(board.echoes, board.pose, seen, sector, range_mm, turn)


@compiled
def look(robot: Record) -> None:
    """Give its view the ranges, once a step."""
    board = _locate(robot)
    echoes.age(board.echoes, 1000 // STEP_HZ)
    echoes.recall(board.echoes, board.pose, View(robot.seen))


@compiled
def steer(robot: Record, course: int, speed_mm_s: int) -> None:
    """Set a baseline's wheels for a course from its heading."""
    pursue(View(robot.seen), course, speed_mm_s)


@compiled
def hold_back(robot: Record) -> None:
    """The reflex, after its driver has set its wheels."""
    board, seen = Board(robot.board), View(robot.seen)
    guidance.hold_back(seen, board.echoes, board.pose, board.goal)
    if robot.calibration:
        balance = Calibration(robot.calibration).balance
        learn_balance(balance, board.pose, seen)
        even_out(balance, board.pose, seen)
