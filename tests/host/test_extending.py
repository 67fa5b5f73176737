"""Makes the changes of docs/extending.md in a copy of the source, and uses them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from support.command import run

ROOT = Path(__file__).parents[2]
AS_BEFORE = [
    ["evaluate", team, "--against", against, "--matches", "1", "--json"]
    for team, against in (("shipped:mirosot", "expert"), ("random", "fixed"))
]
SCRIPT = f"""
import json
from dataclasses import replace
from pathlib import Path
from fieldmouse_host.logs.reader import LogReader
from fieldmouse_sim.gym.soccer import Soccer
from fieldmouse_sim.soccer.training.coach import Coach, CoachPlan
from fieldmouse_sim.soccer.world.leagues import LEAGUES
from support.command import run

def facts(line):
    return run(*line.split(), "--json")

def thinking(robots):
    facts(f"match coached.fm --robots 1={{robots}}:// --log {{robots}}.mcap")
    snapshots = (snapshot for _, _, snapshot in LogReader(Path(f"{{robots}}.mcap")).entries())
    robot = [snapshot.robots[1] for snapshot in snapshots if snapshot.robots[1].rules][-1]
    return len(robot.values), robot.rules[0]

found = {{"as before": [run(*line) for line in {AS_BEFORE}]}}
LEAGUES["vsss"] = replace(LEAGUES["vsss"], half_s=30)
facts("train soccer -o coached.fm --league vsss --matches 4 --reward keep-ball")
facts("train soccer -o bare.fm --league vsss --matches 2 --method q --inputs bare")
practice = next(Coach(CoachPlan(league="vsss", matches=2)).rounds())
found["practised"] = [result.actions["cross"] for result in practice]
found["crossing"] = facts("evaluate always:cross --league vsss --matches 1 --against always:mark")
found["rules"] = [facts(f"rules {{name}}.fm --top 0")["rules"] for name in ("coached", "bare")]
LEAGUES["vsss"] = replace(LEAGUES["vsss"], half_s=2)
found["thinking"] = [thinking("sim"), thinking("arm")]
env = Soccer(inputs="tactical", reward="keep-ball")
env.reset(seed=0)
steps = [env.step(5) for _ in range(6)]
found["steps"] = [(seen.tolist(), reward) for seen, reward, *_ in steps]
print(json.dumps(found))
"""


def apply_diffs(page, folder):
    diffs = "".join(re.findall(r"```diff\n(.*?)```", page, re.S))
    for name, hunks in re.findall(r"^--- (\S+)\n(.*?)(?=^--- |\Z)", diffs, re.S | re.M):
        path = folder / name
        path.touch()
        for hunk in hunks.split("@@\n"):
            old, new = (
                "\n".join(line[1:] for line in hunk.splitlines() if line[0] != other)
                for other in "+-"
            )
            assert path.read_text().count(old) == 1, (name, old)
            path.write_text(path.read_text().replace(old, new))


def test_the_manuals_additions_work_everywhere_and_change_no_older_team(tmp_path):
    parts = ("firmware", "sim", "host")
    for part in parts:
        shutil.copytree(ROOT / part, tmp_path / part, ignore=shutil.ignore_patterns("__pycache__"))
    apply_diffs((ROOT / "docs/extending.md").read_text("utf-8"), tmp_path)
    path = os.pathsep.join(map(str, [*(tmp_path / part for part in parts), ROOT / "tests"]))
    command = [sys.executable, "-c", SCRIPT]
    found = json.loads(subprocess.check_output(command, env=os.environ | {"PYTHONPATH": path}))

    for line, score in zip(AS_BEFORE, found["as before"], strict=True):
        assert score["actions"].pop("cross") == 0
        assert score == run(*line)

    assert found["crossing"]["actions"]["cross"] == 1
    assert found["crossing"]["box_entries"] > 0
    coached, bare = found["rules"]
    assert len(coached) == 3**8
    assert min(found["practised"]) > 0
    speeds = {"ball still", "ball rolling", "ball fast"}
    assert {rule["conditions"][7] for rule in coached} == speeds
    assert {rule["conditions"][-1] for rule in bare} == {"input 1 is low", "input 1 is high"}
    for values, rule in found["thinking"]:
        assert values == 6
        assert rule.split(":")[0].split(", ")[7] in speeds
    assert any(seen[7] > 0.1 for seen, _ in found["steps"])
    assert 410 in {abs(reward) * 4096 for _, reward in found["steps"]}
