"""Three stock panes, whose Rich tables change 60 numbers at each key."""

import numpy as np
from rich.table import Table
from textual.app import App
from textual.containers import Horizontal
from textual.widgets import Static


class Stock(App):
    CSS = "Static { width: 1fr; height: 1fr; border: round $primary; }"
    random = np.random.default_rng(0)

    def compose(self):
        yield Horizontal(Static(), Static(), Static())

    def on_mount(self):
        self.on_key()

    def on_key(self):
        for pane in self.query(Static):
            table = Table("quit", "value")
            for row, value in enumerate(self.random.normal(size=20)):
                table.add_row(f"w{row}", f"{value:.6f}")
            pane.update(table)


Stock().run()
