"""Opens the prompt on a source, or on saved work."""

from collections.abc import Sequence
from pathlib import Path

from backprop_engine.errors import InputError
from backprop_engine.sources import Source
from backprop_tui.commands.output import show
from backprop_tui.plain.prompt import Prompt, ask
from backprop_tui.saving.autosave import Autosave
from backprop_tui.saving.label import label_of
from backprop_tui.saving.notices import work_to_resume
from backprop_tui.saving.shelf import SavedWork
from backprop_tui.saving.starting import NOTHING_TO_RESUME
from backprop_tui.stepper.rights import ALL_RIGHTS, Right
from backprop_tui.stepper.stepper import Stepper


def start_plain(source: Source, step: int | None, works: Sequence[SavedWork] | None) -> None:
    """`works` is what --resume found, or None without that option."""
    autosave = Autosave(label=label_of(source))
    if works:
        stepper, notes = autosave.resume(chosen_work(works)), ["Resumed."]
    else:
        stepper, notes = Stepper(source.open()), [NOTHING_TO_RESUME] * (works is not None)
        if works is None and work_to_resume(autosave):
            notes.append("There is saved work to resume: add --resume. This is saved apart.")
        if step:
            stepper.go(step)
    prompt = prompt_for(stepper, autosave) if works else Prompt(stepper, autosave)
    prompt.run(filter(None, [stepper.run.lesson.title, *notes]))


def prompt_for(stepper: Stepper, autosave: Autosave, rights: Right = ALL_RIGHTS) -> Prompt:
    """Saved work goes back into practice only while a question is still open."""
    from backprop_engine.coach.attempts import rounds_in

    if any(each.answered < len(each.questions) for each in rounds_in(stepper.run.extras)[-1:]):
        from backprop_tui.practice.plain import PracticePrompt

        return PracticePrompt(stepper, autosave)
    return Prompt(stepper, autosave, rights)


def chosen_work(works: Sequence[SavedWork]) -> Path:
    paths = {str(number): work for number, work in enumerate(works, 1)}
    if len(paths) == 1:
        return paths["1"].path
    show(f"{number}. {work}" for number, work in paths.items())
    try:
        while (typed := ask(f"Resume which, 1 to {len(paths)}? ") or "1") not in (*paths, "q"):
            pass
    except EOFError:
        raise InputError("There are several pieces of saved work. Type one's number.") from None
    if typed == "q":
        raise SystemExit
    return paths[typed].path
