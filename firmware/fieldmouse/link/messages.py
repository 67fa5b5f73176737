"""The kinds of message on the link, and what a host may ask. docs/formats.md explains them."""

from ..layout import Struct, array, word
from .codec import MAX_FIELD, Nonce

# Even kinds come from the host, and odd kinds from a robot.
HELLO = 0
CHALLENGE = 1
JOIN = 2
REPORT = 3
WORLD = 4
OFFER = 5
RULE = 6
ANSWER = 7
ASK = 8
BLOCK = 9
STORE = 10
CHIP = 11
ARM = 12
STOP = 14

NUMBERS = 20  # a robot's is less than this

# In a host's frame, `who` is the robot that may answer, or one of these.
NOBODY = 126
EVERYONE = 127

# In a HELLO, one of these may be added to a robot's number, to hear boards that share it apart.
BY_CHIP = 32  # it answers only if the bit of its chip's id that the counter picks is set
IF_NOT_JOINED = 64

# What an ASK asks.
PING = 0
DESCRIBE = 1
OPEN = 2
READ = 3
BEGIN = 4
COMMIT = 5
SET = 6
BENCHMARK = 7
SPIN = 8
POWER = 9  # like SPIN, but with no speed control

BLOCK_BYTES = 64

# What a robot says of itself.
FACTS = (
    "version",
    "free_heap_bytes",
    "model_bytes",
    "battery_mv",
    "flat",
    "loop_us",
    "overruns",
    "rejected",
    "steps",
    "fault",
    "radio_heap_bytes",
    "sonar_sectors",  # a bit for each that has a sonar
    "league",  # that its model was trained for, if any
)


class Challenge(Nonce):
    task = word(0, 7, "The learner's KIND")


class Chip(Challenge):
    chip_id = word(0, MAX_FIELD, "From `machine.unique_id()`, or 0 if it has none")


class Request(Struct):
    """An ASK. An ANSWER has the same fields, with 1 in place of the verb if it failed."""

    verb = word(0, 15)
    first = word(-1 << 22, (1 << 22) - 1)
    second = word(-1 << 22, (1 << 22) - 1)


class Block(Struct):
    """A BLOCK or a STORE."""

    pairs = array(int, BLOCK_BYTES // 2, 0, 0xFFFF, "Of bytes, lowest first")
    offset = word(0, (1 << 20) - 1, "In the file")


class Report(Struct):
    armed = word(0, 1)
    action = word(0, 63)
    left_mm_s = word(-4096, 4095)
    right_mm_s = word(-4096, 4095)
    gauge = word(0, 15, "They come in turn: 0 is the battery in units of 4 mV, and then the task's")
    reading = word(-1 << 14, (1 << 14) - 1)
