"""The errors that users are meant to see."""

from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot be used. The message names the place and the remedy."""


class DivergedError(ArithmeticError):
    """The step asked for does not exist, because training diverged before it."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The remedy for an unknown word: the nearest known one, or else the choice."""
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in known}
    if nearest := get_close_matches(word.lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[nearest[0]]!r}?"
    names = list(by_lower_case.values())
    return f"Choose from: {', '.join(names[:30])}{', …' if len(names) > 30 else ''}."
