"""The scoreboard and the pitch, for any page that shows a match."""

from fieldmouse_sim.soccer.world.leagues import BALL_RADIUS_M, CORNER_M, ROBOT_HALF_M

from .document import SHARED

SOCCER = tuple(SHARED / name for name in ("soccer.html", "soccer.css", "pitch.js", "soccer.js"))
# What the pitch needs to know besides the league.
SIZES = {"robot": 2 * ROBOT_HALF_M, "ball": BALL_RADIUS_M, "corner": CORNER_M}
