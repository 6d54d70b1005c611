"""How the data was read, and each decision that was made about it."""

from backprop_engine.data import report
from backprop_engine.render.lines import Line, paragraph
from backprop_engine.training.run import Run
from backprop_tui.panes.pane import Drawing, Pane
from backprop_tui.stepper.stepper import Stepper
from backprop_tui.stepper.view import View


class ReadingPane(Pane):
    takes_focus = True
    hints = (("↑↓", "scroll"),)

    def __init__(self) -> None:
        self._top = 0
        self._made_for: tuple[Run, int] | None = None
        self._lines: list[Line] = []

    def draw(self, view: View, width: int, height: int) -> Drawing:
        if self._made_for != (view.run, width):
            self._made_for, texts = (view.run, width), report.lines(view.run.dataset)
            self._lines = [line for text in texts for line in paragraph(text, width) or [[]]]
        self._top = max(0, min(self._top, len(self._lines) - height))
        note = "↓ more" * (self._top + height < len(self._lines))
        return Drawing("How the data was read", self._lines[self._top :], note)

    def move(self, stepper: Stepper, across: int, down: int) -> None:
        self._top += down
