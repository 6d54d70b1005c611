"""`backprop-tui trace`"""

import sys
from typing import Annotated

from typer import Option

from backprop_engine.render.documents import step_document
from backprop_engine.render.solution import solution
from backprop_engine.sources import Source
from backprop_tui.commands import documents
from backprop_tui.commands.options import Json, StepNumber, takes_source
from backprop_tui.commands.output import show_json


@takes_source
def command(
    source: Source,
    step: StepNumber = None,
    format: documents.FormatOption = "text",
    notation: documents.NotationOption = None,
    everything: Annotated[bool, Option("--all", help="Leave nothing out, however long.")] = False,
    json: Json = False,
) -> None:
    """Print the worked solution of one update, from the forward pass to the new weights."""
    run = source.open()
    work = documents.worked_step(run, step, notation, sys.maxsize if everything else 16)
    if json:
        show_json(step_document(work.trained))
    else:
        documents.show_document(solution(work, run.lesson.title, everything), format)
    documents.fail_if_diverged(work)
