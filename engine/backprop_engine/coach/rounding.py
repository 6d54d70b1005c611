"""How far each value may move when a student rounds to three significant digits."""

import numpy as np

from backprop_engine.arrays import Array
from backprop_engine.network.passes import Network

DIGITS = 3
# Nobody writes out more products than this by hand.
_MOST_PRODUCTS = 20_000


@np.errstate(all="ignore")
def half_unit(values: Array, digits: int = DIGITS) -> Array:
    """Half a unit of each value's significant digit with that number."""
    halves: Array = 5 * 10 ** (np.floor(np.log10(np.abs(values)) + 1e-12) - digits)
    return halves


@np.errstate(all="ignore")
def rounding_error(values: Array) -> Array:
    """How far rounding moves values that are known exactly."""
    unit = 2 * half_unit(values) + 1e-300
    errors: Array = np.abs(np.rint(values / unit) * unit - values)
    return errors


def rounding_bound(values: Array) -> Array:
    """How far it may move values that earlier rounding has moved. A round one stays as it is."""
    halves = half_unit(values)
    return halves * (rounding_error(values) > 1e-6 * halves)


@np.errstate(all="ignore")
def working_bound(kind: str, number: int, network: Network, y: Array) -> Array | None:
    """The same for what is jotted down on the way to a layer's values: products, exps, slopes."""
    layer = network.layers[number - 1]
    if kind == "z":
        return _of_products(layer.inputs, layer.weights)
    if kind == "da" and layer.above:
        return _of_products(layer.above.dz, layer.above.weights.T)
    if kind == "a" and layer.activation.name in ("sigmoid", "softmax"):
        exps = np.exp(layer.z if layer.activation.couples_units else -layer.z)
        return (
            np.abs(layer.a * (1 - layer.a)) * _relative(exps) * (1 + layer.activation.couples_units)
        )
    if kind == "dz" and layer.activation.couples_units:
        return np.abs(layer.dz) * _relative(layer.dz)
    if kind == "dz":
        return np.abs(layer.dz) * _relative(layer.dz / layer.da)
    if kind == "loss":
        terms = network.objective.loss.terms(layer.z, layer.a, y)
        bound: Array = np.linalg.norm(rounding_bound(terms).reshape(1, -1), axis=1)
        return bound * network.objective.share(*y.shape)
    return None


def _relative(values: Array) -> Array:
    relative = rounding_bound(values) / np.abs(values)
    return np.where(relative > 0, relative, 0.0)


def _of_products(left: Array, right: Array) -> Array | None:
    if len(right) == 1 or len(left) * right.size > _MOST_PRODUCTS:
        return None
    bound: Array = np.sqrt(np.square(rounding_bound(left[:, :, np.newaxis] * right)).sum(1))
    return bound
