"""Training on Gymnasium's environments. Importing this registers our two worlds with it."""

import gymnasium

gymnasium.register("fieldmouse/Soccer-v0", f"{__name__}.soccer:Soccer", max_episode_steps=2000)
gymnasium.register(
    "fieldmouse/Navigation-v0", f"{__name__}.navigation:Navigation", max_episode_steps=1000
)
