"""What an action may need. A lab or a practice withholds some."""

from enum import Flag, auto


class Right(Flag):
    # Going to another step.
    TRAVEL = auto()
    # Seeing every number: opening the chain rule, walking, sorting by gradient.
    REVEAL = auto()
    # What-if changes.
    EDIT = auto()
    # Opening another lesson, or building one.
    OPEN = auto()
    # Reading or writing a file that the user names.
    FILES = auto()
    SWEEP = auto()


NO_RIGHTS = Right(0)
ALL_RIGHTS = ~NO_RIGHTS
