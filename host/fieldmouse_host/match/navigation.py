"""Robots crossing rooms, wherever they run, each with its own model."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from fieldmouse.navigation import Navigator
from fieldmouse.navigation.motion import STEP_HZ
from fieldmouse.navigation.robot import LAYOUTS
from fieldmouse.navigation.view import View
from fieldmouse_sim.learners.copies import independent_copies
from fieldmouse_sim.navigation.buildings import room_for
from fieldmouse_sim.navigation.episode import Episode
from fieldmouse_sim.navigation.evaluation import Policy, start_episode, summarise
from fieldmouse_sim.navigation.onboard import firmware_options
from fieldmouse_sim.numerics.rng import EVALUATION

from ..boards.bodies import read_navigator_body
from ..common.terminal import describe_crossings, tracked
from ..report.navigation import LEAST_DRAWN, Crossings
from ..report.navigation_reports import described, write_crossings
from ..training.crossings import follow
from ..training.mapfile import read_room
from .deployment import Deployment
from .synchroniser import Synchroniser


def _exchange(synchroniser: Synchroniser, views: list[np.ndarray]) -> None:
    for index, answer in synchroniser.frame(views).items():
        views[index][View.left_mm_s] = answer.left_mm_s
        views[index][View.right_mm_s] = answer.right_mm_s


def cross_rooms(
    name: str,
    pilot: Policy,
    deployment: Deployment,
    report: Path | None,
    seed: int,
    announce: Callable[..., None],
    episodes: int = 1,
    map_file: Path | None = None,
    count: int | None = None,
    robot: Path | None = None,
) -> None:
    """`announce` is given the facts, and then a line of text, before the report is written."""
    body = read_navigator_body(robot)
    layout, robots = read_room(map_file, count, body.radius_m)
    if isinstance(pilot, str):
        deployment.refuse_for(pilot)
    pools = [] if isinstance(pilot, str) else independent_copies(pilot, robots, seed)
    navigators = [
        Navigator(lcs, number, learning=deployment.learn) for number, lcs in enumerate(pools)
    ]
    finished, drawable, tracks = [], {}, hashlib.sha256()
    deployment = replace(deployment, options=firmware_options(body))
    with deployment.running(pools, LAYOUTS) as team_link:
        synchroniser = Synchroniser(team_link, STEP_HZ, deployment.real_time)
        for number in tracked(range(episodes), "Crossing", episodes):
            key = (EVALUATION, seed, number)
            room = room_for(layout, robots, *key, radius_m=body.radius_m)
            if navigators:
                team = None if team_link else navigators
                episode = Episode(room, team, *key, share=True, body=body)
            else:
                episode = start_episode(pilot, room, *key, body=body)

            track = follow(episode, partial(_exchange, synchroniser, episode.views))
            tracks.update(track.tobytes())
            finished.append(episode)
            failed = any(trip.status != "arrived" for trip in episode.trips())
            if report and (failed or number < LEAST_DRAWN):
                drawable[number] = track
    score = summarise(finished)
    facts = {
        **score,
        "missed_reports": synchroniser.missed_reports,
        "rules_passed_on": team_link.passed_on if team_link else None,
        "tracks_sha256": tracks.hexdigest(),
        "models_sha256": deployment.digests(pools),
    }
    announce(facts, describe_crossings(name, score))
    if report:
        crossings = Crossings(name, described(pilot), finished, drawable.__getitem__)
        write_crossings(report, crossings, learning=bool(pools) and deployment.learn)
    deployment.check_kept()
