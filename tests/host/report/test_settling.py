import pytest

from fieldmouse_host.report.settling import settling
from fieldmouse_host.report.words import signed


@pytest.mark.parametrize(
    ("means", "spread", "words"),
    [
        ([0, 3, 5, 5.1, 4.9, 5.0], 1, "Training had settled, as far as these tests can tell"),
        (
            [0, 3, 5, 5, 5, 5],
            0,
            "Training had settled: over its second half, it stayed at +5.0",
        ),
        ([0, 1, 2, 3, 4, 5], 1, "from +3.0 to +5.0, and was still rising"),
        ([0, 9, 8, 7, 6, 5], 0, "from +5.0 to +7.0, and was still falling"),
        ([0, 3, 5, 5, 1, 5], 1, "swung from +1.0 to +5.0"),
        ([0, 3, 5, 5, 1, 5], 20, "no more than luck explains"),
        ([0, 5, 5], 1, "too short"),
    ],
)
def test_a_curve_is_judged_by_its_second_half_and_its_noise(means, spread, words):
    stages = {10 * at: [mean - spread, mean + spread] * 10 for at, mean in enumerate(means)}
    assert words in settling(stages, "it", signed)
