"""Finds the smallest sets of mistakes that give a student's numbers."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from backprop_engine.arrays import Array, Mask
from backprop_engine.training.forms import Context
from backprop_engine.training.mistakes import MISTAKES, SCOPES, Variant, variants

MOST_TOGETHER = 4
_MOST_TRIED = 3000

Mistakes = tuple[Variant, ...]


class Outcome(NamedTuple):
    """For each of the student's results, in the order of working out."""

    # A number that changes when the result does.
    values: Array
    # The result is not what these mistakes give.
    wrong: Mask


class Found(NamedTuple):
    sets: list[Mistakes]
    # How many sets had the chance to fit by luck.
    tried: int


def possible_mistakes(context: Context) -> list[Variant]:
    distinct: dict[object, Variant] = {}
    for name in MISTAKES:
        for scope in SCOPES:
            for variant in variants(name, scope, context):
                distinct.setdefault((variant.form, variant.layers), variant)
    return list(distinct.values())


def smallest_sets(
    options: Iterable[Variant], outcome_of: Callable[[Mistakes], Outcome], most: int = MOST_TOGETHER
) -> Found:
    """Grows sets one mistake at a time. Some result is still wrong under a set that does not fit,
    so only the mistakes that change that result are worth adding.
    """
    truth = outcome_of(())
    if not truth.wrong.any():
        return Found([()], 0)
    alone = _distinct_effects(options, outcome_of, truth)
    useful = list(alone)
    names = np.array([variant.name for variant in useful])
    reach = np.array([each.values != truth.values for each in alone.values()], bool)
    reach = reach.reshape(len(useful), len(truth.wrong))

    level: dict[tuple[int, ...], Outcome] = {(): truth}
    tried = 0
    for size in range(1, most + 1):
        outcomes: dict[tuple[int, ...], Outcome] = {}
        grown: dict[tuple[int, ...], Outcome] = {}
        for chosen, parent in level.items():
            free = np.ones(len(useful), bool)
            for index in chosen:
                free &= names != names[index]
            helps = reach[:, parent.wrong] & free[:, np.newaxis]
            worthwhile = helps.all(1) if size == most else helps[:, helps.sum(0).argmin()]
            for index in np.flatnonzero(worthwhile).tolist():
                child = tuple(sorted((*chosen, index)))
                if child not in outcomes and tried < _MOST_TRIED:
                    mistakes = tuple(useful[each] for each in child)
                    outcomes[child] = outcome_of(mistakes) if chosen else alone[useful[index]]
                    tried += 1
                # A mistake that spoils what was right so far leads nowhere.
                if child in outcomes and not outcomes[child].wrong[: parent.wrong.argmax()].any():
                    grown[child] = outcomes[child]
        if fits := sorted(chosen for chosen, outcome in grown.items() if not outcome.wrong.any()):
            return Found([tuple(useful[index] for index in chosen) for chosen in fits], tried)
        level = grown
    return Found([], tried)


def by_names(sets: Iterable[Mistakes]) -> list[Mistakes]:
    """The first set with each choice of names."""
    distinct: dict[tuple[str, ...], Mistakes] = {}
    for mistakes in sets:
        distinct.setdefault(tuple(variant.name for variant in mistakes), mistakes)
    return list(distinct.values())


def _distinct_effects(
    options: Iterable[Variant], outcome_of: Callable[[Mistakes], Outcome], truth: Outcome
) -> dict[Variant, Outcome]:
    """Without the options that change nothing, or the same as another of their name."""
    distinct: dict[tuple[str, bytes], tuple[Variant, Outcome]] = {}
    for variant in options:
        values, wrong = outcome_of((variant,))
        is_same = np.abs(values - truth.values) <= 1e-12 * np.abs(truth.values)
        outcome = Outcome(np.where(is_same, truth.values, values), wrong)
        if not is_same.all():
            distinct.setdefault((variant.name, outcome.values.tobytes()), (variant, outcome))
    return dict(distinct.values())
