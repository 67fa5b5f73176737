import math
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from fieldmouse_host.common.errors import UserError
from fieldmouse_host.training.mapfile import read_map
from support.command import run

YAML = """image: floor.pgm
resolution: 0.1
origin: [-2.0, -1.0, 0.0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""


def office():
    """Six metres by four, inside unknown cells. A wall at x = 1.5 has a door at the top."""
    pixels = np.full((50, 70), 205, np.uint8)
    pixels[5:45, 5:65] = 254
    pixels[15:45, 35] = 0
    return pixels


def saved(pixels, text=YAML, name="floor.pgm"):
    Path("maps").mkdir(exist_ok=True)
    Image.fromarray(pixels).save(f"maps/{name}")
    (path := Path("maps/office.yaml")).write_text(text.replace("floor.pgm", name))
    return path


def test_places_are_in_the_maps_frame_and_a_toml_map_adds_trips_and_obstacles():
    room = read_map(saved(office()))
    assert (*room.corner, *room.size) == pytest.approx((-1.5, -0.5, 6, 4))
    assert [room.free_space(x, y) for x, y in ((1.55, 0), (1.55, 3), (-1.8, 0))] == pytest.approx(
        [0, 0.5, 0]
    )
    trip = "[[robot]]\nstart = [0, 0]\ngoal = [3.1, 0]\n"
    (path := Path("trip.toml")).write_text(f'ros_map = "maps/office.yaml"\n{trip}')
    assert read_map(path).shortest_paths == pytest.approx([6.25], abs=0.02)
    path.write_text(f"{path.read_text()}[[round]]\ncentre = [1.55, 3]\ndiameter = 0.6")
    with pytest.raises(UserError, match="no way through"):
        read_map(path)


def test_the_origins_yaw_turns_the_map_about_its_corner():
    room = read_map(saved(office(), YAML.replace("0.0]", f"{math.pi / 4}]")))
    places = complex(-2, -1) + np.array([3.55 + 1j, 3.55 + 4j, 3 + 0.3j]) * 1j**0.5
    assert [room.free_space(z.real, z.imag) for z in places] == pytest.approx([0, 0.5, 0])
    assert np.isfinite(room.with_random_trips(3, np.random.default_rng(0)).shortest_paths).all()


@pytest.mark.parametrize(
    ("change", "free", "solid"),
    [
        ("", [206, 255], [205, 100, 0]),
        ("free_thresh: 0.25", [205, 192], [191]),
        ("negate: 1", [0, 49], [50, 254]),
        ("negate: true", [0], [254]),
        ("mode: scale", [205, 90], [89, 0]),
        ("mode: scale", [(90, 90, 90, 255)], [(255, 255, 255, 254)]),
        ("mode: Raw", [0, 99], [100, 101, 255]),
        ("", [(255, 255, 108)], [(255, 255, 105), (0, 255, 255)]),
        (
            "",
            [(190, 190, 190, 255), (255, 255, 255, 60)],
            [(188, 188, 188, 255), (255, 255, 255, 0)],
        ),
    ],
)
def test_cells_are_read_as_ros_reads_them(change, free, solid):
    row = np.array([[free[0], *solid, *free]], np.uint8)
    kept = [line for line in YAML.splitlines() if not change or line.split(":")[0] not in change]
    room = read_map(saved(row, "\n".join([*kept, change, "saved_by: someone"]), "floor.png"))
    found = [room.free_space(-1.95 + 0.1 * k, -0.95) > 0 for k in range(row.shape[1])]
    assert found == [True] + [False] * len(solid) + [True] * len(free)


def test_other_kinds_of_picture_give_the_same_map():
    plain = read_map(saved(office())).obstacles.tolist()
    for pixels, name in ((office().astype(np.uint16) * 257, "deep.png"), (office(), "floor.bmp")):
        assert read_map(saved(pixels, name=name)).obstacles.tolist() == plain
    path = saved(office(), YAML.replace("floor.pgm", str(Path("text.pgm").resolve())))
    Path("text.pgm").write_text(f"P2\n# CREATOR\n70 50\n255\n{' '.join(map(str, office().flat))}\n")
    assert read_map(path).obstacles.tolist() == plain


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("floor.pgm", "gone.pgm", r"its image maps.gone\.pgm cannot be read: No such file"),
        ("floor.pgm", "office.yaml", "cannot be read"),
        ("negate: 0\n", "", "negate: field required"),
        ("0.1\n", "0,1\n", "resolution: input should be a valid number"),
        (", 0.0]", "]", "origin 3: field required"),
        ("0.0]", "nan]", "origin 3: input should be a finite number"),
        ("0.0]", "0.0", "is not valid YAML"),
        ("negate: 0", "negate: 0\nmode: ternary", "did you mean trinary"),
        ("0.196", "0", "it has no free cells"),
        (YAML, "a map", "is not a ROS map"),
    ],
)
def test_a_mistake_is_named(old, new, message):
    with pytest.raises(UserError, match=message):
        read_map(saved(office(), YAML.replace(old, new)))


def test_the_limits_are_kept():
    specks = np.random.default_rng(0).choice(np.array([0, 254], np.uint8), (400, 400))
    with pytest.raises(UserError, match="over 20,000 rectangles"):
        read_map(saved(specks))
    with pytest.raises(UserError, match="span 101 by 1 m, and the limit is 100 m"):
        read_map(saved(np.full((10, 1010), 254, np.uint8)))
    path = saved(office())
    for side, message in (
        (5000, "over 4,096 pixels"),
        (99_999, "cannot be read"),
        (9, "truncated|not large enough"),
    ):
        Path("maps/floor.pgm").write_text(f"P5 {side} {side} 255 ")
        with pytest.raises(UserError, match=message):
            read_map(path)


def test_the_commands_take_it():
    path = saved(office())
    assert (
        run("evaluate", "bug2", "--map", path, "--count", 1, "--episodes", 10, "--json")["arrived"]
        >= 0.8
    )
    with pytest.raises(UserError, match=r"only \d+ of 20 robots. Give a lower --count"):
        run("evaluate", "bug2", "--map", path, "--count", 20)
    goto = "goto", "--map", path, "--robots", "sim://", "--json"
    (robot,) = run(*goto, "--from", "-0.8,0.2,90", -0.5, 1.5)["robots"]
    assert (robot["true_x"], robot["true_y"]) == pytest.approx((-0.5, 1.5), abs=0.15)
    with pytest.raises(UserError, match=r"goes from -1\.5 -0\.5 to 4\.5 3\.5"):
        run(*goto, "--from", "0,0,0", 1.5, 1)
