"""A small neural network in floats: a coach's critic, or a skill that is being trained.

It learns by SOAP (Vyas and others, 2024), which is Adam along the principal axes of each layer's
gradients. On networks this small, that costs little more than Adam, and needs far fewer steps.
"""

from itertools import pairwise

import numpy as np

NEW_AXES_EVERY = 25  # steps


class _Layer:
    """The last row of `weights` has the biases."""

    @staticmethod
    def shapes(below: int, above: int) -> list[tuple[int, int]]:
        return [(below + 1, above)] * 3 + [(below + 1, below + 1), (above, above)] * 2

    def __init__(self, arrays: list[np.ndarray]) -> None:
        self.weights, self._mean, self._square = arrays[:3]
        self._spreads, self._axes = arrays[3:5], arrays[5:]

    def descend(self, gradient: np.ndarray, rate: float, step: int) -> None:
        for spread, axes, side in zip(
            self._spreads, self._axes, (gradient, gradient.T), strict=True
        ):
            spread += 0.02 * (side @ side.T - spread)
            if step % NEW_AXES_EVERY == 0 or step < 4:
                axes[:] = np.linalg.eigh(spread / (spread.max() + 1e-30))[1]
        rows, columns = self._axes
        self._mean += max(0.1, 1 / (step + 1)) * (gradient - self._mean)
        turned = rows.T @ gradient @ columns
        self._square += max(0.02, 1 / (step + 1)) * (turned * turned - self._square)
        move = rows.T @ self._mean @ columns / (np.sqrt(self._square) + 1e-8)
        self.weights -= rate * (rows @ np.clip(move, -1, 1) @ columns.T)


class Perceptron:
    """Rectified layers, and then a linear one that starts at zero."""

    def __init__(self, sizes: tuple[int, ...], random: np.random.Generator) -> None:
        shapes = [_Layer.shapes(*pair) for pair in pairwise(sizes)]
        # All that it has learned, in one array that is easy to save. The last number counts steps.
        self.parameters = np.zeros(int(np.prod(shapes, axis=2).sum()) + 1, np.float32)
        self._layers, rest = [], self.parameters
        for of_layer in shapes:
            *arrays, rest = np.split(rest, np.prod(of_layer, axis=1).cumsum())
            self._layers.append(_Layer(list(map(np.reshape, arrays, of_layer))))
        self.weights = [layer.weights for layer in self._layers]
        for weights in self.weights[:-1]:
            weights[:-1] = random.normal(0, len(weights) ** -0.5, weights[:-1].shape)

    def activations(self, inputs: np.ndarray) -> list[np.ndarray]:
        """Of each layer, from the inputs to the outputs, with a row for each row of `inputs`."""
        activations = [inputs]
        for weights in self.weights:
            activation = activations[-1] @ weights[:-1]
            activation += weights[-1]
            if weights is not self.weights[-1]:
                np.maximum(activation, 0, out=activation)
            activations.append(activation)
        return activations

    def outputs(self, inputs: np.ndarray) -> np.ndarray:
        parts = np.array_split(inputs, 1 + len(inputs) // 1024)  # each stays in the cache
        return np.concatenate([self.activations(part)[-1] for part in parts])

    def descend(self, activations: list[np.ndarray], errors: np.ndarray, rate: float) -> None:
        """Take a step against `errors`, which are a loss's gradient at each output."""
        ones = np.ones((1, len(errors)), np.float32)
        for below, layer in zip(activations[-2::-1], self._layers[::-1], strict=True):
            gradient = np.vstack([below.T @ errors, ones @ errors]) / len(errors)
            if layer is not self._layers[0]:
                errors = errors @ layer.weights[:-1].T
                errors *= below > 0
            layer.descend(gradient, rate, int(self.parameters[-1]))
        self.parameters[-1] += 1

    def fit(
        self,
        inputs: np.ndarray,
        targets: np.ndarray,
        random: np.random.Generator,
        rate: float = 1e-3,
    ) -> None:
        """One pass of least squares over the inputs, in a random order."""
        for batch in batches(len(targets), 1024, random):
            activations = self.activations(inputs[batch])
            self.descend(activations, activations[-1] - targets[batch], rate)


def batches(count: int, size: int, random: np.random.Generator) -> list[np.ndarray]:
    return np.array_split(random.permutation(count), 1 + count // size)
