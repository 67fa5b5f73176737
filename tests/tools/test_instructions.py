from instructions import count_instructions


def test_counts_are_exact(firmware):
    """Each turn of a loop adds the same few instructions, and the same call counts the same."""
    script = """
from fieldmouse.fixed import randomize
from array import array
def run(mark, randomize, numbers):
    for count in (1, 1, 1, 101, 201):
        mark()
        randomize(numbers, count, 1)
        mark()
run(mark, randomize, array("i", range(201)))
"""
    _, one, again, more, most = count_instructions(firmware, script)
    assert one == again
    assert most - more == more - one
    assert (more - one) / 100 in range(30, 100)


def test_marks_cost_the_same_wherever_the_heap_has_room(firmware):
    script = """
import gc
def run(mark):
    litter = [bytearray(size % 70) for size in range(300)]
    for turn in range(40):
        litter[7 * turn] = None
        if turn % 10 == 0:
            gc.collect()
        mark()
        mark()
run(mark)
"""
    assert count_instructions(firmware, script) == [0] * 40
