"""`backprop-tui practice`"""

from backprop_engine.errors import InputError
from backprop_engine.sources import Source
from backprop_tui.commands.options import Ascii, Resume, StepNumber, takes_source

_SAVED = "You have practised this before. To go on from there, quit and add --resume."


@takes_source
def command(
    source: Source, step: StepNumber = None, resume: Resume = False, ascii: Ascii = False
) -> None:
    """Work a step out yourself: each number stays hidden until you have typed it."""
    from backprop_tui.practice.opening import practice_mode
    from backprop_tui.saving.autosave import Autosave
    from backprop_tui.saving.label import label_of
    from backprop_tui.saving.starting import work_for
    from backprop_tui.screen.launch import launch
    from backprop_tui.screen.starting import resume_one_of, say_nothing_to_resume
    from backprop_tui.stepper.stepper import Stepper

    if resume and step:
        raise InputError("--resume goes on from the saved step. Leave out --step.")
    works = work_for(source, practice=True)
    if resume and works:
        resume_one_of(works, ascii)
        return
    stepper = Stepper(source.open())
    launch(
        stepper,
        practice_mode(stepper, step=step),
        say_nothing_to_resume if resume else lambda app: app.tell(_SAVED if works else ""),
        autosave=Autosave(label=label_of(source)),
        ascii=ascii,
    )
