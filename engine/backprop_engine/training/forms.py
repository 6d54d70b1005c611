"""The ways to make each mistake: the rule that is replaced, and the layers where that can happen.

A lesson that names a mistake gets the first form that fits it. Diagnosis tries them all.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from backprop_engine.arrays import Array
from backprop_engine.lessons.schema import TrainingSpec
from backprop_engine.network import wrong_rules as wrong
from backprop_engine.network.layer import Layer
from backprop_engine.network.rules import Rules
from backprop_engine.network.shape import LayerShape, Shape


class Context(NamedTuple):
    training: TrainingSpec
    shape: Shape
    # What the optimizer would subtract from a layer's weights, given their gradients.
    change: Callable[[Layer], Array]


Condition = Callable[[LayerShape, Context], object]


class Form(NamedTuple):
    name: str
    # It ends "You get this if …", and {n} is the layer's number, or nothing for several.
    clause: str
    rewrite: Callable[[Rules, Context], Rules]
    applies: Condition


def _form(name: str, clause: str, rule: Callable[[Rules], Rules], *conditions: Condition) -> Form:
    return Form(
        name,
        clause,
        lambda rules, context: rule(rules),
        lambda layer, context: all(holds(layer, context) for holds in conditions),
    )


def _is_output(layer: LayerShape, context: Context) -> bool:
    return layer.number == context.shape.depth


def _passes_back(layer: LayerShape, context: Context) -> bool:
    return layer.number > 1


def _forks(layer: LayerShape, context: Context) -> bool:
    return layer.number > 1 and layer.units > 1


def _is_square(layer: LayerShape, context: Context) -> bool:
    return layer.inputs == layer.units


def _has_bias(layer: LayerShape, context: Context) -> bool:
    return layer.bias != "none"


def _loss(*names: str) -> Condition:
    return lambda layer, context: context.training.loss in names


def _activation(*names: str) -> Condition:
    return lambda layer, context: layer.activation.name in names


def _batches(reduction: str) -> Condition:
    return lambda _, c: c.training.batch_size != 1 and c.training.reduction == reduction


def _scaled(name: str, clause: str, factor: Callable[[int], float], *conditions: Condition) -> Form:
    return _form(name, clause, partial(wrong.scaled_error, factor=factor), _is_output, *conditions)


FORMS = (
    Form(
        "updated-weights",
        "the error goes back through W{n} after its update",
        lambda rules, c: wrong.back_after_update(rules, c.training.learning_rate, c.change),
        _passes_back,
    ),
    _form(
        "missing-slope",
        "the slope f′(z{n}) is left out",
        wrong.without_slope,
        lambda layer, context: layer.activation.name != "identity",
    ),
    _form(
        "slope-at-output",
        "the slope is taken at a{n} in place of z{n}",
        wrong.slope_at_output,
        _activation("sigmoid", "tanh", "elu", "softplus", "silu", "softmax"),
    ),
    _form(
        "slope-formula-on-net",
        "z{n} goes into the slope's formula in place of a{n}",
        wrong.net_in_place_of_output,
        _activation("sigmoid", "tanh", "softmax"),
    ),
    _form(
        "softmax-diagonal",
        "softmax's slope is p(1 − p), with no cross terms",
        wrong.without_cross_terms,
        _activation("softmax"),
    ),
    _form(
        "wrong-loss-slope",
        "a − y is taken for the slope of the cross-entropy",
        wrong.from_plain_error,
        _is_output,
        _loss("cross_entropy", "binary_cross_entropy"),
    ),
    _scaled("flipped-sign", "the loss's slope has its sign reversed", lambda rows: -1),
    _scaled("factor-two", "the square's 2 is dropped", lambda rows: 0.5, _loss("mse", "sse")),
    _scaled("factor-two", "the loss's ½ is dropped", lambda rows: 2, _loss("half_sse")),
    _scaled("factor-two", "there is one 2 too many", lambda rows: 2, _loss("mse", "sse")),
    _scaled("factor-two", "there is one ½ too many", lambda rows: 0.5, _loss("half_sse")),
    _scaled("batch-scale", "the batch's rows are summed", lambda rows: rows, _batches("mean")),
    _scaled("batch-scale", "the batch's rows are averaged", lambda rows: 1 / rows, _batches("sum")),
    _form(
        "single-path",
        "the error goes back through W{n} from the first unit only",
        partial(wrong.back_along_one_path, unit=lambda sources: 0),
        _forks,
    ),
    _form(
        "single-path",
        "the error goes back through W{n} from the last unit only",
        partial(wrong.back_along_one_path, unit=lambda sources: -1),
        _forks,
    ),
    _form(
        "single-path",
        "the error goes back through the diagonal of W{n} only",
        partial(wrong.back_along_one_path, unit=lambda sources: sources),
        _passes_back,
        lambda layer, context: layer.units >= layer.inputs > 1,
    ),
    _form(
        "transposed-weights",
        "the error goes back through W{n} with rows and columns swapped",
        wrong.back_untransposed,
        _forks,
        _is_square,
    ),
    _form(
        "wrong-layer-input",
        "dW{n} uses the network's output (index −1) in place of x",
        wrong.times_network_output,
        lambda layer, context: layer.number == 1 and layer.inputs == context.shape.widths[-1],
    ),
    _form(
        "wrong-layer-input",
        "dW{n} uses the layer's own output in place of its input",
        wrong.times_own_output,
        _is_square,
    ),
    _form(
        "wrong-layer-input",
        "dW{n} uses the input of the layer before",
        wrong.times_earlier_input,
        _passes_back,
        lambda layer, context: layer.inputs == context.shape.widths[layer.number - 2],
    ),
    _form(
        "net-as-input",
        "dW{n} uses the z of the layer before in place of its a",
        wrong.times_net_input,
        _passes_back,
        lambda layer, context: context.shape.layer(layer.number - 1).activation.name != "identity",
    ),
    _form("missing-bias", "b{n} is left out of z{n}", wrong.without_bias, _has_bias),
    _form("untrained-bias", "b{n} gets no gradient", wrong.without_bias_gradients, _has_bias),
    _form("stale-gradients", "the gradients are added to the previous ones", wrong.never_cleared),
    _form(
        "missing-penalty",
        "the penalty's slope is left out",
        wrong.without_penalty,
        lambda layer, context: context.training.l1 or context.training.l2,
    ),
    _form(
        "gradient-ascent",
        "the update adds the gradient",
        partial(wrong.scaled_update, factor=lambda rate: -1),
    ),
    _form(
        "missing-rate",
        "the learning rate is left out",
        partial(wrong.scaled_update, factor=lambda rate: 1 / (rate or 1)),
    ),
)
