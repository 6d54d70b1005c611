"""Reads a number from a form's field."""

from backprop_engine.coach.arithmetic import calculate
from backprop_engine.errors import InputError


def number_typed(label: str, text: str) -> float:
    try:
        return calculate(text)
    except InputError as error:
        raise InputError(f"{label}: type a number, such as 0.05 or 1e-3.") from error
