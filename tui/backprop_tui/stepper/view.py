"""One frozen picture of the stepper, which every pane draws from."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from backprop_engine.explain import chain
from backprop_engine.explain.formulas import Equation, Value
from backprop_engine.explain.names import Names
from backprop_engine.explain.tree import Node
from backprop_engine.explain.updates import update
from backprop_engine.explain.worked import Worked
from backprop_engine.network.quantity import Quantity
from backprop_engine.network.sequence import Calculations
from backprop_engine.network.step import Step
from backprop_engine.training.run import Run


class Level(NamedTuple):
    """One level of the chain rule. Its items are the node's parts, then `whole`, then `update`."""

    node: Node
    # The nodes that were opened on the way here, ending with this one.
    opened: tuple[Node, ...] = ()
    # The gradient, where the node is only one row's share of it.
    whole: Node | None = None
    update: tuple[Equation, ...] = ()

    @property
    def part_count(self) -> int:
        return len(self.node.parts or ())

    @property
    def is_sum(self) -> bool:
        return self.node.parts is not None and self.node.parts.operator == "+"

    @property
    def item_count(self) -> int:
        return self.part_count + bool(self.whole) + len(self.update)

    def item(self, index: int) -> Node | Equation:
        if self.node.parts and index < self.part_count:
            return self.node.parts[index]
        if self.whole and index == self.part_count:
            return self.whole
        return self.update[index - self.item_count]


class View(Struct, frozen=True, eq=False, dict=True):
    run: Run
    work: Worked
    calculations: Calculations
    # Within the step's batch, from 0.
    row: int
    parameter: Quantity
    # The items opened in the chain rule, and last the one that is selected.
    trail: tuple[int, ...]
    # The position among `calculations`, during a walk.
    walk: int | None
    by_gradient: bool
    hides: Callable[[Quantity], bool]

    @property
    def step(self) -> Step:
        """The step as it trained. `work.step` is the same without any planted mistakes."""
        return self.work.trained

    @property
    def names(self) -> Names:
        return self.work.names

    @property
    def data_row(self) -> int:
        return int(self.step.rows[self.row])

    @property
    def walked(self) -> Quantity | None:
        return None if self.walk is None else self.calculations[self.walk]

    def is_pending(self, quantity: Quantity) -> bool:
        """Whether a walk has yet to reach it."""
        if self.walk is None or quantity.kind in ("x", "y", "W", "b"):
            return False
        return self.calculations.position(quantity) > self.walk

    def show(self, value: Value) -> str:
        return "?" if value.quantity and self.hides(value.quantity) else str(value)

    @cached_property
    def gradient(self) -> Node:
        return chain.gradient(self.work, self.parameter)

    @cached_property
    def level(self) -> Level:
        level = Level(self.gradient, update=tuple(update(self.work, self.parameter)))
        if level.is_sum:
            share = chain.share(self.work, self.parameter, self.row)
            level = level._replace(node=share, whole=self.gradient)
        for index in self.trail[:-1]:
            inner = level.item(min(index, level.item_count - 1))
            if isinstance(inner, Node) and inner.parts:
                level = Level(inner, (*level.opened, inner))
        return level

    @property
    def item_index(self) -> int:
        return min(self.trail[-1], self.level.item_count - 1)

    @cached_property
    def item(self) -> Node | Equation:
        return self.level.item(self.item_index)

    @property
    def spot(self) -> Quantity:
        """What to light up in the diagram."""
        if self.walked:
            return self.walked.plain
        return self.item.spot if isinstance(self.item, Node) else self.parameter
