"""Running forward until something happens. A breakpoint is data: a kind and its values."""

import math
from collections.abc import Callable
from operator import ge, gt, lt
from typing import Literal

from msgspec import Struct

from backprop_engine.debugging import searches
from backprop_engine.debugging.searches import Search, Stop
from backprop_engine.debugging.work import Work
from backprop_engine.errors import InputError, suggestion
from backprop_engine.network.naming import parse_parameter
from backprop_engine.training.setup import Setup
from backprop_engine.training.timeline import Timeline

__all__ = ["KINDS", "Breakpoint", "Kind", "Stop", "kinds_for", "run_until"]


class Breakpoint(Struct, frozen=True):
    """`parameter` names the weight or bias to watch. Without one, all are watched."""

    kind: str
    value: float | None = None
    parameter: str | None = None


class Kind(Struct, frozen=True):
    name: str
    label: str
    about: str
    search: Callable[[Search], Work[Stop | None]]
    value: Literal["number", "share", "row"] | None = None
    takes_parameter: bool = False
    applies: Callable[[Setup], bool] = lambda setup: True


def _classifies(setup: Setup) -> bool:
    return setup.dataset.encoding.task == "classification"


def _has_test_rows(setup: Setup) -> bool:
    return len(setup.dataset.test) > 0


_EPOCH_LOSS = "The mean over all training rows, looked at after each epoch."
_ALL = (
    Kind("loss-below", "the loss falls below", _EPOCH_LOSS, searches.score("loss", lt), "number"),
    Kind("loss-above", "the loss goes above", _EPOCH_LOSS, searches.score("loss", gt), "number"),
    Kind("loss-rises", "the loss rises", _EPOCH_LOSS, searches.rise("loss")),
    Kind(
        "test-loss-rises",
        "the test loss rises",
        "The mean over the test rows, looked at after each epoch.",
        searches.rise("test_loss"),
        applies=_has_test_rows,
    ),
    Kind(
        "step-loss-above",
        "one step's loss is above",
        "The loss on that step's own rows: it finds the rows that fit worst.",
        searches.step_loss_above,
        "number",
    ),
    Kind(
        "accuracy",
        "accuracy reaches",
        "The share of the training rows that are right, after each epoch.",
        searches.score("accuracy", ge),
        "share",
        applies=_classifies,
    ),
    Kind(
        "test-accuracy",
        "test accuracy reaches",
        "The share of the test rows that are right, after each epoch.",
        searches.score("test_accuracy", ge),
        "share",
        applies=lambda setup: _classifies(setup) and _has_test_rows(setup),
    ),
    Kind(
        "gradient-above",
        "a gradient is larger than",
        "By size, whatever its sign. Name one parameter, or none for any.",
        searches.gradient(gt),
        "number",
        takes_parameter=True,
    ),
    Kind(
        "gradient-below",
        "a gradient is smaller than",
        "By size, whatever its sign. Name one parameter, or none for all at once.",
        searches.gradient(lt),
        "number",
        takes_parameter=True,
    ),
    Kind(
        "sign-change",
        "a weight changes sign",
        "Stops at the update that does it. Name one parameter, or none for any weight.",
        searches.sign_change,
        takes_parameter=True,
    ),
    Kind(
        "relu-dies",
        "a ReLU dies",
        "Stops at the update after which a unit is off for every training row.",
        searches.relu_death,
        applies=lambda setup: any(layer.activation == "relu" for layer in setup.lesson.layers),
    ),
    Kind("row", "a row comes up", "The next step that trains on it.", searches.row, "row"),
)
KINDS = {kind.name: kind for kind in _ALL}


def kinds_for(setup: Setup) -> list[Kind]:
    return [kind for kind in _ALL if kind.applies(setup)]


def run_until(timeline: Timeline, position: int, breakpoint: Breakpoint, last: int) -> Work[Stop]:
    """Searches the steps after `position`, up to `last`. A value that is not finite stops it too.

    A breakpoint that cannot be used is refused at once, before any of the work.
    """
    setup = timeline.setup
    kinds = {kind.name: kind for kind in kinds_for(setup)}
    if not (kind := kinds.get(breakpoint.kind)):
        remedy = suggestion(breakpoint.kind, kinds)
        raise InputError(f"This run has no breakpoint {breakpoint.kind!r:.40}. {remedy}")
    if breakpoint.parameter and not kind.takes_parameter:
        raise InputError(f"'{kind.label}' watches no one parameter. Leave it out.")
    parameter = parse_parameter(breakpoint.parameter, setup.shape) if breakpoint.parameter else None
    value = _checked_value(kind, breakpoint.value, setup)
    return _run(kind, Search(timeline, position, min(last, timeline.last_step), value, parameter))


def _run(kind: Kind, search: Search) -> Work[Stop]:
    stop = yield from kind.search(search)
    stop = stop or Stop(search.last, f"It had not happened by step {search.last:,}.", hit=False)
    # One step further, to learn whether the step itself is finite.
    yield from search.timeline.travel(stop.step + 1)
    if (divergence := search.timeline.divergence) and divergence.step <= stop.step:
        return Stop(divergence.step, str(divergence), hit=False)
    return stop


def _checked_value(kind: Kind, value: float | None, setup: Setup) -> float:
    if kind.value is None:
        if value is not None:
            raise InputError(f"'{kind.label}' takes no value. Leave it out.")
        return 0.0
    if value is None or not math.isfinite(value) or value < 0:
        raise InputError(f"'{kind.label}' needs a number, 0 or more.")
    if kind.value == "share" and value > 1:
        raise InputError("Accuracy is a share of the rows. Give it as 0.9 or 90%.")
    if kind.value == "row":
        rows = len(setup.dataset.x)
        if not 1 <= value <= rows or value % 1:
            raise InputError(f"There is no row {value:g}. Use 1 to {rows:,}.")
        if value - 1 in setup.dataset.test:
            raise InputError(f"Row {value:,.0f} is a test row, so it never comes up. Use another.")
    return value
