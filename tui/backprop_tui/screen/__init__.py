"""The Textual app, which puts panes on the screen and turns keys into actions."""
