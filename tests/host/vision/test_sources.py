"""Images, videos and a stand-in for a camera, and the `vision` command."""

import json
import shlex
import struct
import subprocess
import sys
from pathlib import Path
from threading import Event, Semaphore

import cv2
import numpy as np
import pytest

from fieldmouse_host.common.errors import UserError
from fieldmouse_host.common.sighting import SeenRobot
from fieldmouse_host.vision import source
from fieldmouse_host.vision.calibration import read_calibration
from fieldmouse_host.vision.renderer import Renderer
from support.command import complaint, fieldmouse

STORED = Path(__file__).with_name("version-1.toml")
ROBOTS = [SeenRobot("blue", 4, -0.3, 0.2, 1.0), SeenRobot("yellow", 0, 0.4, -0.1, 0.0)]


@pytest.fixture
def renderer():
    return Renderer("vsss", seed=520)


def test_a_video_gives_a_line_of_json_for_each_frame(renderer, tmp_path):
    video = tmp_path / "match.avi"
    writer = cv2.VideoWriter(str(video), cv2.VideoWriter.fourcc(*"MJPG"), 50, (640, 480))
    for ball in [(0.0, 0.3), (0.1, 0.3), None, None]:
        writer.write(renderer.render(ball, ROBOTS))
    writer.release()
    done = fieldmouse("vision", "--source", video, "--calibration", STORED, "--json", "--frames", 3)
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert [line["time"] for line in lines] == pytest.approx([0, 0.02, 0.04])
    assert lines[1]["ball"] == pytest.approx({"x": 0.1, "y": 0.3}, abs=0.005)
    assert lines[2]["ball"] is None
    ours, theirs = lines[0]["robots"]
    assert ours.pop("heading") == pytest.approx(1.0, abs=0.05)
    assert ours == pytest.approx({"team": "blue", "id": 4, "x": -0.3, "y": 0.2}, abs=0.005)
    assert (theirs["team"], theirs["id"]) == ("yellow", None)


def test_an_image_gives_one_line_and_a_picture(renderer, tmp_path):
    image, picture = tmp_path / "mesa_ação.PNG", tmp_path / "found.png"
    image.write_bytes(cv2.imencode(".png", renderer.render(None, ROBOTS))[1])
    done = fieldmouse("vision", "--source", image, "--calibration", STORED, "--picture", picture)
    (line,) = done.stdout.splitlines()
    parts = [part.split()[:2] for part in line.split(" | ")]
    assert parts == [["0.000"], ["no", "ball"], ["blue", "4"], ["yellow", "?"]]
    assert cv2.imread(str(picture)).shape == (960, 1280, 3)


def test_a_league_log_needs_no_calibration_and_counts_what_is_malformed(tmp_path):
    ball = struct.pack("<BfBfBfBfBf", 0x0D, 1, 0x1D, 250, 0x25, -500, 0x35, 0, 0x3D, 0)
    frame = struct.pack("<BBBdBdBBBB", 0x08, 0, 0x11, 0, 0x19, 0, 0x20, 0, 0x2A, len(ball)) + ball
    packets = [bytes([0x0A, len(frame)]) + frame, b"\xff"]
    records = b"".join(struct.pack(">qii", 0, 4, len(packet)) + packet for packet in packets)
    (tmp_path / "game.log").write_bytes(b"SSL_LOG_FILE\0\0\0\1" + records)
    done = fieldmouse("vision", "--source", "game.log", "--json", cwd=tmp_path)
    assert json.loads(done.stdout)["ball"] == {"x": 0.25, "y": -0.5}
    assert "1 of 2 packets were malformed" in done.stderr


def test_a_missing_calibration_says_how_to_make_one(tmp_path):
    (tmp_path / "table.png").touch()
    assert "fieldmouse calibrate" in complaint("vision", "--source", "table.png", cwd=tmp_path)


