"""How each kind of breakpoint finds its step."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from backprop_engine.arrays import Indices
from backprop_engine.debugging.survey import Relus
from backprop_engine.debugging.work import Scout, Work
from backprop_engine.network.quantity import LOSS, Quantity
from backprop_engine.text import number
from backprop_engine.training.timeline import Timeline


class Search(NamedTuple):
    timeline: Timeline
    position: int
    last: int
    value: float
    parameter: Quantity | None


class Stop(NamedTuple):
    """Where to go and what to look at there. `row` counts from 0 within the step's batch."""

    step: int
    reason: str
    quantity: Quantity | None = None
    row: int = 0
    hit: bool = True


Searcher = Callable[[Search], Work[Stop | None]]
Comparison = Callable[[float, float], bool]
_STEPS_BETWEEN_PAUSES = 32


def score(name: str, passes: Comparison) -> Searcher:
    return lambda search: _by_epoch(search, name, lambda now, before: passes(now, search.value))


def rise(name: str) -> Searcher:
    return lambda search: _by_epoch(search, name, lambda now, before: now > before)


def _by_epoch(search: Search, name: str, holds: Comparison) -> Work[Stop | None]:
    timeline, schedule = search.timeline, search.timeline.setup.schedule
    for epoch in range(schedule.epoch_of(search.position), schedule.epoch_of(search.last)):
        step = schedule.first_step(epoch + 1)
        if timeline.reached < step:
            yield from timeline.travel(step)
        if timeline.reached < step:
            break
        before, now = (timeline.history[each][name] for each in (epoch - 1, epoch))
        if holds(now, before):
            change = f"from {number(before, 4)} to {number(now, 4)}"
            return Stop(step, f"Epoch {epoch:,} took the {name.replace('_', ' ')} {change}.")
        yield step
    return None


def _by_step(
    search: Search, scout: Scout, take: Callable[[], Work[Stop | None]]
) -> Work[Stop | None]:
    """`take` takes the scout's next step and looks at it. The timeline follows behind."""
    timeline = search.timeline
    while scout.step <= timeline.limit(search.last):
        if stop := (yield from take()):
            return stop
        if scout.step % min(timeline.stretch, _STEPS_BETWEEN_PAUSES) == 0:
            if timeline.reached < scout.step:
                yield from timeline.travel(scout.step)
            yield timeline.limit(min(scout.step, search.last))
    return None


def _scout(search: Search) -> Work[Scout]:
    scout = Scout(search.timeline)
    yield from scout.go_to(search.position + 1)
    return scout


def _watch(search: Search, take: Callable[[Scout], Stop | None]) -> Work[Stop | None]:
    scout = yield from _scout(search)

    def at_once() -> Work[Stop | None]:
        yield from ()
        return take(scout)

    return (yield from _by_step(search, scout, at_once))


def step_loss_above(search: Search) -> Work[Stop | None]:
    def take(scout: Scout) -> Stop | None:
        step, loss = scout.step, scout.take_step()
        if loss > search.value:
            return Stop(step, f"This step's loss is {number(loss, 4)}.", LOSS)
        return None

    return _watch(search, take)


def gradient(passes: Comparison) -> Searcher:
    def searcher(search: Search) -> Work[Stop | None]:
        shape = search.timeline.setup.shape
        watched = shape.slots(search.parameter) if search.parameter else slice(0, shape.size)

        def take(scout: Scout) -> Stop | None:
            scout.take_step()
            index = watched.start + int(np.abs(scout.model.gradients[watched]).argmax())
            value = float(scout.model.gradients[index])
            if not passes(abs(value), search.value):
                return None
            name = shape.parameter_at(index).derivative
            which = name if search.parameter else f"The largest gradient, {name},"
            return Stop(scout.step - 1, f"{which} is {number(value, 4)}.", name)

        return _watch(search, take)

    return searcher


def sign_change(search: Search) -> Work[Stop | None]:
    shape = search.timeline.setup.shape
    watched: Indices = np.concatenate(
        [np.arange(each.start, each.bias_start) for each in shape.layers]
    )
    if search.parameter:
        watched = np.array([shape.index(search.parameter)])

    def take(scout: Scout) -> Stop | None:
        scout.apply_edits()
        old = scout.parameters.take(watched)
        scout.take_step()
        new = scout.parameters.take(watched)
        crossed = ((old > 0) & (new <= 0)) | ((old < 0) & (new >= 0))
        if not crossed.any():
            return None
        name = shape.parameter_at(watched[first := crossed.argmax()])
        change = f"from {number(old[first], 4)} to {number(new[first], 4)}"
        return Stop(scout.step - 1, f"This update takes {name} {change}.", name.new)

    return _watch(search, take)


def relu_death(search: Search) -> Work[Stop | None]:
    scout = yield from _scout(search)
    relus = Relus(scout)
    alive = yield from relus.alive()

    def take() -> Work[Stop | None]:
        nonlocal alive
        scout.take_step()
        # A dead unit can wake when the layers below it change, and on any row.
        ends_epoch = not scout.setup.schedule.rows_before(scout.step)
        if not ends_epoch and np.array_equal(relus.alive_on_witnesses(), alive):
            return None
        before, alive = alive, (yield from relus.alive())
        if not (before > alive).any():
            return None
        layer, unit = relus.units[int((before > alive).argmax())]
        reason = f"After this update, unit {unit} of layer {layer} is off for every training row."
        return Stop(scout.step - 1, reason, Quantity("new_W", layer, unit, 1))

    return (yield from _by_step(search, scout, take))


def row(search: Search) -> Work[Stop | None]:
    schedule = search.timeline.setup.schedule
    for epoch in range(schedule.epoch_of(search.position), schedule.epoch_of(search.last) + 1):
        place = int((schedule.order(epoch) == search.value - 1).argmax())
        batches, in_batch = divmod(place, schedule.batch_size)
        if search.position < (step := schedule.first_step(epoch) + batches) <= search.last:
            return Stop(step, f"This step trains on row {search.value:,.0f}.", row=in_batch)
        yield 0
    return None
