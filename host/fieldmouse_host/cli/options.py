"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ..common.errors import UserError

TEAM_HELP = (
    "A model file; shipped:mirosot, shipped:vsss or shipped:navigation; or a strategy: "
    "random, fixed, expert, planner, always:SKILL or python:FILE:CLASS for soccer; "
    "straight, potential, bug2 or untrained for navigation."
)
Json = Annotated[bool, Option("--json", help="Write only JSON to standard output.")]
Seed = Annotated[int, Option(min=0, max=2**31 - 1, help="The same seed gives the same result.")]
Against = Annotated[
    str | None, Option(help="A soccer model, a strategy or python:FILE:CLASS. By default fixed.")
]
Output = Annotated[Path, Option("--output", "-o", help="The model file to write.")]
Force = Annotated[bool, Option("--force", help="Replace the file if it exists.")]
Report = Annotated[Path | None, Option(help="An HTML file to write a report to.")]
Episodes = Annotated[int | None, Option(min=1, max=100_000, help="How many episodes to run.")]
MapFile = Annotated[
    Path | None,
    Option("--map", help="A room in TOML, or a ROS map's YAML, instead of random ones."),
]
Count = Annotated[int | None, Option(min=1, max=20, help="Robots with random trips. By default 3.")]
League = Annotated[
    str | None,
    Option(help="mirosot (five a side) or vsss (three). By default the model's, or mirosot."),
]
RobotFile = Annotated[
    Path | None, Option("--robot", help="A settings file that describes our robots.")
]
TheirRobotFile = Annotated[
    Path | None, Option("--their-robot", help="Likewise the opponents. By default as ours.")
]
Team = Annotated[
    str | None,
    Option("--team", envvar="FIELDMOUSE_TEAM", help="Whose key to use, if there are several."),
]
TrainingMatches = Annotated[
    int | None,
    Option(min=1, max=1_000_000, help="How many to train for. By default thousands, or 300 for q."),
]
Reward = Annotated[
    str | None,
    Option(
        help="paper, progress, goals or python:FILE:FUNCTION. By default goals for the coach, "
        "else paper."
    ),
]
Links = Annotated[
    list[str] | None,
    Option(
        "--robots",
        help="A link: serial://, hc12://, xbee://, espnow:// or nrf24://, then a port such as "
        "/dev/ttyACM0 or COM3. Repeat it for more. By default those last used. pico:// is a team "
        "of emulated Picos.",
    ),
]
Numbers = Annotated[
    list[int] | None,
    Option("--id", min=0, max=19, help="A robot; repeat it for more. By default all that answer."),
]
Port = Annotated[str | None, Option(help="By default the only USB serial port.")]
CALIBRATION = Path("calibration.toml")
CAMERAS = "camera://0, camera://0?size=1280x720, a video or an image"
LAYOUTS = "stripe, 2x2, diagonal, halves or a TOML file"
CalibrationFile = Annotated[Path, Option("--calibration", help="The camera's calibration file.")]
Picture = Annotated[Path | None, Option(help="A PNG file to draw the first frame's finds in.")]


def given(task: str, own: dict[str, Any], others: dict[str, Any]) -> dict[str, Any]:
    """The task's options that the user gave. One that is for the other task is a mistake."""
    for name, value in others.items():
        if value is not None:
            option = name.removesuffix("_file").replace("_", "-")
            raise UserError(f"--{option} is not for {task}.")
    return {name: value for name, value in own.items() if value is not None}
