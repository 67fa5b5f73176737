"""The scene: everything a player knows and wants at this moment, in one buffer of words.

Places are millimetres from the centre spot, and our team always attacks +x. The link limits them
to +-2048 and speeds to +-4096 mm/s, and the overflow bounds in this package rest on that.

Viper folds only the constants of its own module, so each module that uses one of these restates
it. A test keeps the copies equal.
"""

from ..fixed import clamp
from ..native import const, micropython, object, ptr32
from ..plane import bearing, length, wrap_axis

# Worked out on the robot: where things are now, rather than when the camera saw them.
X = const(0)
Y = const(1)
HEADING = const(2)
BALL_X = const(3)
BALL_Y = const(4)
NUMBER = const(5)  # in the team; 0 keeps goal
ACTION = const(6)
MATE = const(7)  # the word where the best-placed team-mate's pose starts
RIVAL = const(8)  # likewise the best-placed opponent's

# What a skill asks of the drive, and what the drive asks of the wheels.
COURSE = const(9)
SPEED_MM_S = const(10)
SPIN = const(11)  # 1 or -1 to whirl on the spot instead, anticlockwise or clockwise
SPIN_TO_FREE = const(12)  # the way to whirl if jammed against the ball
LEFT_MM_S = const(13)
RIGHT_MM_S = const(14)

# The pitch, which the host sends when it arms the robot.
PITCH = const(15)
HALF_LENGTH = const(15)
HALF_WIDTH = const(16)
GOAL_HALF_WIDTH = const(17)
AREA_DEPTH = const(18)  # of the goal area
AREA_HALF_WIDTH = const(19)
BOX_DEPTH = const(20)  # of the penalty area
BOX_HALF_WIDTH = const(21)
PITCH_WORDS = const(7)

# The world state, which the host sends every frame.
WORLD = const(22)
PHASE = const(22)
GOALS_FOR = const(23)  # modulo 16
GOALS_AGAINST = const(24)
POSSESSION = const(25)  # 1 if we touched the ball last, -1 if they did, 0 after a restart
DELAY_FRAMES = const(26)  # from the camera's exposure to the wheels, in frames of 1/60 s
SEEN = const(27)  # a bit for each pose that is known, then one for the ball
SEEN_BALL_X = const(28)
SEEN_BALL_Y = const(29)
BALL_VX = const(30)
BALL_VY = const(31)
POSES = const(32)  # x, y and heading of our five, then of their five
WORLD_WORDS = const(40)
SCENE_WORDS = const(62)

TEAM_POSES = const(5)
BALL_SEEN = const(1 << 10)
BALL_RADIUS = const(21)

# Phases.
HALTED = const(0)
RESTART = const(1)
PLAYING = const(2)
FULL_TIME = const(3)
PLACING = const(4)  # before a restart: our five places stand where their five poses would


@micropython.viper
def foresee_ball(scene: ptr32) -> object:
    """Carry the ball across the delay."""
    delay_s_q10 = scene[DELAY_FRAMES] * 17  # under 2**8
    reach = scene[HALF_WIDTH] - BALL_RADIUS
    scene[BALL_X] = scene[SEEN_BALL_X] + ((scene[BALL_VX] * delay_s_q10 + 512) >> 10)
    y = scene[SEEN_BALL_Y] + ((scene[BALL_VY] * delay_s_q10 + 512) >> 10)
    scene[BALL_Y] = int(clamp(y, -reach, reach))


@micropython.viper
def off_axis(scene: ptr32, pose: int, x: int, y: int) -> int:
    """How far the robot whose pose starts at word `pose` must turn to point an end at (x, y)."""
    angle = int(wrap_axis(int(bearing(x - scene[pose], y - scene[pose + 1])) - scene[pose + 2]))
    return -angle if angle < 0 else angle


@micropython.viper
def effort(buffer: object, pose: int) -> int:
    """How hard it is for a robot to reach the ball, in mm: a quarter turn counts as 128."""
    scene = ptr32(buffer)
    distance = int(length(scene[BALL_X] - scene[pose], scene[BALL_Y] - scene[pose + 1]))
    return distance + (int(off_axis(buffer, pose, scene[BALL_X], scene[BALL_Y])) >> 3)


@micropython.viper
def size_up(buffer: object) -> object:
    """Find the best-placed field team-mate and opponent. With none, that is the robot itself."""
    scene = ptr32(buffer)
    scene[MATE] = scene[RIVAL] = X
    least = 1 << 16
    for i in range(1, 2 * TEAM_POSES):
        if i == TEAM_POSES:
            least = 1 << 16
        if i != scene[NUMBER] and (scene[SEEN] >> i) & 1:
            cost = int(effort(buffer, POSES + 3 * i))
            if cost < least:
                least = cost
                scene[MATE if i < TEAM_POSES else RIVAL] = POSES + 3 * i
