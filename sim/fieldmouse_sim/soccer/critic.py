"""A small neural network that learns what a situation is worth, so that a coach can tell a good
choice from good luck."""

from itertools import pairwise

import numpy as np

HIDDEN = (96, 48)
BATCH = 512
RATE = 5e-4


class Critic:
    def __init__(self, inputs: int, random: np.random.Generator) -> None:
        shapes = [(below + 1, above) for below, above in pairwise((inputs, *HIDDEN, 1))]
        ends = np.cumsum([rows * columns for rows, columns in shapes])
        # All that it has learned: the weights, then Adam's two running means of their gradients.
        self.memory = np.zeros((3, ends[-1]), np.float32)
        self.memory[2] = 1e-4  # a small first step, in place of Adam's correction for starting at 0
        self._gradient = np.zeros(ends[-1], np.float32)
        self._layers, self._slopes = (  # a layer's last row is its bias
            [part.reshape(shape) for part, shape in zip(np.split(flat, ends), shapes, strict=False)]
            for flat in (self.memory[0], self._gradient)
        )
        for layer in self._layers[:-1]:
            layer[:-1] = random.normal(0, len(layer) ** -0.5, layer[:-1].shape)

    def _levels(self, situations: np.ndarray) -> list[np.ndarray]:
        levels = [situations]
        for layer in self._layers:
            level = levels[-1] @ layer[:-1]
            level += layer[-1]
            levels.append(level if layer is self._layers[-1] else np.maximum(level, 0, out=level))
        return levels

    def values(self, situations: np.ndarray) -> np.ndarray:
        return self._levels(situations)[-1][:, 0]

    def fit(self, situations: np.ndarray, targets: np.ndarray, random: np.random.Generator) -> None:
        """One pass of least squares over the situations, in a random order."""
        weights, mean, square = self.memory
        for batch in np.array_split(random.permutation(len(targets)), 1 + len(targets) // BATCH):
            *levels, values = self._levels(situations[batch])
            error = (values - targets[batch, None]) / len(batch)
            for level, layer, slope in zip(
                levels[::-1], self._layers[::-1], self._slopes[::-1], strict=True
            ):
                slope[:-1], slope[-1] = level.T @ error, error.sum(axis=0)
                if level is not levels[0]:
                    error = error @ layer[:-1].T * (level > 0)
            mean += 0.1 * (self._gradient - mean)
            square += 0.01 * (self._gradient**2 - square)
            weights -= RATE * mean / (np.sqrt(square) + 1e-8)
