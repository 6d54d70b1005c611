"""The lesson `moons` as a whole script in JAX, with each epoch compiled as one loop."""

from itertools import pairwise

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)
draw = np.random.RandomState(0)
angle = np.linspace(0, np.pi, 50)
arc = np.column_stack([np.cos(angle), np.sin(angle)])
order = draw.permutation(100)
x, y = np.vstack([arc, [1, 0.5] - arc])[order], np.eye(2)[order // 50]
sizes = pairwise([2, 128, 128, 128, 128, 2])
layers = [(draw.normal(0, (2 / (n + m)) ** 0.5, (n, m)), np.full(m, 0.01)) for n, m in sizes]


def net_inputs(layers, a):
    for weights, biases in layers:
        z = a @ weights + biases
        a = jax.nn.relu(z)
    return z


def loss(layers, x, y):
    return -(y * jax.nn.log_softmax(net_inputs(layers, x))).sum(-1).mean()


def step(layers, row):
    return jax.tree.map(lambda w, g: w - 0.001 * g, layers, jax.grad(loss)(layers, *row)), None


@jax.jit
def epoch(layers):
    layers, _ = jax.lax.scan(step, layers, (x, y))
    return layers, loss(layers, x, y), jnp.mean(net_inputs(layers, x).argmax(1) == y.argmax(1))


for _ in range(100):
    layers, *scores = epoch(layers)
    print(*map(float, scores))
