"""A backward pass for `moons` with the four mistakes of `moons-bugs`."""

import numpy as np


def softmax(z):
    powers = np.exp(z - z.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


def gradients(weights, biases, x, y):
    inputs = [x]
    for w, b in zip(weights[:-1], biases[:-1], strict=True):
        inputs.append(np.maximum(inputs[-1] @ w + b, 0))
    p = softmax(inputs[-1] @ weights[-1] + biases[-1])
    errors = [(p - y) * softmax(p) * (1 - softmax(p))]
    for w, below in zip(weights[:0:-1], inputs[:0:-1], strict=True):
        errors.insert(0, errors[0] @ w.T * (below > 0))
    inputs[0] = p
    return [a.T @ e for a, e in zip(inputs, errors, strict=True)], [e.sum(0) for e in errors]
