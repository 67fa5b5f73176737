"""From a robot's settings to the files on its board."""
