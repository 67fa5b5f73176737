"""The calibration page, in a real browser."""

import json
import queue
import threading
import webbrowser
from concurrent.futures import Future
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from fieldmouse_host.cli import app
from fieldmouse_host.common.sighting import SeenRobot
from fieldmouse_host.vision.calibration import read_calibration
from fieldmouse_host.vision.detector import Detector
from fieldmouse_host.vision.field import CORNERS
from fieldmouse_host.vision.renderer import Renderer
from support.browser import check_layout, chromium, visiting
from support.webcam import Webcam

STORED = Path(__file__).with_name("version-1.toml")
NEW = ("--league", "vsss", "--camera-height", "2.3")
FILE = Path("calibration.toml")
ALL_FOUND = "Found the ball, 3 blue (0 1 2), 3 yellow."
LAPTOP, PHONE = {"width": 1366, "height": 650}, {"width": 390, "height": 780}
PATIENCE_S = 120
expect.set_options(timeout=1000 * PATIENCE_S)


@cache
def table():
    return Renderer("vsss", seed=520)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


class User:
    def __init__(self, page, ended):
        self.page, self._ended = page, ended
        self.wait()

    def wait(self):
        expect(self.page.locator("body")).to_have_attribute("aria-busy", "false")

    def press(self, *names):
        for name in names:
            self.page.get_by_role("button", name=name).first.click()
        self.wait()

    def on_screen(self, pixel):
        """While the picture is not zoomed."""
        box = self.page.locator("#picture").bounding_box()
        scale = 0.94 * min(box["width"] / 640, box["height"] / 480)
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        return (middle + scale * (np.array(pixel) - (319.5, 239.5))).tolist()

    def click(self, *pixels):
        for pixel in pixels:
            self.page.mouse.click(*self.on_screen(pixel))
        self.wait()

    def drag(self, name, pixel):
        self.mark(name).hover()
        self.page.mouse.down()
        self.page.mouse.move(*self.on_screen(pixel), steps=2)
        self.page.mouse.up()
        self.wait()

    def mark(self, name):
        return self.page.get_by_role("button", name=name.replace("_", " "), exact=True)

    def sees(self, pixel):
        """The red, green and blue that are drawn there."""
        script = """([x, y]) => {
            const canvas = document.getElementById("picture"), box = canvas.getBoundingClientRect();
            return [...canvas.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data];
        }"""
        return self.page.evaluate(script, self.on_screen(pixel))[:3]

    def reads(self, part, words):
        expect(self.page.locator(f"#{part}")).to_contain_text(words)

    def save(self):
        self.page.locator("#save").click()
        self.reads("prompt", "Saved calibration.toml")
        self._ended.result(PATIENCE_S)
        return read_calibration(FILE)


@pytest.fixture
def calibrate(browser, tmp_path, monkeypatch):
    """Runs the command, and gives its user."""
    monkeypatch.chdir(tmp_path)
    cv2.imwrite("table.png", table().still)
    opened, ended = queue.Queue(), Future()
    monkeypatch.setattr(webbrowser, "open", opened.put)

    def run(arguments):
        try:
            ended.set_result(app(["calibrate", *arguments], standalone_mode=False))
        except Exception as fault:
            ended.set_exception(fault)
            raise

    with visiting(browser) as visit:

        def start(*arguments, source="table.png", screen=LAPTOP):
            arguments = ["--source", source, *arguments]
            threading.Thread(target=run, args=[arguments], daemon=True).start()
            page = visit(opened.get(timeout=PATIENCE_S))
            page.set_viewport_size(screen)
            return User(page, ended)

        yield start


def spots(*names):
    return [table().settings.samples[name][0] for name in names]


def assert_marked_truly(settings, names, within):
    for name in names:
        assert settings.landmarks[name] == pytest.approx(
            table().settings.landmarks[name], abs=within
        )


def test_a_first_calibration_takes_a_click_on_each_colour(calibrate, capsys):
    user = calibrate(*NEW, screen=PHONE)
    expect(user.page.locator("#save")).to_be_disabled()
    user.press("The lines are right", "Go on to the colours")
    user.click((200, 150))
    user.reads("message", "black, grey or white")
    user.reads("prompt", "Click the ball.")
    user.click(*spots("orange", "blue"))
    user.reads("found", "3 blue, 0 yellow.")
    user.click(*spots("yellow", "red", "green", "pink", "cyan"))
    user.reads("found", ALL_FOUND)

    for screen in (PHONE, LAPTOP):
        user.page.set_viewport_size(screen)
        for part in ("#stage", "#save", "#prompt", "#mask"):
            expect(user.page.locator(part)).to_be_in_viewport(ratio=1)
    check_layout(user.page, "#save", "#prompt", "#stage")
    assert not FILE.exists()
    saved = user.save().settings
    assert_marked_truly(saved, table().settings.landmarks, 1.5)
    assert saved.colours.keys() == table().settings.samples.keys()
    assert ALL_FOUND in capsys.readouterr().out


