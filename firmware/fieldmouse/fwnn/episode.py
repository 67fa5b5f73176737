"""One learner's view of its episode: a buffer that starts with the words below.

Then come two sets of grades (wavelets.py), for the last state and the one being appraised, and a
ring of firings (rulebase.py): one for each step with a trace, and one spare for the new state.
"""

from ..native import const, object

# From wavelets.py.
_GRADE_WORDS = const(7)

# From rulebase.py.
_CUBES = const(9)

# From qlambda.py.
_TRACE_STEPS = const(3)
_BY_RULE = const(4)
_FROZEN = const(5)

VALUES_Q20 = const(0)  # of the state last appraised: one for each of up to 16 actions

# These follow from the shape, and never change.
INPUTS = const(16)
TERMS = const(17)
CUBE_INPUTS = const(18)
ACROSS_BYTES = const(19)  # from a cube's first pair to its second, and its third to its fourth
OVER_BYTES = const(20)  # from its second to its third
ACTION_BYTES = const(21)  # of the table
FIRING_WORDS = const(22)

# Each of these is the word where something starts.
FIRST_FIRING = const(23)
LAST_FIRING = const(24)
NEWEST = const(25)  # the last step's firing
SPARE = const(26)
GRADES = const(27)  # of the state last appraised
LAST_GRADES = const(28)  # of the last step's state

TRACED = const(29)  # how many earlier steps have a trace
BEST_Q20 = const(30)
VARIED = const(31)  # 0 if the actions all have one value
TUNING = const(32)
OWING = const(33)  # what is still to be learned from the next two, or 0
REWARD = const(34)
CHOSEN = const(35)
BOTH_GRADES = const(36)  # the sum of the words where the two sets start
_WORDS = const(37)


def layout(head: object) -> tuple[list[int], int, int]:
    """The words from INPUTS to BOTH_GRADES at first, the buffer's length, and the scratch's."""
    inputs, terms = int(head[0]), int(head[1])
    cube_inputs = 0 if head[_BY_RULE] or head[_FROZEN] else min(inputs, 3)
    across = 4 * terms if cube_inputs > 1 and terms > 1 else 0
    over = across * (terms if cube_inputs > 2 else 0) - across
    cube_words = 2 << (inputs - cube_inputs)
    size = _CUBES + cube_words + 1
    first = _WORDS + 2 * inputs * _GRADE_WORDS
    last = first + int(head[_TRACE_STEPS]) * size
    shape = [inputs, terms, cube_inputs, across, over, 4 * terms**inputs, size, first, last]
    places = [last, first, _WORDS, _WORDS] + [0] * 7 + [2 * _WORDS + inputs * _GRADE_WORDS]
    return shape + places, last + size, 16 + cube_words
