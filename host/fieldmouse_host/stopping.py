"""How `fieldmouse stop` reaches the other commands on this computer, which may hold the ports."""

import time

from .errors import UserError
from .home import home


class Stopped(UserError):
    def __init__(self) -> None:
        super().__init__("Stopped by `fieldmouse stop`.")


def ask_all_to_stop() -> None:
    (home() / "stop").write_text(str(time.time_ns()))


class StopWatch:
    def __init__(self) -> None:
        self._path = home() / "stop"
        self._first = self._stamp()

    def asked(self) -> bool:
        """Whether anyone has, since this was made."""
        return self._stamp() != self._first

    def _stamp(self) -> int:
        try:
            return self._path.stat().st_mtime_ns
        except FileNotFoundError:
            return 0
