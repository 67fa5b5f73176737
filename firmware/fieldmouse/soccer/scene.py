"""The scene: everything that a player knows and wants at this moment.

Places are measured from the centre spot, and our team always attacks +x. Angles count 4096 to a
turn. The overflow bounds in this package rest on the bounds that are declared here.
"""

from ..layout import Struct, array, part, word
from ..native import kernel
from ..plane import HALF_TURN, bearing, length, wrap_axis

TEAM_POSES = 5
BALL_SEEN = 1 << 2 * TEAM_POSES
BALL_RADIUS_MM = 21
TOUCH_MM = 59  # between centres, with the ball on a robot's face
KEEPER = 0  # its number in the team
SELF = -1  # in place of a pose's index: this robot, where it is now
MAX_TOP_MM_S = 4000

# Phases.
HALTED = 0
RESTART = 1
PLAYING = 2
FULL_TIME = 3
PLACING = 4  # before a restart: our five places stand where their five poses would

# Actions, in the order of skills.py's names for them.
SHOOT = 0
DRIBBLE = 1
PASS = 2
CLEAR = 3
MARK = 4


class Pitch(Struct):
    """The host sends this when it arms the robot."""

    half_length_mm = word(0, 2047)
    half_width_mm = word(0, 2047)
    goal_half_width_mm = word(0, 2047)
    area_depth_mm = word(0, 2047, "Of the goal area")
    area_half_width_mm = word(0, 2047)
    box_depth_mm = word(0, 2047, "Of the penalty area")
    box_half_width_mm = word(0, 2047)


class Pose(Struct):
    x_mm = word(-2048, 2047)
    y_mm = word(-2048, 2047)
    heading = word(-HALF_TURN, HALF_TURN - 1)


class Ball(Struct):
    x_mm = word(-2048, 2047)
    y_mm = word(-2048, 2047)
    vx_mm_s = word(-4096, 4095)
    vy_mm_s = word(-4096, 4095)


class World(Struct):
    """What the camera and the referee say. The host sends this in every frame."""

    phase = word(HALTED, PLACING)
    goals_for = word(0, 15, "Modulo 16")
    goals_against = word(0, 15)
    possession = word(-1, 1, "1 if we touched the ball last, -1 if they did, 0 after a restart")
    delay_frames = word(0, 15, "From the camera's exposure to the wheels, in frames of 1/60 s")
    seen = word(0, 2 * BALL_SEEN - 1, "A bit for each pose that is known, then one for the ball")
    ball = part(Ball)
    poses = array(Pose, 2 * TEAM_POSES, doc="Our five, and then their five")


class Scene(Struct):
    number = word(0, TEAM_POSES - 1, "In the team")
    action = word(0, 7)

    # Where this robot and the ball are now, rather than when the camera saw them.
    x_mm = word(-4096, 4095)
    y_mm = word(-4096, 4095)
    heading = word(-HALF_TURN, HALF_TURN - 1)
    front_x_q14 = word(-1 << 14, 1 << 14, "The heading's cosine")
    front_y_q14 = word(-1 << 14, 1 << 14)
    forward_mm_s = word(-MAX_TOP_MM_S, MAX_TOP_MM_S)
    top_mm_s = word(0, MAX_TOP_MM_S, "What its weaker wheel can do")
    next_x_mm = word(-4096, 4095, "Where it will be by the time that a new command has told")
    next_y_mm = word(-4096, 4095)
    ball_x_mm = word(-4096, 4095)
    ball_y_mm = word(-4096, 4095)
    mate = word(SELF, TEAM_POSES - 1, "The index of the best-placed field team-mate", SELF)
    rival = word(SELF, 2 * TEAM_POSES - 1, "Likewise of the best-placed opponent", SELF)
    rank = word(0, TEAM_POSES - 2, "How many field team-mates have a shorter way to the ball")
    in_reach = word(0, 1, "1 if it is first in that order, or a close second")
    receiver = word(SELF, TEAM_POSES - 1, "Of a pass. KEEPER until one has been looked for")
    at_restart = word(0, 1, "1 if it is to take a restart, until the ball is touched")
    barred_x = word(-1, 1, "The direction into the nearest edge of an area to keep out of")
    barred_y = word(-1, 1, "At least one of the two is 0")
    barred_mm_s = word(-4096, 4096, "The most speed that is safe in that direction")
    deepest_mm = word(0, 4095, "The nearest to our goal line that it may wait")

    # What a skill asks of the drive, and what the drive asks of the wheels.
    course = word(-1 << 16, 1 << 16)
    speed_mm_s = word(0, 1 << 17, "The drive holds this to what the robot can do")
    spin = word(-1, 1, "1 or -1 to spin on the spot instead, anticlockwise or clockwise")
    spin_to_free = word(-1, 1, "The way to spin if jammed against the ball")
    learned = word(0, 1, "1 to go by the learned skills' two speeds instead")
    forward_aim_mm_s = word(-1 << 16, 1 << 16)
    turn_aim_mm_s = word(-1 << 17, 1 << 17, "Half of the right wheel's speed less the left's")
    left_mm_s = word(-MAX_TOP_MM_S, MAX_TOP_MM_S)
    right_mm_s = word(-MAX_TOP_MM_S, MAX_TOP_MM_S)

    paid_q12 = word(-1 << 29, 1 << 29, "So far, by a reward that the simulator works out")

    pitch = part(Pitch)
    world = part(World)


