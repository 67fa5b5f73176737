"""What pages and logs say of a robot behind a link."""

from typing import Literal

Status = Literal["armed", "disarmed", "stop not confirmed", "not answering"]
Charge = Literal["low", "flat"]  # of its battery
