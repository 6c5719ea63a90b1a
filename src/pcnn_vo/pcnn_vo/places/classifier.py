"""The multi-layer perceptron that names a scene from its signature. It is small enough to need no torch."""

from typing import NamedTuple

import numpy as np

from ccn_vo_common.arrays import Array

HIDDEN = 128
_BATCH = 128
_EPOCHS = 25
_FEWEST_STEPS = 600
_RATE = 4e-3
_INPUT_NOISE = 0.5


class Classifier(NamedTuple):
    hidden_weights: Array
    hidden_bias: Array
    output_weights: Array
    output_bias: Array

    def probabilities(self, signatures: Array) -> Array:
        return self._layers(signatures)[1]

    def _layers(self, signatures: Array) -> tuple[Array, Array]:
        hidden = np.maximum(signatures @ self.hidden_weights + self.hidden_bias, 0)
        logits = hidden @ self.output_weights + self.output_bias
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return hidden, odds / odds.sum(axis=-1, keepdims=True)

    def _gradients(self, signatures: Array, labels: Array) -> tuple[Array, ...]:
        """Of the cross-entropy, in the order of the fields."""
        hidden, error = self._layers(signatures)
        error[np.arange(len(labels)), labels] -= 1
        hidden_error = error @ self.output_weights.T * (hidden > 0)
        return signatures.T @ hidden_error, hidden_error.sum(axis=0), hidden.T @ error, error.sum(axis=0)


def train(signatures: Array, labels: Array, classes: int) -> Classifier:
    """Adam on standardised, noisy inputs. The standardisation ends up inside the first layer."""
    random = np.random.default_rng(0)
    mean, spread = signatures.mean(axis=0), signatures.std(axis=0) + np.float32(1e-3)
    inputs, length = (signatures - mean) / spread, signatures.shape[1]
    model = Classifier(
        random.standard_normal((length, HIDDEN), np.float32) / np.float32(length**0.5),
        np.zeros(HIDDEN, np.float32),
        np.zeros((HIDDEN, classes), np.float32),
        np.zeros(classes, np.float32),
    )
    moments = [(np.zeros_like(weights), np.zeros_like(weights)) for weights in model]
    steps = max(_EPOCHS * len(inputs) // _BATCH, _FEWEST_STEPS)
    for step in range(steps):
        batch = random.integers(len(inputs), size=_BATCH)
        noisy = inputs[batch] + np.float32(_INPUT_NOISE) * random.standard_normal((_BATCH, length), np.float32)
        rate = _RATE * (1 - step / steps) * (1 - 0.99 ** (step + 1)) ** 0.5
        for weights, gradient, (first, second) in zip(
            model, model._gradients(noisy, labels[batch]), moments, strict=True
        ):
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            weights -= rate * first / (np.sqrt(second) + 1e-6)
    scaled = model.hidden_weights / spread[:, None]
    return model._replace(hidden_weights=scaled, hidden_bias=model.hidden_bias - mean @ scaled)
