"""The rules that each layer follows under a lesson's `training.mistakes`."""

from backprop_engine.errors import InputError
from backprop_engine.lessons.schema import TrainingSpec
from backprop_engine.network.rules import TRUE_RULES, Rules
from backprop_engine.network.shape import Shape


def rules_for(training: TrainingSpec, shape: Shape) -> tuple[Rules, ...]:
    if training.mistakes:
        raise InputError("training.mistakes is not supported. Remove the key.")
    return (TRUE_RULES,) * shape.depth
