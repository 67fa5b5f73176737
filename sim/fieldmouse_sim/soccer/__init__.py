"""Robot soccer: physics, camera, referee, built-in strategies, training and evaluation."""
