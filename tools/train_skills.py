"""Train the learned skills from nothing, and write their weights into the firmware.

    python tools/train_skills.py [ROUNDS [SEED]]

A round is about 14 minutes of play. Tune `expert` and train the shipped teams again afterwards.
"""

import sys
from pathlib import Path

from rich.progress import track

from fieldmouse import soccer
from fieldmouse_sim.soccer.training.skills.ppo import SkillTrainer, as_bytes

BYTES_A_LINE = 22


def write_weights(role: str, weights: bytes) -> None:
    escaped = [f"\\x{byte:02x}" for byte in weights]
    starts = range(0, len(escaped), BYTES_A_LINE)
    lines = "".join(f'    b"{"".join(escaped[at : at + BYTES_A_LINE])}"\n' for at in starts)
    about = f"The {role}'s network, for policy.py. Written by tools/train_skills.py."
    path = Path(soccer.__file__).with_name(f"{role}_weights.py")
    path.write_text(f'"""{about}"""\n\nWEIGHTS = (\n{lines})\n', encoding="utf-8")


def main(rounds: int = 8000, seed: int = 0) -> None:
    trainer = SkillTrainer(seed)
    for number in track(range(rounds), "Training"):
        trainer.train_round(number / rounds)
    for role, network in zip(("keeper", "player"), trainer.networks, strict=True):
        write_weights(role, as_bytes(network))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
