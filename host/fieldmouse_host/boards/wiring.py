"""Checking settings against a board's pins, and turning them into what its firmware reads."""

import hashlib
import math
from collections.abc import Collection, Iterable
from typing import Any

from fieldmouse.navigation.floor.guidance import may_lead
from fieldmouse.navigation.motion import FAST_MM_S
from fieldmouse_sim.navigation.body import SECTOR_DEGREES

from ..common.errors import UserError
from ..link.line import BAUD, MEDIA
from .pins import BOARDS, Pin
from .settings import PLAYING_MM_S, RADIO_PINS, Battery, Motors, Settings, Sonar, round_body

# An ESP32 starts with the channels that every country allows, and MicroPython cannot change that.
HIGHEST_WIFI_CHANNEL = 11
FLOOR_ROBOT = "navigation.floor.robot"
NEEDED_SONARS = "a sonar straight ahead, and on each side one at 45 degrees, or at 22.5 and 67.5"


def bare(chip: str, port: str, task: str | None, number: int | None) -> dict[str, Any]:
    """The firmware's settings for a board with nothing wired to it."""
    return {
        "chip": chip,
        "port": [port],
        "task": task,
        "robot": f"{task}.robot",  # the module of its Robot
        "number": number,
        "motor_pins": [],
        "motors": {"bridges": [], "encoders": [], "standby": [], "scales": [0, 4000]},
        "battery": [],
        "sonars": [],
        "options": {},
        "reseed": True,
        "lock_heap": False,
    }


def sees_ahead(firmware: dict[str, Any]) -> bool:
    return may_lead(sum(1 << sector for *_, sector in firmware["sonars"]), 0)


