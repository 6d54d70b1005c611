"""The floor: a Textual app that imports NumPy and shows one word."""

import numpy  # noqa: F401
from textual.app import App
from textual.widgets import Static


class Bare(App):
    def compose(self):
        yield Static("quit")


Bare().run()
