"""The built-in teams, the skills and the rewards in words, for reports."""

TEAMS = {
    "random": "a built-in team whose players choose their actions at random",
    "fixed": "a built-in team in which each shirt number keeps one role, such as back or striker",
    "expert": "a built-in team that chooses its actions by a tuned formula of where the ball is "
    "and who is best placed",
    "planner": "a built-in team that has none of our skills, and steers by trying out moves in a "
    "model of the physics",
}
SKILLS = {
    "shoot": "playing to score",
    "dribble": "nudging the ball towards the goal",
    "pass": "rolling the ball to a team-mate",
    "clear": "playing safe, and getting the ball up the pitch",
    "mark": "standing between our goal and the best-placed opponent",
}
REWARDS = {
    "paper": "goals, keeping the ball, and having it far up the pitch",
    "progress": "goals, and moving the ball up the pitch",
    "goals": "goals",
}
