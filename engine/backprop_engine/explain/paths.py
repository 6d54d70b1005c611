"""The largest single paths from the loss to a parameter, found without listing them all."""

import heapq
import math
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from backprop_engine.arrays import Array
from backprop_engine.explain import chain, factors
from backprop_engine.explain.formulas import Value
from backprop_engine.explain.worked import Worked
from backprop_engine.network.quantity import Quantity

MOST_PATHS = 10_000


class Path(NamedTuple):
    row: int  # within the batch, from 0
    # One unit for each layer, from the parameter's up to the output.
    units: tuple[int, ...]
    # From the loss down.
    factors: tuple[Value, ...]
    product: float


def path_count(work: Worked, parameter: Quantity) -> int:
    return work.gradient_terms(parameter).size * math.prod(work.shape.widths[parameter.layer + 1 :])


def largest_paths(work: Worked, parameter: Quantity, count: int) -> list[Path]:
    with np.errstate(all="ignore"):
        routes = list(islice(_routes(work, parameter), count))
    paths = [_path(work, parameter, row, units) for row, units in routes]
    return sorted(paths, key=lambda path: -abs(path.product))


def _best_onward(work: Worked, first: int) -> dict[int, Array]:
    """For each layer, rows × units: the size of the largest path from the loss down to that z."""
    best: dict[int, Array] = {work.shape.depth: np.abs(work.step.layers[-1].dz)}
    for layer in range(work.shape.depth - 1, first - 1, -1):
        sizes = np.zeros_like(work.slopes[layer - 1])
        for weights, above in zip(
            work.step.array("W", layer + 1).T, best[layer + 1].T, strict=True
        ):
            np.maximum(sizes, np.outer(above, np.abs(weights)), out=sizes)
        best[layer] = sizes * np.abs(work.slopes[layer - 1])
    return best


def _routes(work: Worked, parameter: Quantity) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Row and units of each path, largest first.

    Each path follows the best choice at every layer from some point on. The runner-up at each of
    those layers waits in a heap, under the size of the best path that it leads to.
    """
    first, units = parameter.layer, work.units_of(parameter)
    best, inputs = _best_onward(work, first), np.abs(work.inputs_of(parameter))
    starts = (best[first][:, units.start - 1 : units.stop - 1] * inputs).ravel()
    start_order = np.argsort(-starts, kind="stable")
    waiting: list[tuple[float, int, tuple[int, ...], int, float]] = [(0.0, 0, (), 0, 1.0)]
    while waiting:
        _, row, route, rank, size = heapq.heappop(waiting)
        while first + len(route) <= work.shape.depth:
            layer = first + len(route)
            if route:
                links = np.abs(work.step.array("W", layer)[route[-1] - 1])
                links = links * abs(work.slopes[layer - 2][row, route[-1] - 1]) * size
                sizes = links * best[layer][row]
            else:
                sizes = starts
            order = np.argsort(-sizes, kind="stable") if route else start_order
            if rank + 1 < len(order):
                runner_up = -float(sizes[order[rank + 1]])
                heapq.heappush(waiting, (runner_up, row, route, rank + 1, size))
            chosen = int(order[rank])
            if route:
                route, size = (*route, chosen + 1), float(links[chosen])
            else:
                row, offset = divmod(chosen, len(units))
                route, size = (units[offset],), float(inputs[row, 0])
            rank = 0
        yield row, route


def _path(work: Worked, parameter: Quantity, row: int, units: tuple[int, ...]) -> Path:
    nodes = chain.down_to_net(work, work.shape.depth, units[-1], row)
    for offset in reversed(range(len(units) - 1)):
        layer = parameter.layer + offset
        weight = Quantity("W", layer + 1, units[offset + 1], units[offset])
        nodes.append(factors.weight_factor(work, weight))
        if not factors.is_passed_on(work, layer):
            nodes.append(factors.activation_factor(work, layer, units[offset], row))
    nodes.append(factors.input_factor(work, parameter._replace(unit=units[0]), row))
    values = tuple(node.value for node in nodes)
    return Path(row, units, values, math.prod(value.number for value in values))
