"""Counts over a class."""

from collections import Counter
from collections.abc import Iterable


def most_common(mistakes_by_student: Iterable[Iterable[str]]) -> dict[str, int]:
    """How many students made each mistake, the commonest first."""
    counts = Counter(name for names in mistakes_by_student for name in sorted(set(names)))
    return dict(counts.most_common())
