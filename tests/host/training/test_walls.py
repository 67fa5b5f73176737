import math
from pathlib import Path

import pytest

from fieldmouse_host.common.errors import UserError
from fieldmouse_host.training.mapfile import read_map
from fieldmouse_sim.navigation.episode import Episode


def room(wall):
    trip = "[[robot]]\nstart = [1, 1]\ngoal = [5, 1]\n"
    (path := Path("room.toml")).write_text(f"size = [6, 6]\n[[wall]]\n{wall}\n{trip}")
    return read_map(path)


@pytest.mark.parametrize(("thickness", "half"), [("", 0.025), ("thickness = 0.6", 0.3)])
def test_a_wall_is_heard_and_hit_and_lengthens_the_shortest_way(thickness, half):
    layout = room(f"from = [3, 0]\nto = [3, 4]\n{thickness}")
    episode = Episode(layout, "straight", 0)
    assert episode.robots["readings_mm"][0, 0] == pytest.approx(1000 * (1.85 - half), abs=11)
    episode.run()
    assert episode.trips()[0].status == "collided"
    assert episode.robots["x"][0] == pytest.approx(2.85 - half, abs=0.04)
    # Along a tangent to the circle round each corner, round that, and across the wall's end.
    corner_m = math.hypot(2 - half, 3)
    arc = math.atan2(3, 2 - half) + math.asin(0.15 / corner_m)
    way_m = 2 * (math.sqrt(corner_m**2 - 0.15**2) + 0.15 * arc + half)
    assert layout.shortest_paths == pytest.approx([way_m], rel=0.002)


@pytest.mark.parametrize(
    ("wall", "complaint"),
    [
        ("from = [3, 0]\nto = [3, 6]", "no way through"),
        ("from = [0, 0]\nto = [2, 2]", "would be in wall 1"),
        ("from = [3, 3]\nto = [3, 3]", "wall 1: its ends must be"),
        ("form = [3, 0]\nto = [3, 1]", "unknown key form .*from"),
        ("to = [3, 1]", "wall 1 from: field required"),
    ],
)
def test_a_wrong_wall_is_explained(wall, complaint):
    with pytest.raises(UserError, match=complaint):
        room(wall)
