"""Which mistakes give these typed answers, and whether the fit is too good to be luck."""

from typing import NamedTuple

import numpy as np

from backprop_engine.arrays import Array, Mask
from backprop_engine.coach.marking import Marker
from backprop_engine.coach.search import (
    Mistakes,
    Outcome,
    Search,
    possible_mistakes,
)

# A fit is believed if the sets tried × the chance of each is below this. That chance is a generous
# guess, so the limit comes from measuring. To overrule "this is only rounding" takes much more.
_LUCK = 2.0
_LUCK_ON_ONE_VALUE = 0.05
_LUCK_AGAINST_ROUNDING = 0.002
_CHANCE_OF_ZERO = 0.05
_MOST_TRIES = 800
# An allowance for rounding is costly, so only a set that comes this near gets its own.
_DOUBT = 0.08


class Match(NamedTuple):
    """The smallest sets that fit, the best first. With none, nothing is named."""

    sets: list[Mistakes]
    to_the_digit: bool = False


class Matcher:
    def __init__(self, marker: Marker) -> None:
        self._marker, self._sheet = marker, marker.sheet
        self._options = possible_mistakes(marker.sheet.rehearsal.context)
        self._counts = ~marker.is_too_short

    @np.errstate(all="ignore")
    def match(self) -> Match:
        marker, sheet = self._marker, self._sheet
        sets = self._with_rounding() if (marker.is_wrong & self._counts).any() else [()]
        exact = [mistakes for mistakes in sets if not self._to_the_digit(mistakes).wrong.any()]
        if exact:
            return Match([each for each in exact + sets if each])

        # Long answers can show a mistake that is smaller than the allowance for rounding.
        nearest = sheet.expected(sets[0]) if sets else sheet.exact
        chances = self._chances(nearest, sheet.width, np.abs(sheet.typed - nearest) > sheet.width)
        tries = _tries_believed(chances, against_rounding=bool(sets))
        if tries >= 1:
            search = Search(self._options, self._to_the_digit, sheet.arrays)
            found = search.smallest_sets(tries=min(tries, _MOST_TRIES))
            if found and search.tried <= tries:
                return Match(found, to_the_digit=True)
        return Match([each for each in sets if each])

    def _with_rounding(self) -> list[Mistakes]:
        sheet, (expected, allowance) = self._sheet, self._marker.from_typed
        # The allowance grows with the value, except where terms cancel.
        growth = np.abs(sheet.typed - sheet.base) / np.abs(expected - sheet.base)
        window = sheet.width + allowance * np.fmin(growth, 1e3)
        tries = _tries_believed(self._chances(expected, window, self._marker.is_wrong))
        beyond_doubt = sheet.width + 2 * np.maximum(window, allowance)
        largest = np.zeros(len(window))
        np.maximum.at(largest, sheet.arrays, np.abs(sheet.typed - sheet.base))
        beyond_doubt += _DOUBT * largest[sheet.arrays]
        distances: dict[Mistakes, float] = {}

        def outcome_of(mistakes: Mistakes) -> Outcome:
            values = sheet.expected(mistakes, following=True)
            uncut = sheet.uncut(values)
            wrong = self._further(uncut, beyond_doubt)
            if not mistakes or np.allclose(values, expected, rtol=1e-12, atol=0):
                limit = sheet.width + allowance
                wrong = self._further(uncut, limit) | self._says_bias_stays(values)
            elif not wrong.any():
                limit = sheet.width + sheet.with_allowance(mistakes, following=True)[1]
                wrong = self._further(uncut, limit) | self._says_bias_stays(values)
                distances[mistakes] = np.square((values - sheet.typed) / limit)[self._counts].sum()
            return Outcome(values, wrong)

        search = Search(self._options, outcome_of, sheet.arrays)
        found = search.smallest_sets(tries=min(tries, _MOST_TRIES))
        if found and len(found[0]) > 1 and search.tried > tries:
            return []
        return sorted(found, key=lambda mistakes: round(distances.get(mistakes, 0), 6))

    def _to_the_digit(self, mistakes: Mistakes) -> Outcome:
        values = self._sheet.expected(mistakes)
        return Outcome(
            values, self._further(values, self._sheet.width) | self._says_bias_stays(values)
        )

    def _further(self, values: Array, limit: Array) -> Mask:
        further: Mask = ~(np.abs(values - self._sheet.typed) <= limit)
        return further & self._counts

    def _says_bias_stays(self, values: Array) -> Mask:
        stays: Mask = self._marker.says_bias_stays & (values != self._sheet.base)
        return stays & self._counts & self._marker.is_wrong

    def _chances(self, expected: Array, window: Array, off: Mask) -> Array:
        """That a set of mistakes which has nothing to do with them lands on each `off` answer.

        Answers that are out by the same factor count once: they would be hit together.
        """
        sheet, off = self._sheet, off & self._counts
        size, expected_size = (sheet.typed - sheet.base)[off], (expected - sheet.base)[off]
        room = np.minimum(np.abs(size), np.abs(size - expected_size))
        chances = np.where(size == 0, _CHANCE_OF_ZERO, np.minimum(window[off] / room / 2, 1))
        factors, blur = size / expected_size, 2 * window[off] / np.abs(expected_size)
        counted: list[int] = []
        for index in np.argsort(chances)[:50].tolist():
            apart = np.abs(factors[counted] - factors[index]) > blur[counted] + blur[index]
            if apart.all():
                counted.append(index)
        return chances[counted]


def _tries_believed(chances: Array, against_rounding: bool = False) -> float:
    """How many sets may be tried before a fit could as well be luck."""
    luck = _LUCK if len(chances) > 1 else _LUCK_ON_ONE_VALUE
    return (_LUCK_AGAINST_ROUNDING if against_rounding else luck) / max(
        float(chances.prod()), 1e-300
    )
