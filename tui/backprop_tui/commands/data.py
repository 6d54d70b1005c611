"""`backprop-tui data`"""

from backprop_engine.data import report
from backprop_engine.sources import Source
from backprop_tui.commands.options import Json, takes_source
from backprop_tui.commands.output import show, show_json


@takes_source
def command(source: Source, json: Json = False) -> None:
    """Show how the data was read and encoded."""
    dataset = source.open().dataset
    if json:
        show_json(report.document(dataset))
    else:
        show(report.lines(dataset))
