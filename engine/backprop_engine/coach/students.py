"""Each student's own starting numbers: small, round, and good at showing up a mistake."""

import hashlib
import re

import numpy as np
from msgspec.structs import replace

from backprop_engine.arrays import Array
from backprop_engine.coach.asking import asked
from backprop_engine.errors import InputError
from backprop_engine.lessons.schema import Lesson, TrainingSpec
from backprop_engine.maths.streams import Purpose, stream
from backprop_engine.network.model import Model
from backprop_engine.network.objective import Objective
from backprop_engine.network.shape import Shape
from backprop_engine.training.forms import Context
from backprop_engine.training.mistakes import rules_with, variants
from backprop_engine.training.run import Run

_ID = re.compile(r"[a-z0-9][a-z0-9._-]{0,99}", re.IGNORECASE | re.ASCII)

# A change to anything below gives students other numbers than those on their sheets.
_COMMON = (
    *("updated-weights", "missing-slope", "slope-at-output", "slope-formula-on-net"),
    *("softmax-diagonal", "wrong-loss-slope", "single-path", "transposed-weights"),
    *("wrong-layer-input", "net-as-input", "missing-bias"),
)
_MOST_DRAWS, _MOST_ROWS = 32, 16
# Draws × parameters. A large network has so many paths that any draw shows a mistake somewhere.
_EFFORT = 20_000
# Draws are judged at this rate and not the lesson's, so that --lr leaves a student's numbers alone.
_RATE = 0.25
_CLEARLY_APART, _SMALLEST_GRADIENT = 0.05, 1e-3


def student_id(text: str) -> str:
    """The one spelling of an ID, which is safe as a file's name."""
    if not _ID.fullmatch(text):
        raise InputError(
            f"{text!r:.60} is not a student ID. Use up to 100 of the letters a to z, digits, "
            "and . _ - after the first."
        )
    return text.lower()


def for_student(run: Run, student: str) -> Run:
    """The same lesson at step 1, with this student's weights and biases written into it."""
    digest = hashlib.sha256(student_id(student).encode()).digest()
    random = stream(run.lesson.seed, Purpose.STUDENT, int.from_bytes(digest[:16]))
    rows = run.schedule.rows(1)[:_MOST_ROWS]
    x, y = run.dataset.x[rows], run.dataset.y[rows]
    count = min(max(_EFFORT // run.shape.size, 1), _MOST_DRAWS)
    input_size = float(np.sqrt(np.mean(np.square(np.clip(x, -1e6, 1e6)))))
    draws = [_draw(random, run.shape, input_size) for _ in range(count)]
    best = min(draws, key=_Judge(run, x, y).faults) if count > 1 else draws[0]
    return Run(_starting_from(run.lesson, run.shape, best), run.dataset, best)


def _draw(random: np.random.RandomState, shape: Shape, input_size: float) -> Array:
    def hundredths(most: int, *size: int) -> Array:
        sizes = random.randint(max(most // 6, 1), most + 1, size, dtype=np.int32)
        values: Array = np.where(random.random_sample(size) < 0.5, -sizes, sizes) / 100
        return values

    flat = np.zeros(shape.size)
    for layer in shape.layers:
        # Many or large inputs get smaller weights, so that no activation levels off.
        reach = (6 / layer.inputs) ** 0.5 / (max(input_size, 1) if layer.number == 1 else 1)
        most = min(max(round(100 * reach), 5), 95)
        layer.weights(flat)[...] = hundredths(most, layer.inputs, layer.units)
        if layer.bias_count:
            layer.biases(flat)[...] = hundredths(min(most, 60), layer.bias_count)
    return flat


class _Judge:
    """Works out the first step's weight gradients rightly, and with each common mistake."""

    def __init__(self, run: Run, x: Array, y: Array) -> None:
        shape, self._x, self._y = run.shape, x, y
        training = TrainingSpec(loss=run.lesson.training.loss, learning_rate=_RATE)
        context = Context(training, shape, lambda layer: _RATE * layer.weight_gradients)
        mistakes = [each for name in _COMMON for each in list(variants(name, "", context))[:1]]
        self._parameters = np.zeros(shape.size)
        objective = Objective(run.setup.objective.loss)
        self._models = [
            Model(shape, objective, self._parameters, rules_with(chosen, context))
            for chosen in [[], *([each] for each in mistakes)]
        ]
        self._weights = np.concatenate([np.arange(n.start, n.bias_start) for n in shape.layers])
        # What the lesson asks for should not sit behind a unit that is off.
        wanted = asked(run) if run.lesson.practice.ask else []
        self._asked_units = {(each.layer, each.unit) for each in wanted if each.layer}
        self._asked_units |= {(q.layer - 1, q.source) for q in wanted if q.source and q.layer > 1}

    @np.errstate(all="ignore")
    def faults(self, draw: Array) -> tuple[int, ...]:
        """Counts, the gravest first. Those that no draw can avoid are the same for all."""
        self._parameters[...] = draw
        networks = [model.network(len(self._x)) for model in self._models]
        for network in networks:
            network.forward(self._x)
            network.backward(self._y)
        layers = networks[0].layers
        silent = sum(layers[n - 1].dz[0, unit - 1] == 0 for n, unit in self._asked_units)

        gradients = np.array([model.gradients[self._weights] for model in self._models])
        gaps, sizes = np.abs(gradients[:, np.newaxis] - gradients), np.abs(gradients)
        near = gaps <= _CLEARLY_APART * np.maximum(sizes[:, np.newaxis], sizes)
        almost = near & (gaps > 1e-12)
        unclear = almost[0].any(0) | ~(sizes[0] >= _SMALLEST_GRADIENT)
        same = near.all(2)
        return tuple(map(int, (silent, same[0].sum(), same.sum(), unclear.sum(), almost.sum())))


def _starting_from(lesson: Lesson, shape: Shape, flat: Array) -> Lesson:
    layers = []
    for spec, layer in zip(lesson.layers, shape.layers, strict=True):
        biases = tuple(layer.biases(flat).tolist())
        weights = tuple(map(tuple, layer.weights(flat).tolist()))
        layers.append(
            replace(spec, weights=weights, biases=biases if layer.bias_count > 1 else biases[0])
        )
    return replace(lesson, layers=tuple(layers))
