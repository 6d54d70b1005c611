"""What --resume means for a command."""

from backprop_engine.errors import InputError
from backprop_engine.sources import Source
from backprop_tui.saving.folder import usual_folder
from backprop_tui.saving.label import label_of
from backprop_tui.saving.shelf import SavedWork, begun_on, saved_work

NOTHING_TO_RESUME = "There is no saved work on this, so it starts anew."


def work_for(source: Source, *, practice: bool = False) -> list[SavedWork]:
    """What there is to choose from. For a source with no name, that is everything."""
    works = [w for w in saved_work(usual_folder()) if not practice or "practice" in w.extras]
    if source.name:
        return begun_on(source, works)
    if label_of(source).settings:
        raise InputError("Saved work has its own settings. Leave them out, or name its SOURCE too.")
    if not works:
        raise InputError(f"There is no saved work in {usual_folder()}. Start without --resume.")
    return works
