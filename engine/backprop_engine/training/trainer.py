"""Takes steps: forward, backward, update. It knows nothing of history."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from backprop_engine.arrays import Array
from backprop_engine.maths.optimizers import OPTIMIZERS, Knobs
from backprop_engine.maths.shortcuts import aligned_zeros
from backprop_engine.network.layer import Layer
from backprop_engine.network.model import Model
from backprop_engine.network.naming import parse_parameter
from backprop_engine.network.step import LayerRecord, Step, Update
from backprop_engine.training.edits import Edit, SetOptimizer, SetParameter, SetRate, edited_inputs
from backprop_engine.training.mistakes import rules_for
from backprop_engine.training.setup import Setup


class State(Struct, frozen=True, eq=False):
    """All that changes in training, as it is on arriving at `step`, before that step's edits."""

    step: int
    parameters: Array
    memory: Array
    optimizer_steps: int
    # Empty unless the lesson trains with mistakes, which may reuse the last step's gradients.
    gradients: Array

    @property
    def nbytes(self) -> int:
        return self.parameters.nbytes + self.memory.nbytes + self.gradients.nbytes


class Trainer:
    """Callers choose how NumPy treats an overflow: see `Timeline`."""

    _memory: Array

    def __init__(self, setup: Setup, edits: Sequence[Edit] = ()) -> None:
        self.setup = setup
        self.edits = edits
        self.step = 1
        self.parameters = aligned_zeros(setup.shape.size, setup.start.dtype)
        self.parameters[...] = setup.start
        self._change = aligned_zeros(setup.shape.size, setup.start.dtype)
        self._edits_in_force: list[Edit] | None = None
        self._configure([])
        self._forget()

    def save(self) -> State:
        gradients = self.model.gradients[: None if self.training.mistakes else 0].copy()
        parameters, memory = self.parameters.copy(), self._memory.copy()
        return State(self.step, parameters, memory, self._optimizer_steps, gradients)

    def restore(self, state: State) -> None:
        self._configure([edit for edit in self.edits if edit.step < state.step])
        self.step, self._optimizer_steps = state.step, state.optimizer_steps
        self.parameters[...] = state.parameters
        self.model.gradients[: len(state.gradients)] = state.gradients
        self._memory = state.memory.copy()

    def apply_edits(self) -> None:
        """Makes the edits of the present step. Making them twice does no harm."""
        for edit in self.edits:
            if edit.step != self.step:
                continue
            self._configure([edit for edit in self.edits if edit.step <= self.step])
            if isinstance(edit, SetOptimizer):
                self._forget()
            elif isinstance(edit, SetParameter):
                shape = self.setup.shape
                self.parameters[shape.slots(parse_parameter(edit.name, shape))] = edit.value

    def train(self, count: int, on_epoch_end: Callable[[], None] = lambda: None) -> Array:
        """Takes `count` steps, none but the first with an edit, and returns their losses."""
        self.apply_edits()
        schedule, model, parameters = self.setup.schedule, self.model, self.parameters
        rows = schedule.rows(self.step, count)
        x = self.x.take(rows, 0).astype(parameters.dtype, copy=False)
        y = self.setup.dataset.y.take(rows, 0).astype(parameters.dtype, copy=False)
        # The outputs are kept so that all the losses can be worked out at once.
        z, a, bounds = np.empty_like(y), np.empty_like(y), [0]
        change, compute_change = self._change, self.optimizer.change
        if count > 1 and self.optimizer.may_overwrite and not self.training.mistakes:
            # Nobody will look at these gradients, and one array less fits the cache better.
            change = model.gradients
        start, left_in_epoch = 0, schedule.row_count - schedule.rows_before(self.step)

        for _ in range(count):
            size = schedule.batch_size if schedule.batch_size < left_in_epoch else left_in_epoch
            batch, network = slice(start, start + size), model.network(size)
            network.forward(x[batch])
            network.backward(y[batch])
            self._optimizer_steps += 1
            compute_change(model.gradients, self._memory, self._optimizer_steps, self.knobs, change)
            if self._update_factors is not None:
                change *= self._update_factors
            parameters -= change

            z[batch], a[batch] = network.output.z, network.output.a
            start, left_in_epoch = start + size, left_in_epoch - size
            bounds.append(start)
            if not left_in_epoch:
                left_in_epoch = schedule.row_count
                on_epoch_end()

        self.step += count
        return model.objective.batch_losses(z, a, y, np.array(bounds))

    def record(self) -> Step:
        """Takes one step, and keeps a copy of every number in it."""
        self.apply_edits()
        setup, before = self.setup, self.save()
        rows = setup.schedule.rows(self.step)
        y = setup.dataset.y[rows].astype(self.parameters.dtype)
        with np.errstate(all="ignore"):
            (loss,) = self.train(1)
            network = self.model.network(len(rows))
            network.start_from_loss(y)
            penalty = setup.objective.penalty(setup.shape, before.parameters)
        after = self.save()
        return Step(
            number=before.step,
            epoch=setup.schedule.epoch_of(before.step),
            rows=rows,
            shape=setup.shape,
            objective=setup.objective,
            mistakes=self.training.mistakes,
            layers=tuple(
                LayerRecord(*map(_frozen, (layer.inputs, layer.z, layer.a, layer.da, layer.dz)))
                for layer in network.layers
            ),
            y=y,
            loss=float(loss),
            penalty=penalty,
            parameters=_frozen(before.parameters, copy=False),
            gradients=_frozen(self.model.gradients),
            new_parameters=_frozen(after.parameters, copy=False),
            update=Update(
                self.optimizer, self.knobs, after.optimizer_steps, before.memory, after.memory
            ),
        )

    def is_finite(self) -> bool:
        return bool(np.isfinite(self.parameters).all() and np.isfinite(self._memory).all())

    def _coming_change(self, layer: Layer) -> Array:
        count, memory = self._optimizer_steps + 1, self._memory
        return Update(self.optimizer, self.knobs, count, memory, memory).weight_change(layer)

    def _forget(self) -> None:
        size = (len(self.optimizer.remembers), len(self.parameters))
        self._memory = np.zeros(size, self.parameters.dtype)
        self._optimizer_steps = 0

    def _configure(self, edits: list[Edit]) -> None:
        """Works out the settings and the data that hold once `edits` are made."""
        if edits == self._edits_in_force:
            return
        setup, is_first = self.setup, self._edits_in_force is None
        self._edits_in_force = edits
        training, self.x = setup.lesson.training, edited_inputs(setup.dataset.x, edits)
        for edit in edits:
            if isinstance(edit, SetRate):
                training = replace(training, learning_rate=edit.value)
            elif isinstance(edit, SetOptimizer):
                training = replace(training, optimizer=edit.name)
        self.training, self.optimizer = training, OPTIMIZERS[training.optimizer]
        epsilon = training.epsilon or self.optimizer.epsilon
        self.knobs = Knobs(training.learning_rate, training.momentum, *training.betas, epsilon)
        rules = rules_for(training, setup.shape, self._coming_change)
        model = Model(setup.shape, setup.objective, self.parameters, rules)
        if not is_first:
            model.gradients[...] = self.model.gradients
        self.model: Model = model
        self._update_factors = update_factors(model, training.learning_rate)


def update_factors(model: Model, rate: float) -> Array | None:
    """What each parameter's change is multiplied by: 0 for a frozen bias. None if all are 1."""
    factors = np.empty_like(model.parameters)
    for layer, rules in zip(model.shape.layers, model.rules, strict=True):
        factors[layer.start : layer.stop] = rules.update_factor(rate)
        if layer.bias == "frozen":
            layer.biases(factors).fill(0)
    return None if (factors == 1).all() else factors


def _frozen(values: Array, copy: bool = True) -> Array:
    values = values.copy() if copy else values
    values.flags.writeable = False
    return values