def test_corners_are_dragged_and_snapped_and_a_wrong_mark_is_shown(calibrate):
    FILE.write_text(STORED.read_text() + "# mine\n")
    user, marks = calibrate(), table().settings.landmarks
    user.reads("found", ALL_FOUND)
    user.drag("halfway_top", np.add(marks["halfway_top"], (40, 30)))
    user.reads("message", "The landmark halfway_top is at")
    expect(user.page.locator(".mark.wrong")).to_have_attribute("title", "halfway top")
    expect(user.page.locator("#save")).to_be_disabled()
    user.press("Remove halfway top")
    user.reads("found", ALL_FOUND)

    user.press("Four corners")
    for name in CORNERS:
        user.drag(name, np.add(marks[name], (4, -3)))
    user.reads("notes", "distortion is not corrected")
    user.press("Turn a quarter")
    user.reads("notes", "stretched 1.3")
    user.press("Undo", "Snap")
    user.page.reload()
    user.wait()
    before = user.mark("top_left").bounding_box()["x"]
    user.page.mouse.move(*user.on_screen((320, 240)))
    user.page.mouse.wheel(0, -50)
    user.page.evaluate("new Promise(requestAnimationFrame)")
    assert user.mark("top_left").bounding_box()["x"] < before - 20
    user.mark("top_left").press("Shift+ArrowRight")
    saved = user.save().settings
    assert_marked_truly(saved, marks.keys() - {"top_left"}, 1.5)
    assert saved.landmarks["top_left"][0] == pytest.approx(marks["top_left"][0] + 5, abs=1.5)
    assert "# mine" in FILE.read_text()


def test_a_teams_own_patches_are_learned_from_two_clicks_on_each_robot(calibrate):
    FILE.write_text(STORED.read_text())
    Path("calibration-yellow.toml").write_text("# mine")
    user = calibrate()
    user.press("2 Patches")
    user.page.get_by_label("yellow patches").select_option("learn")
    user.click((200, 150), (220, 150))
    user.reads("message", "yellow 0")
    for row, number in enumerate((0, 1, 7)):
        if number == 7:
            user.page.get_by_label("The next yellow robot's id").fill("7")
            user.page.keyboard.press("Enter")
        user.reads("prompt", f"the middle of yellow robot {number}")
        places = np.array([(0.3, 0.2 * row - 0.4), (0.38, 0.2 * row - 0.4)])
        user.click(*table().camera.pixels(places, 0.075))
    user.reads("found", "3 yellow (0 1 7)")
    calibration = user.save()
    assert Path("calibration-yellow.toml").read_text() == "# mine"
    frame = table().render(None, [SeenRobot("yellow", 2, -0.4, 0.3, 2.5)])
    (robot,) = Detector(calibration).detect(frame, 0, 0).robots
    assert (robot.id, robot.heading) == (7, pytest.approx(2.5, abs=0.1))


def test_a_camera_is_shown_live_masked_and_locked_and_may_fail(calibrate, monkeypatch):
    FILE.write_text(STORED.read_text())
    monkeypatch.setattr(cv2, "VideoCapture", webcam := Webcam(table().still))
    user = calibrate(source="camera://0")
    user.reads("found", ALL_FOUND)
    webcam.scene = table().render(None, [SeenRobot("blue", 4, 0.1, 0.2, 0.0)])
    user.reads("found", "Found no ball, 1 blue (4), 0 yellow.")
    webcam.scene = table().still
    user.reads("found", ALL_FOUND)

    user.press("3 Colours", "blue", "Show its mask")
    blue, yellow = map(user.sees, spots("blue", "yellow"))
    assert min(blue) > 220
    assert max(yellow) < 90
    user.press("Lock the camera", "Darker")
    user.reads("locked", "Exposure is locked at 5.5 ms, and white balance is locked at 4300 K.")
    assert (webcam.manual_exposure, webcam.exposure_ms) == (True, 5.5)
    webcam.plugged_in = False
    user.reads("message", "stopped sending frames")
    assert user.save().settings.lock.model_dump() == {"exposure_ms": 5.5, "white_balance_k": 4300}


def test_a_field_that_has_moved_is_found_again_and_a_failed_save_loses_nothing(calibrate):
    FILE.write_text(STORED.read_text())
    cv2.imwrite("moved.png", np.roll(table().still, 12, axis=1))
    user = calibrate(source="moved.png")
    user.reads("message", "The field has moved")
    user.reads("found", ALL_FOUND)
    post = "(body) => fetch('order', {method: 'POST', body}).then((answer) => answer.status)"
    for command in ({"order": "choose", "colour": "<b>"}, {"order": "click", "pixel": [1e9, 0]}):
        assert user.page.evaluate(post, json.dumps(command)) == 400
    FILE.unlink()
    FILE.mkdir()
    user.press("Save")
    expect(user.page.locator("#message")).not_to_be_empty()
    FILE.rmdir()
    x, y = table().settings.landmarks["top_left"]
    assert user.save().settings.landmarks["top_left"] == pytest.approx((x + 12, y), abs=1.5)