def test_a_missing_extra_names_the_line_to_type():
    script = "import sys; sys.modules['cv2'] = None; from fieldmouse_host.cli import main; main()"
    command = [sys.executable, "-c", script, "calibrate"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.stderr.startswith("fieldmouse: ")
    line = shlex.split(done.stderr.splitlines()[-1])
    assert line[:4] == [sys.executable, "-m", "pip", "install"]
    assert "opencv-python-headless" in {word.split(">=")[0] for word in line[4:]}


def test_a_camera_that_has_moved_is_noticed(renderer, tmp_path):
    image = str(tmp_path / "moved.png")
    cv2.imwrite(image, np.roll(renderer.render(None, ROBOTS), 8, axis=1))
    with pytest.raises(UserError, match="camera has moved"):
        next(source.camera_sightings(image, read_calibration(STORED)))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("none.png", None, "There is no file"),
        ("camera://front", None, "not a vision source"),
        ("empty.png", b"", "not an image or a video"),
        ("text.jpg", b"words", "not an image or a video"),
        ("text.mp4", b"words", "not an image or a video"),
        ("tiny.ppm", b"P6 1 1 255 abc", "Sides must be"),
        # Only their headers, so the size must have been judged before any pixel was read.
        ("wide.ppm", b"P6 5000 100 255 ", "is 5000x100. Sides must be"),
        ("vast.ppm", b"P6 10000 10000 255 ", "is 10000x10000. Sides must be"),
        ("endless.ppm", b"P6 50000 50000 255 ", "is too large. Sides must be"),
        ("cut.ppm", b"P6 100 100 255 abc", "not an image or a video"),
    ],
)
def test_what_is_no_picture_is_refused(tmp_path, monkeypatch, name, content, message):
    monkeypatch.chdir(tmp_path)
    if content is not None:
        Path(name).write_bytes(content)
    with pytest.raises(UserError, match=message):
        source.still(name)


def test_a_video_that_is_too_large_is_refused(tmp_path):
    video = str(tmp_path / "wide.avi")
    writer = cv2.VideoWriter(video, cv2.VideoWriter.fourcc(*"MJPG"), 50, (4112, 64))
    writer.write(np.zeros((64, 4112, 3), np.uint8))
    writer.release()
    with pytest.raises(UserError, match="is 4112x64"):
        next(source.frames(video))


class Camera:
    """Stands in for cv2.VideoCapture. It takes a frame each time that the test lets it."""

    def __init__(self):
        self.allowed, self.waiting, self.released = Semaphore(0), Semaphore(0), Event()
        self.plugged_in, self.taken, self.asked = True, -source.SETTLING_FRAMES, {}

    def isOpened(self):
        return self.plugged_in

    def set(self, name, value):
        self.asked[name] = value

    def grab(self):
        if self.taken >= 1:
            self.waiting.release()
            self.allowed.acquire(timeout=100)
        self.taken += 1
        return self.plugged_in

    def retrieve(self):
        return True, np.full((480, 640, 3), self.taken, np.uint8)

    def release(self):
        self.released.set()


@pytest.fixture
def camera(monkeypatch):
    camera = Camera()
    monkeypatch.setattr(cv2, "VideoCapture", {2: camera}.get)
    monkeypatch.setattr(source, "SILENCE_S", 100)
    return camera


def test_a_camera_gives_its_newest_frame_until_it_is_unplugged(camera):
    frames = source.frames("camera://2?size=1280x720", (640, 480))
    first = next(frames)
    assert first.bgr[0, 0, 0] == 1
    assert camera.asked[cv2.CAP_PROP_FRAME_WIDTH] == 1280
    camera.allowed.release(3)
    assert all(camera.waiting.acquire(timeout=100) for _ in range(4))
    newest = next(frames)
    assert newest.bgr[0, 0, 0] == 4
    assert newest.arrived >= first.arrived
    camera.plugged_in = False
    camera.allowed.release()
    with pytest.raises(UserError, match="stopped sending"):
        next(frames)
    assert camera.released.is_set()


def test_a_camera_that_hangs_is_given_up_and_released(camera, monkeypatch):
    frames = source.frames("camera://2")
    next(frames)
    monkeypatch.setattr(source, "SILENCE_S", 0.01)
    with pytest.raises(UserError, match="stopped sending"):
        next(frames)
    camera.allowed.release()
    assert camera.released.wait(100)


def test_a_camera_that_does_not_open_says_so(camera):
    camera.plugged_in = False
    with pytest.raises(UserError, match="Camera 2 did not open"):
        source.still("camera://2")
