"""The small rules that backpropagation is made of. `passes.py` puts them in order.

Each writes into a buffer: `x.dot(w, out)` is `out = x @ w`. A student's mistake is one of these
rules replaced, so wrong arithmetic runs through the same passes as right arithmetic.
"""

from collections.abc import Callable

import numpy as np
from msgspec import Struct

from backprop_engine.arrays import Array
from backprop_engine.maths.activations import Activation
from backprop_engine.maths.losses import Loss
from backprop_engine.network.layer import Layer


def net_input(layer: Layer) -> None:
    """z = inputs · W + b"""
    layer.inputs.dot(layer.weights, layer.z)
    layer.z += layer.biases


def loss_slope(loss: Loss, layer: Layer, y: Array) -> None:
    """da = ∂loss/∂a, at the output"""
    loss.slope(layer.z, layer.a, y, layer.da)


def slope_point(layer: Layer) -> tuple[Array, Array]:
    """The activation's slope is taken at the z and a of the forward pass."""
    return layer.z, layer.a


def through_activation(activation: Activation, z: Array, a: Array, da: Array, dz: Array) -> None:
    """dz = da × f′(z)"""
    if activation.couples_units:
        # Softmax: dz[j] = Σₖ da[k] × ∂a[k]/∂z[j] = a[j] × (da[j] − Σₖ da[k] × a[k])
        np.multiply(a, da - np.add.reduce(da * a, 1, keepdims=True), dz)
    elif activation.name == "identity":
        dz[...] = da
    else:
        activation.slope(z, a, dz)
        dz *= da


def gradient_inputs(layer: Layer) -> Array:
    """∂z/∂W is what came into the layer."""
    return layer.inputs


def gradients(layer: Layer, inputs: Array) -> None:
    """dW = inputsᵀ · dz and db = 1ᵀ · dz: the products add up the batch's rows."""
    inputs.T.dot(layer.dz, layer.weight_gradients)
    bias = layer.shape.bias
    if bias == "shared":
        layer.bias_gradients.fill(layer.dz.sum())
    elif bias != "none":
        layer.ones.dot(layer.dz, layer.bias_gradients)


def penalty_slope(weights: Array, l1: float, l2: float) -> Array:
    """The derivative of l1·Σ|w| + ½·l2·Σw²"""
    return l1 * np.sign(weights) + l2 * weights if l1 else l2 * weights


def back_weights(layer: Layer) -> Array:
    """The error goes back through the weights of the forward pass, transposed."""
    return layer.weights.T


class Rules(Struct, frozen=True):
    """The rules that one layer follows."""

    net_input: Callable[[Layer], None] = net_input
    loss_slope: Callable[[Loss, Layer, Array], None] = loss_slope
    slope_point: Callable[[Layer], tuple[Array, Array]] = slope_point
    through_activation: Callable[[Activation, Array, Array, Array, Array], None] = (
        through_activation
    )
    gradient_inputs: Callable[[Layer], Array] = gradient_inputs
    gradients: Callable[[Layer, Array], None] = gradients
    penalty_slope: Callable[[Array, float, float], Array] = penalty_slope
    back_weights: Callable[[Layer], Array] = back_weights
    # Factors on the loss's slope and on the update, each given the number of rows or the rate.
    error_factor: Callable[[int], float] = lambda rows: 1.0
    update_factor: Callable[[float], float] = lambda rate: 1.0

    @property
    def has_true_slopes(self) -> bool:
        """Only then may a cross-entropy and its activation collapse to a − y."""
        own = (self.loss_slope, self.slope_point, self.through_activation)
        return own == (loss_slope, slope_point, through_activation)


TRUE_RULES = Rules()
