"""A step explained, as data: the screen, plain text, Markdown and LaTeX only render it."""
