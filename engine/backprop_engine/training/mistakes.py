"""From the names of mistakes, with their scopes, to the rules that each layer follows."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from backprop_engine.arrays import Array
from backprop_engine.errors import InputError, suggestion
from backprop_engine.lessons.schema import TrainingSpec
from backprop_engine.network.layer import Layer
from backprop_engine.network.rules import TRUE_RULES, Rules
from backprop_engine.network.shape import Shape
from backprop_engine.training.catalogue import MISTAKES
from backprop_engine.training.forms import FORMS, Context, Form

__all__ = ["MISTAKES", "SCOPES", "Variant", "rules_for", "rules_with", "variants"]

SCOPES = {"": slice(None), "hidden": slice(-1), "output": slice(-1, None), "first": slice(1)}
# These come first, since others build on them: an update is wrong, then used, then transposed.
_ORDER = [
    *("gradient-ascent", "missing-rate", "updated-weights", "transposed-weights"),
    *("stale-gradients", *MISTAKES),
]


class Variant(NamedTuple):
    """A mistake in one of its forms, in the layers of its scope where that form can happen."""

    form: Form
    scope: str
    layers: tuple[int, ...]

    @property
    def name(self) -> str:
        return self.form.name

    def __str__(self) -> str:
        return f"{self.name}:{self.scope}" if self.scope else self.name


def variants(name: str, scope: str, context: Context) -> Iterator[Variant]:
    for form in (form for form in FORMS if form.name == name):
        in_scope = context.shape.layers[SCOPES[scope]]
        if layers := tuple(layer.number for layer in in_scope if form.applies(layer, context)):
            yield Variant(form, scope, layers)


def rules_with(mistakes: Iterable[Variant], context: Context) -> tuple[Rules, ...]:
    rules = [TRUE_RULES] * context.shape.depth
    for variant in sorted(mistakes, key=lambda variant: _ORDER.index(variant.name)):
        for number in variant.layers:
            rules[number - 1] = variant.form.rewrite(rules[number - 1], context)
    return tuple(rules)


def rules_for(
    training: TrainingSpec, shape: Shape, change: Callable[[Layer], Array] | None = None
) -> tuple[Rules, ...]:
    """The rules under `training.mistakes`. `change` is as in `Context`; SGD's unless given."""
    rate = training.learning_rate
    context = Context(training, shape, change or (lambda layer: rate * layer.weight_gradients))
    chosen: list[Variant] = []
    for written in training.mistakes:
        new = _read(written, context)
        if any(old.name == new.name and {*old.layers} & {*new.layers} for old in chosen):
            raise InputError(f"training.mistakes has {new.name} twice for one layer. Remove one.")
        chosen.append(new)
    return rules_with(chosen, context)


def _read(written: str, context: Context) -> Variant:
    name, _, scope = (part.strip() for part in written.lower().partition(":"))
    if name not in MISTAKES:
        raise InputError(
            f"training.mistakes: {written!r:.60} is not known. {suggestion(name, MISTAKES)}"
        )
    if scope not in SCOPES:
        remedy = suggestion(scope, filter(None, SCOPES))
        raise InputError(f"training.mistakes: {scope!r:.60} is not a scope. {remedy}")
    if variant := next(variants(name, scope, context), None):
        return variant
    fits_elsewhere = any(variants(name, "", context))
    raise InputError(
        f"training.mistakes: {written.strip()} would change nothing here, since it needs "
        f"{MISTAKES[name].needs}. Remove {'its scope' if fits_elsewhere else 'it'}."
    )
