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
