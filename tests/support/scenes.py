"""Scenes made by hand."""

from fieldmouse.soccer import scene
from fieldmouse_sim.soccer.briefing import pitch_words
from fieldmouse_sim.soccer.leagues import LEAGUES

PITCH = pitch_words(LEAGUES["mirosot"])


def arrange(view, ball=(0, 0), velocity=(0, 0), poses=None, goals=(0, 0), possession=0):
    """Write a world state in play. `poses` maps places 0 to 9 to (x, y, heading)."""
    poses = poses or {1: (-300, 0, 0)}
    seen = scene.BALL_SEEN + sum(1 << place for place in poses)
    world = [scene.PLAYING, *goals, possession, 0, seen, *ball, *velocity]
    for place in range(10):
        world += poses.get(place, (0, 0, 0))
    for i, word in enumerate(PITCH + world):
        view[scene.PITCH + i] = word
    return view
