"""Measures the manual's figures, with a part for each table. With no part, prints the speed table.

Linux only. It needs the `bench` extra, and a machine with nothing else to do.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from pkgutil import resolve_name

from benchmarks.speed.rows import HEADER

# Each is a module of benchmarks/speed, and a section of the speed table in docs/performance.md.
SPEED = ("pico", "memory", "learners", "worlds", "link", "vision", "commands")
# Each has its function in benchmarks/, and a line of help.
PARTS = {
    "faults": ("faults:report", "a million bad frames at an armed robot"),
    "skills": ("soccer:skills", "each soccer drill's success"),
    "teams": ("soccer:shipped_teams", "the shipped teams; or teams=MATCHES,PLANNER,SEED"),
    "strategies": ("soccer:strategies", "the built-in teams against each other"),
    "strength": ("soccer:strength", "coached teams, from five seeds"),
    "alternatives": ("soccer:alternatives", "teams trained with other options"),
    "tuning": ("soccer:tuning", "Q-learning with and without tuned terms"),
    "adapting": ("soccer:adapting", "learning on the robot, in a changed world; or adapting=TEAMS"),
    "q": ("soccer:q_learned", "teams of --method q, from three seeds; or q=MATCHES"),
    "safety": ("soccer:safety", "learning on the robot, in an unchanged world"),
    "identify": ("identification:report", "hidden bodies; or identify=FIRST_SEED,ROBOTS"),
    "opponents": ("opponents:report", "planner's results, and how long Python teams take"),
    "navigation": ("navigation:report", "navigators in crowds, and with few sonars"),
    "damage": ("damage:report", "navigators that learn after damage; or damage=FIRST_SEED,SEEDS"),
    "discovery": ("discovery:report", "navigators that learn from nothing, breeding and not"),
    "plans": ("floor_plans:report", "ten held-out floor plans; or plans=EPISODES,SEED"),
    "baselines": ("baselines:report", "tunes `potential` and `bug2`; or baselines=ROUNDS,NAME"),
    "goto": ("goto:report", "`goto` by sonar layout; or goto=FIRST_SEED,ROOMS"),
    "irsim": ("irsim_world:report", "the shipped navigator in ir-sim; or irsim=ROOMS,SEED"),
    "puzzles": ("puzzles:report", "multiplexers and mazes"),
    "puzzles-xcsf": ("puzzles:rival", "xcsf on the noisy multiplexers; or puzzles-xcsf=SEEDS"),
    "gym": ("gym:report", "Gymnasium tasks; or gym=FIRST_SEED,SEEDS,ENV"),
    "gym-q": ("gym:report_q", "the same with --learner q"),
    "online": ("online:report", "steps to learn six small robots; or online=FIRST_SEED,SEEDS"),
    "online-held-out": ("online:held_out", "the same on six robots that nothing was tuned on"),
    "online-changes": ("online:changes", "steps to learn them again after the body changes"),
    "examples": ("examples:report", "how soon the example robots learn"),
    "learning-picture": ("examples:picture", "redraws docs/learning.png"),
    "watch": ("watch:report", "what `watch` costs a program on the emulated Pico"),
    "running": ("running:report", "what `drive`, `identify`, `serve`, `watch` and `goto` cost"),
    "vision-accuracy": ("vision:accuracy", "vision on rendered frames"),
    "vision-faults": ("vision:faults", "vision on rendered frames with a real table's faults"),
    "vision-real": ("real_pictures:report", "vision on labelled pictures: vision-real=FOLDER"),
    "calibration": ("calibration:report", "finding the field, and a first calibration's time"),
    "match": ("match:score", "a match through pixels and emulated robots"),
    "match-memory": ("match:memory", "the host's memory over an hour's match"),
    "live": ("live:report", "what the log and the live page cost"),
    "camera-view": ("camera_view:report", "what the camera's picture on the live page costs"),
    "profile": (
        "profiling:profile",
        "where a Pico's time goes: profile=step,7,3,5 or best,7,3,5 for a FuzzyQ's shape,\n"
        f"{'':19}accuracy,512,64 or strength,512,64 for rules and actions, or usb, uart or boot",
    ),
    "record": ("profiling:record", "rewrites the figures that the tests hold the firmware to"),
}


def run(name: str, arguments: list[str]) -> None:
    if name in PARTS:
        resolve_name(f"benchmarks.{PARTS[name][0]}")(*arguments)
        return
    section = resolve_name(f"benchmarks.speed.{name}")
    print(f"| **{section.TITLE}** | | | |", flush=True)
    for row in section.rows():
        print(row, flush=True)


def main() -> None:
    lines = [f"  {name:16} {purpose}" for name, (_, purpose) in PARTS.items()]
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join([f"speed table:\n  {' '.join(SPEED)}\n\nother parts:", *lines]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", default=SPEED, metavar="PART")
    parts = [part.replace("=", ",", 1).split(",") for part in parser.parse_args().parts]
    if unknown := [name for name, *_ in parts if name not in (*SPEED, *PARTS)]:
        parser.error(f"there is no part {unknown[0]!r}; --help lists them")
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    if any(name in SPEED for name, *_ in parts):
        print(HEADER, flush=True)
    # Each has a new process, so that one part's libraries do not weigh on the next.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        for name, *arguments in parts:
            processes.submit(run, name, arguments).result()


if __name__ == "__main__":
    main()
