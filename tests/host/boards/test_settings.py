import json
import stat

import pytest

from fieldmouse_host.boards.pins import BOARDS
from fieldmouse_host.common.errors import UserError
from fieldmouse_host.common.home import read_key
from support.board import EXAMPLES
from support.command import run

PICO = (EXAMPLES / "pico-hc12.toml").read_text()


def flashed(tmp_path, text, *options):
    (tmp_path / "robot.toml").write_text(text, newline="")
    run("flash", tmp_path / "robot.toml", "--to", tmp_path / "board", *options)
    return json.loads((tmp_path / "board/fieldmouse.json").read_text())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("track_mm", "trackmm", r"motors: unknown key trackmm \(did you mean track_mm\?\)"),
        ("in2 = 7", "in2 = 3", "motors right in2: pin 3 is also motors left in2. Try 5 or"),
        ("pwm = 8", "pwm = 25", "a pico has no pin 25 that is free to use. Try 27 or"),
        ("pwm = 8", "pwm = 20", "pin 20 shares its PWM with motors left pwm"),
        ("pin = 26", "pin = 22", "pin 22 of a pico cannot measure a voltage. Try 26"),
        ("rx = 1", "rx = 5", r"no UART on pins \[0, 5\]. Try \[0, 1\]"),
        ('"tb6612"', '"tb6621"', r"tb6621. is unknown \(did you mean tb6612\?\)"),
        ('"tb6612"', '"drv8833"', "left: a drv8833 has no pwm pin"),
        ('kind = "hc12"', 'kind = "espnow"', "espnow has no baud, rx, tx"),
        (", encoder = [12, 13]", "", "give both wheels an encoder"),
        ("pulses_per_turn = 210", "", "encoders need wheel_diameter_mm and pulses_per_turn"),
        ("divider = 3", "divider = 2", "past the pin's range. Use 2.6 or more"),
        ("flat_volts = 6.6", "flat_volts = 6,6", "is not valid TOML"),
        ("id = 1 ", 'id = 1\nrole = "keeper" ', "the keeper's id is 0"),
        ("id = 1 ", "", "a robot needs an id"),
        ('board = "pico"', 'board = "esp32c3"', "no pin 9|cannot count|no pin 1[0-9]"),
        ('board = "pico"', "", "Say which pins it has with --board"),
        ('board = "pico"', "version = 2\nlamp = 3", "from a newer Fieldmouse: it is version 2"),
        ('"Fieldmice"', "“Fieldmice”", "not valid TOML: .*line 13.*\n  team = “Fieldmice”"),
        pytest.param("id = 1 ", "id = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("id = 1 ", "id = " + "1" * 5000, "not valid TOML", id="long"),
        pytest.param("id = 1 ", "#" * 100_000, "over 100,000 bytes", id="large"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(tmp_path, home, old, new, message):
    assert old in PICO
    with pytest.raises(UserError, match=message):
        flashed(tmp_path, PICO.replace(old, new))
    assert not [*tmp_path.glob("board/*"), *home.iterdir()]


def test_a_pin_that_would_turn_a_motor_during_a_reset_is_refused(tmp_path):
    text = (EXAMPLES / "esp32-espnow.toml").read_text().replace("in2 = 26", "in2 = 14")
    with pytest.raises(UserError, match="left in2: pin 14 is high while the board resets"):
        flashed(tmp_path, text)


def test_pins_that_the_board_itself_would_spoil_are_refused(tmp_path):
    text = (EXAMPLES.parent / "tests/support/pyboard.toml").read_text()
    text = text.replace('in1 = "Y9"', 'in1 = "Y3"').replace("[motors]", '[motors]\nstandby = "Y9"')
    with pytest.raises(UserError, match="standby: pin Y9 of a pyboard cannot be held low"):
        flashed(tmp_path, text)
    text = 'id = 0\nrole = "navigator"\nsonar = [{trigger = 4, echo = 36, degrees = 0}]'
    with pytest.raises(UserError, match="pin 36 of a esp32 cannot time an echo"):
        flashed(tmp_path, text, "--board", "esp32")


def test_names_and_pins_may_be_written_as_they_are_printed(tmp_path):
    loose = PICO.replace('"tb6612"', '"TB6612"').replace('"hc12"', '"HC-12"')
    loose = loose.replace("in1 = 2", 'in1 = "GP2"').replace('"Fieldmice"', '" FIELDMICE"')
    clean, key = flashed(tmp_path, PICO), (tmp_path / "board/team.key").read_bytes()
    assert flashed(tmp_path, "\ufeff" + loose.replace(" =", "\xa0=").replace("\n", "\r\n")) == clean
    assert (tmp_path / "board/team.key").read_bytes() == key


@pytest.mark.parametrize(
    ("example", "old", "new", "note"),
    [
        ("pico-hc12", "", "", "can do 1,500 mm/s. It plays at up to 1,200"),
        ("pico-hc12", "= 1500", "= 1100", None),
        ("pico-nrf24-navigator", "= 800", "= 300", "up to 500 mm/s, and its motors can do 300"),
        ("pico-nrf24-navigator", "= -45", "= -40", "Sonar 3 counts as pointing at -45 degrees"),
        ("pico-nrf24-navigator", "= 150", "= 150\npulses_per_turn = 20", "are not used"),
        ("base-espnow", "channel = 1", "channel = 13", "It uses channel 11"),
    ],
)
def test_flash_says_where_a_board_will_not_do_just_as_set(tmp_path, example, old, new, note):
    path = tmp_path / "robot.toml"
    path.write_text((EXAMPLES / f"{example}.toml").read_text().replace(old, new))
    board = "pico" if "pico" in example else "esp32"
    command = "flash", path, "--board", board, "--to", tmp_path / "board"
    assert note in run(*command) if note else not run(*command, "--json")["notes"]


@pytest.mark.parametrize(("written", "used"), [(11, 11), (12, 11), (13, 11)])
def test_an_esp32_is_given_only_a_channel_that_it_can_start_on(tmp_path, written, used):
    text = (EXAMPLES / "esp32-espnow.toml").read_text()
    assert flashed(tmp_path, text.replace("channel = 1", f"channel = {written}"))["port"][1] == used


def test_only_an_xbee_from_115200_baud_up_is_sent_two_stop_bits(tmp_path):
    xbee = PICO.replace('kind = "hc12"', 'kind = "xbee"')
    texts = xbee, xbee.replace("baud = 115200", "baud = 57600"), PICO
    assert [flashed(tmp_path, text)["port"][4:] for text in texts] == [[2], [1], [1]]


def test_version_1_of_the_settings_still_means_the_same(tmp_path):
    firmware = flashed(tmp_path, (EXAMPLES.parent / "tests/support/pyboard.toml").read_text())
    assert (firmware["number"], firmware["battery"]) == (2, ["X11", 768, 6600])
    assert firmware["motors"] == {
        "bridges": [["Y5", "Y6", ["X1", 2, 1]], ["Y9", "Y10", ["X2", 2, 2]]],
        "encoders": [["X9", "X10", 4, 2], ["Y1", "Y2", 8, 3]],
        "standby": [],
        "scales": [449, 1500],
    }


@pytest.mark.parametrize("board", BOARDS)
def test_every_board_is_built_for_its_own_architecture(tmp_path, board):
    facts = run("flash", "--board", board, "--to", tmp_path, "--json")
    number = {"pico": 4, "esp32": 10, "esp32s3": 10, "esp32c3": 11}.get(board, 5)
    assert (tmp_path / "lib/fieldmouse/kernels.mpy").read_bytes()[2] >> 2 == number
    assert facts["fits"] == (board != "pyboard")


def test_a_team_has_one_private_key_that_shows_nowhere_else(tmp_path, home):
    def flash(team, *options):
        (tmp_path / "robot.toml").write_text(f"id = 3\nteam = {team!r}")
        return run(
            "flash", tmp_path / "robot.toml", "--board", "pico", "--to", tmp_path / "a", *options
        )

    said = flash("../Mäuse")
    key = read_key(None)
    assert ("new key" in said, "new key" in flash("../mäuse")) == (True, False)
    (path,) = home.glob("*.key")
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    holders = [p.name for p in tmp_path.rglob("*") if p.is_file() and key in p.read_bytes()]
    assert holders == ["team.key"]
    assert key.hex() not in said + str(flash("../Mäuse", "--json"))
    flash("Voles")
    assert read_key("voles") != key
    with pytest.raises(UserError, match="Say which team with --team"):
        read_key(None)