class Wiring:
    """`firmware` is the result. Making it raises UserError for the first pin that cannot work.

    `notes` says wherever the board will not do just what the settings might seem to ask.
    """

    def __init__(self, settings: Settings, board_name: str, key: bytes, source: str) -> None:
        self._name, self._board, self._source = board_name, BOARDS[board_name], source
        self.notes: list[str] = []
        self._uses: dict[Pin, str] = {}
        self._timers: dict[tuple[int, int], str] = {}
        self.firmware = bare(self._board.chip, "console", settings.task, settings.id)
        self.firmware["lock_heap"] = settings.lock_heap
        self._claimed = self._pins_of(settings)
        self._radio(settings, key)
        if settings.motors:
            self._motors(settings.motors)
            self._speed(settings, settings.motors)
        self._body(settings)
        if settings.battery:
            self._battery(settings.battery)
        self._sonars(settings.sonar)
        if settings.sonar:
            self.firmware["sonar_insets_mm"] = round_body(settings.body, settings.sonar).insets_mm
        if settings.task == "navigation" and self.firmware["motors"]["encoders"]:
            self._odometry()

    def _pins_of(self, settings: Settings) -> set[Pin]:
        """Every pin that is named, so that none of them is suggested as free."""
        radio, motors = settings.radio, settings.motors
        named: list[Pin | None] = [getattr(radio, name) for name in RADIO_PINS[radio.kind]]
        named += [pin for sonar in settings.sonar for pin in (sonar.trigger, sonar.echo)]
        named += [settings.battery and settings.battery.pin, motors and motors.standby]
        for motor in (motors.left, motors.right) if motors else ():
            named += [motor.in1, motor.in2, motor.pwm, *(motor.encoder or ())]
        return {pin for pin in named if pin is not None}

    def _refuse(self, use: str, problem: str, choices: Iterable[object] = ()) -> UserError:
        offered = [str(choice) for choice in choices][:4]
        advice = f" Try {' or '.join(offered)}." if offered else ""
        return UserError(f"{self._source}: {use}: {problem}.{advice}")

    def _but(self, *unfit: Pin) -> list[Pin]:
        return [pin for pin in self._board.pins if pin not in unfit]

    def _take(
        self, use: str, pin: Pin, able: Collection[Pin] | None = None, ability: str = "be an output"
    ) -> Pin:
        if able is None:
            able = self._but(*self._board.input_only)
        free = [one for one in able if one not in self._claimed]
        if isinstance(pin, int):
            free.sort(key=lambda one: abs(one - pin) if isinstance(one, int) else 0)
        if pin not in self._board.pins:
            raise self._refuse(use, f"a {self._name} has no pin {pin} that is free to use", free)
        if pin not in able:
            raise self._refuse(use, f"pin {pin} of a {self._name} cannot {ability}", free)
        if pin in self._uses:
            raise self._refuse(use, f"pin {pin} is also {self._uses[pin]}", free)
        self._uses[pin] = use
        return pin

    def _input(self, use: str, pin: Pin) -> Pin:
        return self._take(use, pin, self._board.pins)

    def _pwm(self, use: str, pin: Pin) -> object:
        pwms = self._board.pwms
        if not pwms:
            return self._take(use, pin)
        self._take(use, pin, pwms, "do PWM")
        if shared := self._timers.get(pwms[pin]):
            free = (p for p in pwms if p not in self._claimed and pwms[p] not in self._timers)
            raise self._refuse(use, f"pin {pin} shares its PWM with {shared}", free)
        self._timers[pwms[pin]] = use
        return [pin, *pwms[pin]] if self._board.chip == "stm32" else pin

    def _hardware(
        self, use: str, pins: tuple[Pin, ...], choices: dict[tuple[Pin, ...], Any], what: str
    ) -> Any:
        if pins not in choices:
            others = self._claimed - {*pins}
            free = [list(choice) for choice in choices if others.isdisjoint(choice)]
            free.sort(key=lambda choice: -len({*choice} & {*pins}))
            raise self._refuse(use, f"a {self._name} has no {what} on pins {list(pins)}", free)
        return choices[pins]

    def _bus(
        self, pins: dict[str, Pin], choices: dict[tuple[Pin, ...], int] | None, what: str
    ) -> list[object]:
        """Its number, and the pins if the board's constructor takes them."""
        for name, pin in pins.items():
            (self._input if name in ("rx", "miso") else self._take)(f"radio {name}", pin)
        wiring = tuple(pins.values())
        use = f"radio {', '.join(pins)}"
        number = 1 if choices is None else self._hardware(use, wiring, choices, what)
        return [number, [] if self._board.chip == "stm32" else list(wiring)]

    def _radio(self, settings: Settings, key: bytes) -> None:
        radio = settings.radio
        kinds = [kind for kind in RADIO_PINS if kind != "espnow" or self._board.wifi]
        if radio.kind not in kinds:
            raise self._refuse("radio", f"a {self._name} has no {radio.kind}", kinds)
        pins = {name: getattr(radio, name) for name in RADIO_PINS[radio.kind]}
        if radio.kind == "espnow":
            channel = min(radio.channel or 1, HIGHEST_WIFI_CHANNEL)
            if channel != radio.channel:
                self.notes.append(
                    f"It uses channel {channel}, since MicroPython's ESP32 has no channel "
                    f"{radio.channel}. Flash the team's other boards again too."
                )
            self.firmware["port"] = ["espnow", channel, bool(settings.task)]
        elif radio.kind == "nrf24":
            control = [self._take(f"radio {name}", pins.pop(name)) for name in ("csn", "ce")]
            # The chip itself then ignores other teams. Its first byte tells up from down.
            team = list(hashlib.sha256(b"nrf24 address" + key).digest()[:4])
            addresses = [[0xC6, *team], [0x39, *team]][:: 1 if settings.task else -1]
            bus = self._bus(pins, self._board.spis, "SPI bus")
            self.firmware["port"] = ["nrf24", *bus, *control, radio.channel, addresses]
        elif pins:
            bus = self._bus(pins, self._board.uarts, "UART")
            baud = radio.baud or BAUD
            self.firmware["port"] = ["uart", *bus, baud, MEDIA[radio.kind].stop_bits(baud)]

    def _motors(self, motors: Motors) -> None:
        wheels = self.firmware["motors"]
        if motors.standby is not None:
            able = self._but(*self._board.input_only, *self._board.pulled_up)
            wheels["standby"] = [self._take("motors standby", motors.standby, able, "be held low")]
        for side, motor in (("left", motors.left), ("right", motors.right)):
            use = f"motors {side}"
            take = self._pwm if motor.pwm is None else self._take
            pair = [take(f"{use} in1", motor.in1), take(f"{use} in2", motor.in2)]
            speed = None if motor.pwm is None else self._pwm(f"{use} pwm", motor.pwm)
            wheels["bridges"].append([*pair, speed])
        self.firmware["motor_pins"] = [p for p, use in self._uses.items() if "motors" in use]
        for pin in {*self.firmware["motor_pins"]} & {*self._board.high_at_reset}:
            free = self._but(*self._claimed, *self._board.high_at_reset, *self._board.input_only)
            raise self._refuse(self._uses[pin], f"pin {pin} is high while the board resets", free)
        for side, motor in (("left", motors.left), ("right", motors.right)):
            if motor.encoder:
                wheels["encoders"].append(self._encoder(f"motors {side} encoder", motor.encoder))
        um_per_count = 0
        if motors.left.encoder and motors.wheel_diameter_mm and motors.pulses_per_turn:
            um_per_count = round(500 * math.pi * motors.wheel_diameter_mm / motors.pulses_per_turn)
            if not 10 <= um_per_count <= 20_000:
                problem = "a pulse must stand for 0.02 to 40 mm of travel"
                raise self._refuse("motors pulses_per_turn", problem)
        elif motors.wheel_diameter_mm or motors.pulses_per_turn:
            self.notes.append(
                "With no encoder pins, wheel_diameter_mm and pulses_per_turn are not used."
            )
        wheels["scales"] = [um_per_count, motors.full_speed_mm_s]
        self.firmware["options"]["track_mm"] = round(motors.track_mm)

    def _body(self, settings: Settings) -> None:
        """Control needs no mass, and each world state tells it of the camera's delay."""
        if settings.task == "soccer":
            figures = settings.body.model_dump(exclude={"mass_g"}, exclude_none=True)
            self.firmware["options"] |= {name: round(value) for name, value in figures.items()}
            return
        if diameter_mm := settings.body.diameter_mm:
            self.firmware["options"]["radius_mm"] = round(diameter_mm / 2)
        if lag_ms := settings.body.motor_lag_ms:
            self.firmware["options"]["lag_ms"] = round(lag_ms)
        if (
            settings.body.model_fields_set - {"diameter_mm", "motor_lag_ms"}
            or settings.camera.model_fields_set
            or (settings.motors and settings.motors.top_speed_mm_s)
        ):
            self.notes.append(
                "Only soccer robots use mass_g, dead_band_mm_s, [camera] and top_speed_mm_s."
            )

    def _speed(self, settings: Settings, motors: Motors) -> None:
        full_mm_s = motors.full_speed_mm_s
        if settings.task == "soccer":
            self.firmware["options"]["top_speed_mm_s"] = settings.top_speed_mm_s
            if full_mm_s > PLAYING_MM_S and not motors.top_speed_mm_s:
                self.notes.append(
                    f"Its motors can do {full_mm_s:,} mm/s. It plays at up to {PLAYING_MM_S:,}, "
                    "as teams are trained to, unless you set top_speed_mm_s in [motors]."
                )
            return
        self.firmware["options"]["top_speed_mm_s"] = full_mm_s
        if full_mm_s < FAST_MM_S:
            self.notes.append(
                f"A navigator asks for up to {FAST_MM_S} mm/s, and its motors can do {full_mm_s}, "
                "so it will go slower."
            )

    def _encoder(self, use: str, pins: tuple[Pin, Pin]) -> list[object]:
        counters = self._board.counters
        if counters == {}:
            problem = f"a {self._name} cannot count pulses in hardware. Leave the encoders out"
            raise self._refuse(use, problem)
        taken = [self._input(use, pin) for pin in pins]
        return [*taken, *(self._hardware(use, pins, counters, "counter") if counters else ())]

    def _battery(self, battery: Battery) -> None:
        pin = self._take("battery pin", battery.pin, self._board.analog, "measure a voltage")
        least = 1.3 * battery.flat_volts * 1000 / self._board.analog_mv  # charged, it is 30% higher
        if battery.divider < least:
            problem = f"a charged battery would be past the pin's range. Use {least:.1f} or more"
            raise self._refuse("battery divider", problem)
        scaled = round(battery.divider * 256), round(battery.flat_volts * 1000)
        self.firmware["battery"] = [pin, *scaled]

    def _odometry(self) -> None:
        self.firmware["robot"] = FLOOR_ROBOT
        self.firmware["options"]["um_per_count"] = self.firmware["motors"]["scales"][0]
        if not sees_ahead(self.firmware):
            self.notes.append(f"`fieldmouse goto` will not drive it without {NEEDED_SONARS}.")

    def _sonars(self, sonars: list[Sonar]) -> None:
        sectors: dict[int, int] = {}
        echoes: dict[object, Pin] = {}
        for i, sonar in enumerate(sonars, 1):
            nearest = round(sonar.degrees / SECTOR_DEGREES)
            sector, degrees = nearest % 16, nearest * SECTOR_DEGREES
            if abs(degrees - sonar.degrees) > 1:
                self.notes.append(
                    f"Sonar {i} counts as pointing at {degrees:g} degrees, its sector's middle."
                )
            if sectors.setdefault(sector, i) != i:
                problem = f"it is in the same 22.5 degree sector as sonar {sectors[sector]}"
                raise self._refuse(f"sonar {i} degrees", problem)
            if sonar.echo not in echoes.values():
                able = self._but(*self._board.no_interrupt)
                self._take(f"sonar {i} echo", sonar.echo, able, "time an echo")
                line = self._board.interrupts.get(sonar.echo, sonar.echo)
                if echoes.setdefault(line, sonar.echo) != sonar.echo:
                    problem = f"pin {sonar.echo} shares its interrupt with {echoes[line]}"
                    raise self._refuse(f"sonar {i} echo", problem)
            trigger = self._take(f"sonar {i} trigger", sonar.trigger)
            self.firmware["sonars"].append([trigger, sonar.echo, sector])
