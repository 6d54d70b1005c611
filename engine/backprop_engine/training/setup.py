"""A lesson and its data, made ready to train: shape, objective, order and starting weights."""

import numpy as np
from msgspec import Struct

from backprop_engine.arrays import Array
from backprop_engine.data.dataset import Dataset
from backprop_engine.errors import InputError
from backprop_engine.lessons.schema import Lesson
from backprop_engine.limits import MAX_BATCH_CELLS, MAX_LAYERS, MAX_PARAMETERS
from backprop_engine.maths.activations import ACTIVATIONS
from backprop_engine.maths.initializers import INITIALIZERS
from backprop_engine.maths.losses import LOSSES
from backprop_engine.maths.streams import Purpose, stream
from backprop_engine.network.objective import Objective
from backprop_engine.network.shape import LayerShape, Shape
from backprop_engine.training.schedule import Schedule


class Setup(Struct, frozen=True, eq=False, weakref=True):
    lesson: Lesson
    dataset: Dataset
    shape: Shape
    objective: Objective
    schedule: Schedule
    start: Array


def set_up(lesson: Lesson, dataset: Dataset, start: Array | None = None) -> Setup:
    """`start` gives the flat starting parameters, in place of the lesson's."""
    training = lesson.training
    shape = shape_of(lesson, dataset.x.shape[1])
    if shape.widths[-1] != dataset.y.shape[1]:
        raise InputError(
            f"layers.{shape.depth}.units is {shape.widths[-1]}, but the target needs "
            f"{dataset.y.shape[1]}. Change the last layer's units."
        )
    schedule = Schedule(
        dataset.train,
        len(dataset.train) if training.batch_size == "all" else training.batch_size,
        lesson.seed if training.shuffle else None,
    )
    if schedule.batch_size * sum(shape.widths[1:]) > MAX_BATCH_CELLS:
        raise InputError(
            f"training.batch_size × the network's units is over the limit of "
            f"{MAX_BATCH_CELLS:,}. Use smaller batches."
        )
    loss = LOSSES[training.loss].for_targets(dataset.y)
    objective = Objective(loss, training.reduction == "mean", training.l1, training.l2)
    with np.errstate(over="ignore"):
        start = (_starting_values(lesson, shape) if start is None else start).astype(lesson.dtype)
    start.flags.writeable = False
    return Setup(lesson, dataset, shape, objective, schedule, start)


def shape_of(lesson: Lesson, inputs: int) -> Shape:
    if len(lesson.layers) > MAX_LAYERS:
        raise InputError(
            f"layers: {len(lesson.layers)} is over the limit. Use {MAX_LAYERS} at most."
        )
    layers: list[LayerShape] = []
    for number, spec in enumerate(lesson.layers, 1):
        start = layers[-1].stop if layers else 0
        activation = ACTIVATIONS[spec.activation]
        layers.append(LayerShape(number, inputs, spec.units, activation, spec.bias, start))
        inputs = spec.units
    count = sum(layer.inputs * layer.units + layer.bias_count for layer in layers)
    if count > MAX_PARAMETERS:
        raise InputError(
            f"layers: {count:,} parameters are over the limit of {MAX_PARAMETERS:,}. "
            "Use fewer units."
        )
    return Shape(tuple(layers))


def _starting_values(lesson: Lesson, shape: Shape) -> Array:
    flat = np.zeros(shape.size)
    for spec, layer in zip(lesson.layers, shape.layers, strict=True):
        if spec.weights is None:
            random = stream(lesson.seed, Purpose.WEIGHTS, layer.number)
            layer.weights(flat)[...] = INITIALIZERS[spec.init](random, layer.inputs, layer.units)
        elif [len(row) for row in spec.weights] == [layer.units] * layer.inputs:
            layer.weights(flat)[...] = spec.weights
        else:
            raise InputError(
                f"layers.{layer.number}.weights does not fit. Give {layer.inputs} rows, one for "
                f"each input, of {layer.units} numbers, one for each unit."
            )
        if layer.bias != "none":
            layer.biases(flat)[...] = spec.biases
    return flat
