"""From whatever the user names as a SOURCE to a run."""

from dataclasses import dataclass, field

from backprop_engine.data.loading import load
from backprop_engine.lessons.settings import Settings
from backprop_engine.training.run import Run


@dataclass(frozen=True)
class Source:
    """A built-in lesson's name, a lesson file, a table or a saved run, and the changes to it."""

    name: str
    settings: Settings = field(default_factory=Settings)
    student: str | None = None

    def open(self) -> Run:
        return Run(*load(self.name, self.settings))
