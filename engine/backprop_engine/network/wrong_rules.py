"""The rules of `rules.py` as students get them wrong. `training/mistakes.py` names them.

Each function takes a layer's rules and gives them back with one replaced. Where it can, it builds
on the rule that was there, so that mistakes combine.
"""

from collections.abc import Callable

import numpy as np
from msgspec.structs import replace

from backprop_engine.arrays import Array, Indices
from backprop_engine.maths.activations import Activation
from backprop_engine.network.layer import Layer
from backprop_engine.network.rules import Rules


def without_bias(rules: Rules) -> Rules:
    def net_input(layer: Layer) -> None:
        layer.inputs.dot(layer.weights, layer.z)

    return replace(rules, net_input=net_input)


def from_plain_error(rules: Rules) -> Rules:
    return replace(rules, loss_slope=lambda loss, layer, y: np.copyto(layer.da, layer.a - y))


def scaled_error(rules: Rules, factor: Callable[[int], float]) -> Rules:
    """`factor` is given the number of rows."""
    return replace(rules, error_factor=lambda rows: rules.error_factor(rows) * factor(rows))


def slope_at_output(rules: Rules) -> Rules:
    def slope_point(layer: Layer) -> tuple[Array, Array]:
        twice = np.empty_like(layer.a)
        layer.activation.apply(layer.a, twice)
        return layer.a, twice

    return replace(rules, slope_point=slope_point)


def net_in_place_of_output(rules: Rules) -> Rules:
    return replace(rules, slope_point=lambda layer: (layer.z, layer.z))


def without_slope(rules: Rules) -> Rules:
    return replace(rules, through_activation=lambda activation, z, a, da, dz: np.copyto(dz, da))


def without_cross_terms(rules: Rules) -> Rules:
    def through_activation(
        activation: Activation, z: Array, a: Array, da: Array, dz: Array
    ) -> None:
        activation.slope(z, a, dz)
        dz *= da

    return replace(rules, through_activation=through_activation)


def times_network_output(rules: Rules) -> Rules:
    def gradient_inputs(layer: Layer) -> Array:
        return gradient_inputs(layer.above) if layer.above else layer.a

    return replace(rules, gradient_inputs=gradient_inputs)


def times_own_output(rules: Rules) -> Rules:
    return replace(rules, gradient_inputs=lambda layer: layer.a)


def times_earlier_input(rules: Rules) -> Rules:
    return replace(rules, gradient_inputs=lambda layer: (layer.below or layer).inputs)


def times_net_input(rules: Rules) -> Rules:
    return replace(rules, gradient_inputs=lambda layer: (layer.below or layer).z)


def without_bias_gradients(rules: Rules) -> Rules:
    def gradients(layer: Layer, inputs: Array) -> None:
        rules.gradients(layer, inputs)
        layer.bias_gradients.fill(0.0)

    return replace(rules, gradients=gradients)


def never_cleared(rules: Rules) -> Rules:
    def gradients(layer: Layer, inputs: Array) -> None:
        weights, biases = layer.weight_gradients.copy(), layer.bias_gradients.copy()
        rules.gradients(layer, inputs)
        layer.weight_gradients += weights
        layer.bias_gradients += biases

    return replace(rules, gradients=gradients)


def without_penalty(rules: Rules) -> Rules:
    return replace(rules, penalty_slope=lambda weights, l1, l2: np.zeros_like(weights))


def back_after_update(rules: Rules, rate: float, change: Callable[[Layer], Array]) -> Rules:
    """`change` is what the optimizer would subtract from a layer's weights."""
    factor = rules.update_factor(rate)
    return replace(rules, back_weights=lambda layer: (layer.weights - factor * change(layer)).T)


def back_untransposed(rules: Rules) -> Rules:
    return replace(rules, back_weights=lambda layer: rules.back_weights(layer).T)


def back_along_one_path(rules: Rules, unit: Callable[[Indices], Indices | int]) -> Rules:
    """`unit` says which of the layer's units each of its inputs hears from."""

    def back_weights(layer: Layer) -> Array:
        weights, sources = rules.back_weights(layer), np.arange(layer.shape.inputs)
        kept = np.zeros_like(weights)
        kept[unit(sources), sources] = weights[unit(sources), sources]
        return kept

    return replace(rules, back_weights=back_weights)


def scaled_update(rules: Rules, factor: Callable[[float], float]) -> Rules:
    """`factor` is given the learning rate."""
    return replace(rules, update_factor=lambda rate: rules.update_factor(rate) * factor(rate))
