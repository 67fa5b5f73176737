import time
from contextlib import closing

from fieldmouse import messages

from ..errors import UserError
from ..home import last_links, read_key, teams
from ..link.caller import Caller
from ..link.errands import Errands, find_robots
from ..link.line import Line
from ..terminal import show

RELEASE_S = 1.0  # for a match on this computer to let go of its port
SEARCH_S = 1.0
CONFIRM_S = 8.0  # it may be saving


def _stop_robots(url: str, team: str | None) -> list[int]:
    """Calling a robot disarms it, and it then refuses the host that was driving it."""
    key, deadline = read_key(team), time.monotonic() + RELEASE_S
    while True:
        try:
            with closing(Line(url)) as line, Caller([line], key) as caller:
                numbers = find_robots(caller, wait_s=SEARCH_S)
                for number in numbers:
                    Errands(caller, number, CONFIRM_S).ask(messages.PING)
                return numbers
        except UserError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.1)


def stop(urls: list[str] | None, team: str | None, as_json: bool) -> None:
    """This computer's own commands have been told already. These are for any other's robots."""
    stopped: dict[str, list[int]] = {}
    lines = ["Every match on this computer has been told to stop."]
    failed = False
    for url in urls or last_links():
        try:
            names = [team] if team or not teams() else teams()
            stopped[url] = sorted({n for name in names for n in _stop_robots(url, name)})
        except UserError as fault:
            lines.append(str(fault))
            failed = True
        else:
            numbers = ", ".join(map(str, stopped[url]))
            lines.append(f"{url}: {f'stopped {numbers}' if numbers else 'no robot answers'}")
    if failed and urls:
        raise UserError("\n".join(lines))
    show(as_json, {"stopped": stopped}, *lines)
