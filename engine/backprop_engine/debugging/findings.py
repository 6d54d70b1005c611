"""What has gone wrong in a run so far, in plain words and with a place to look."""

from typing import NamedTuple

import numpy as np

from backprop_engine.debugging import symptoms
from backprop_engine.debugging.case import Case, Finding, largest_gradient
from backprop_engine.debugging.probes import batch_loss
from backprop_engine.debugging.survey import survey
from backprop_engine.debugging.work import Scout, Work
from backprop_engine.network.quantity import LOSS
from backprop_engine.network.step import Step
from backprop_engine.text import number, printable
from backprop_engine.training.timeline import Timeline

__all__ = ["Finding", "findings"]

_UPDATES_LOOKED_AT = 12
_FEWEST_OVERSHOOTS = 3
_LOST_GROUND = 10
_FEWEST_EPOCHS_OF_OVERFITTING = 5
_FEWEST_EPOCHS_OF_STALLING = 5
_LARGE_INPUT = 50


def findings(timeline: Timeline, position: int) -> Work[list[Finding]]:
    """Judged by the weights at that step and by the epochs before it."""
    yield from timeline.travel(position)
    scout = Scout(timeline)
    yield from scout.go_to(timeline.limit(position))
    layers = survey(scout)
    yield 0
    case = Case(timeline, scout.record(), layers)
    found: list[Finding] = []
    for check in (
        _overshoot,
        symptoms.exploding,
        symptoms.identical,
        symptoms.dead,
        symptoms.saturated,
        symptoms.vanishing,
        _overfitting,
    ):
        yield 0
        # Dead and flat units pass no gradient, and their own remedies are the ones that work.
        if check is symptoms.vanishing and any(
            each.kind in ("dead", "saturated") for each in found
        ):
            continue
        if finding := (yield from check(case)):
            found.append(finding)
    return found or list(filter(None, [_stalled(case)]))


class _Jump(NamedTuple):
    step: Step
    before: float
    after: float


def _overshoot(case: Case) -> Work[Finding | None]:
    """Updates that set out downhill and land higher, in a run that is getting nowhere."""
    best = float(np.fmin.reduce(case.timeline.history.column("loss")[: case.epochs + 1]))
    if case.has_learned or case.loss < min(case.first_loss, 2 * best):
        return None
    last = case.step.number - 1
    recent = yield from _jumps(case.timeline, max(1, last - _UPDATES_LOOKED_AT + 1), last)
    looked_at = min(last, _UPDATES_LOOKED_AT)
    # With momentum, or on flat units, many updates do not set out downhill at all.
    is_usual = len(recent) * 2 > looked_at or case.loss > _LOST_GROUND * best
    if len(recent) < _FEWEST_OVERSHOOTS or not is_usual:
        return None
    earliest = yield from _jumps(case.timeline, 1, looked_at)
    step, before, after = (earliest or recent)[0]
    return Finding(
        "overshoot",
        "Overshoot",
        f"Step {step.number:,} goes downhill, but so far that it lands higher on the other side: "
        f"its own rows' loss goes from {number(before, 3)} to {number(after, 3)}. "
        f"{len(recent)} of the last {looked_at} steps overshot.",
        f"Lower the learning rate from {number(case.step.update.knobs.rate)}.",
        step.number,
        largest_gradient(step).new,
    )


def _jumps(timeline: Timeline, first: int, last: int) -> Work[list[_Jump]]:
    scout, jumps = Scout(timeline), []
    yield from scout.go_to(first)
    while scout.step <= last:
        step = scout.record()
        before = step.loss + step.penalty
        with np.errstate(all="ignore"):
            after = batch_loss(step.model(step.new_parameters), step.x, step.y)
            nudged = step.parameters + (step.new_parameters - step.parameters) * np.float64(1e-3)
            start = batch_loss(step.model(), step.x, step.y)
            starts_downhill = batch_loss(step.model(nudged), step.x, step.y) < start
        if starts_downhill and after > start * (1 + 1e-6):
            jumps.append(_Jump(step, before, after))
        yield scout.step
    return jumps


def _overfitting(case: Case) -> Work[Finding | None]:
    history, now = case.timeline.history, case.epochs
    test = history.column("test_loss")[: now + 1]
    if len(test) <= _FEWEST_EPOCHS_OF_OVERFITTING or not np.isfinite(test).all():
        return None
    yield 0
    best, lately = int(test.argmin()), test[-max(_FEWEST_EPOCHS_OF_OVERFITTING, now // 10) :].min()
    # A few test rows make a noisy curve, so the rise must last, and be large on its own scale.
    has_risen = lately > 1.25 * test[best] + 0.1 * (test[0] - test[best])
    if not (has_risen and case.loss < min(0.8 * history[best]["loss"], 0.8 * float(lately))):
        return None
    return Finding(
        "overfitting",
        "Overfitting",
        f"The test loss was lowest after epoch {best:,}, at {number(test[best], 3)}, and is now "
        f"{number(test[now], 3)}. Meanwhile the training loss fell from "
        f"{number(history[best]['loss'], 3)} to {number(case.loss, 3)}: the network is learning "
        "its rows by heart.",
        "Stop earlier, add training.l2, or use fewer units or more rows.",
        case.timeline.setup.schedule.first_step(best + 1),
        LOSS,
    )


def _stalled(case: Case) -> Finding | None:
    """The planned epochs are over, little was learned, and no layer shows why."""
    setup, step = case.timeline.setup, case.step
    if case.has_learned or case.epochs < max(
        setup.lesson.training.epochs, _FEWEST_EPOCHS_OF_STALLING
    ):
        return None
    evidence = (
        f"After {case.epochs:,} epochs the loss is {number(case.loss, 3)}; "
        f"it began at {number(case.first_loss, 3)}. "
    )
    sizes = np.abs(case.timeline.inputs_at(step.number)[:1000]).mean(0)
    moved = float(np.abs(step.parameters - setup.start).max())
    if sizes.max() > _LARGE_INPUT:
        name = printable(setup.dataset.encoding.inputs[int(sizes.argmax())])
        size = number(float(sizes.max()), 3)
        evidence += f"The input {name} is about {size} in size, and the weights suit about 1."
        advice = "Scale the data: data.scale = standard."
    elif not case.loss > 0.95 * case.first_loss:
        return None
    elif moved < 0.1:
        evidence += f"No parameter has moved by more than {number(moved, 2)}."
        advice = f"Raise the learning rate from {number(step.update.knobs.rate)}."
    else:
        evidence += "The weights move, but find nothing that fits."
        advice = "Add a hidden layer or more units, or check that the inputs bear on the target."
    return Finding(
        "stalled", "Little is learned", evidence, advice, step.number, largest_gradient(step)
    )
