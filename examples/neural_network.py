"""Trains a small network to tell three spirals apart, with backpropagation and Adam on shuffled batches."""

import sys

import warpline.numpy as np

CLASSES, HIDDEN, BATCHES, LEARNING_RATE = 3, 64, 4, 0.03


def main(points: int = 1_000_000, epochs: int = 10) -> dict[str, object]:
    rng = np.random.default_rng(0)
    labels = rng.integers(0, CLASSES, points)
    radius = rng.uniform(0.1, 1, points)
    angle = 2 * np.pi * labels / CLASSES + 4 * radius + rng.normal(0, 0.2, points)
    x = np.column_stack([radius * np.sin(angle), radius * np.cos(angle)])
    x = (x - x.mean(axis=0)) / x.std(axis=0)

    w1, b1 = rng.standard_normal((2, HIDDEN)), np.zeros(HIDDEN)
    w2, b2 = rng.standard_normal((HIDDEN, CLASSES)) / np.sqrt(HIDDEN), np.zeros(CLASSES)
    parameters = [w1, b1, w2, b2]
    means = [np.zeros_like(p) for p in parameters]
    squares = [np.zeros_like(p) for p in parameters]

    losses = []
    for _ in range(epochs):
        for batch in np.array_split(rng.permutation(points), BATCHES):
            inputs, rows = x[batch], np.arange(len(batch))
            hidden = np.maximum(inputs @ w1 + b1, 0)
            scores = hidden @ w2 + b2
            probabilities = np.exp(scores - scores.max(axis=1, keepdims=True))
            probabilities /= probabilities.sum(axis=1, keepdims=True)
            losses.append(-np.log(probabilities[rows, labels[batch]]).mean())

            d_scores = probabilities
            d_scores[rows, labels[batch]] -= 1
            d_scores /= len(batch)
            d_hidden = d_scores @ w2.T
            d_hidden[hidden <= 0] = 0
            gradients = [inputs.T @ d_hidden, d_hidden.sum(axis=0), hidden.T @ d_scores, d_scores.sum(axis=0)]

            step = len(losses)
            for p, g, m, v in zip(parameters, gradients, means, squares, strict=True):
                m += 0.1 * (g - m)
                v += 0.001 * (g**2 - v)
                p -= LEARNING_RATE * (m / (1 - 0.9**step)) / (np.sqrt(v / (1 - 0.999**step)) + 1e-8)

    predicted = np.argmax(np.maximum(x @ w1 + b1, 0) @ w2 + b2, axis=1)
    return {
        "loss at the end of each epoch": np.array(losses)[BATCHES - 1 :: BATCHES],
        "accuracy": np.mean(predicted == labels),
        "confusion": np.bincount(CLASSES * labels + predicted, minlength=CLASSES**2).reshape(CLASSES, CLASSES),
    }


if __name__ == "__main__":
    for name, value in main(*map(int, sys.argv[1:])).items():
        print(f"{name}: {value}")