@kernel
def has_learned_skill(scene: Scene) -> bool:
    """Whether the action is one that the network of policy.py carries out."""
    return scene.action == SHOOT or scene.action == CLEAR


@kernel
def is_seen(scene: Scene, index: int) -> bool:
    return bool((scene.world.seen >> index) & 1)


@kernel
def sees_other(scene: Scene, index: int) -> bool:
    """Whether this pose is known, and is not the robot's own."""
    return index != scene.number and is_seen(scene, index)


@kernel
def seen_pose(scene: Scene) -> Pose:
    """Where the camera saw this robot."""
    return scene.world.poses[scene.number]


@kernel
def x_of(scene: Scene, index: int) -> int:
    return scene.x_mm if index == SELF else scene.world.poses[index].x_mm


@kernel
def y_of(scene: Scene, index: int) -> int:
    return scene.y_mm if index == SELF else scene.world.poses[index].y_mm


@kernel
def ball_distance_mm(scene: Scene, index: int) -> int:
    return length(scene.ball_x_mm - x_of(scene, index), scene.ball_y_mm - y_of(scene, index))


@kernel
def ball_speed_mm_s(scene: Scene) -> int:
    return length(scene.world.ball.vx_mm_s, scene.world.ball.vy_mm_s)


@kernel
def off_axis(scene: Scene, index: int, x_mm: int, y_mm: int) -> int:
    """How far a robot must turn to point one of its ends at a place."""
    heading = scene.heading if index == SELF else scene.world.poses[index].heading
    return abs(wrap_axis(bearing(x_mm - x_of(scene, index), y_mm - y_of(scene, index)) - heading))


@kernel
def cost_to_ball_mm(scene: Scene, index: int) -> int:
    """How hard it is for a robot to reach the ball. A quarter turn counts as 128 mm."""
    turn = off_axis(scene, index, scene.ball_x_mm, scene.ball_y_mm)
    return ball_distance_mm(scene, index) + (turn >> 3)


@kernel
def _best_placed(scene: Scene, first: int, stop: int) -> int:
    best, least_mm = SELF, 1 << 16
    for index in range(first, stop):
        if sees_other(scene, index):
            cost_mm = cost_to_ball_mm(scene, index)
            if cost_mm < least_mm:
                best, least_mm = index, cost_mm
    return best


@kernel
def find_best_placed(scene: Scene) -> None:
    """Find the scene's mate and rival. Where there is none, that is SELF."""
    scene.mate = _best_placed(scene, KEEPER + 1, TEAM_POSES)
    scene.rival = _best_placed(scene, TEAM_POSES, 2 * TEAM_POSES)
    scene.receiver = KEEPER
