"""`backprop-tui explain`"""

from typing import Annotated

from typer import Argument, Option

from backprop_engine.explain.paths import MOST_PATHS, largest_paths
from backprop_engine.network.naming import parse_parameter
from backprop_engine.render.documents import chain_document
from backprop_engine.render.explanation import explanation
from backprop_engine.sources import Source
from backprop_tui.commands import documents
from backprop_tui.commands.options import Json, StepNumber, takes_source
from backprop_tui.commands.output import show_json


@takes_source
def command(
    source: Source,
    name: Annotated[str, Argument(metavar="PARAMETER", help="Such as W1[2,1], b1[1] or theta3.")],
    step: StepNumber = None,
    paths: Annotated[
        int, Option(min=0, max=MOST_PATHS, metavar="K", help="List the K largest paths.")
    ] = 5,
    format: documents.FormatOption = "text",
    notation: documents.NotationOption = None,
    json: Json = False,
) -> None:
    """Print one weight's or bias's chain rule."""
    run = source.open()
    parameter = parse_parameter(name, run.shape)
    work = documents.worked_step(run, step, notation, most_terms=12)
    largest = largest_paths(work, parameter, paths)
    if json:
        show_json(chain_document(work, parameter, largest))
    else:
        documents.show_document(explanation(work, parameter, largest), format)
    documents.fail_if_diverged(work)
