"""Each pane turns a view into lines of text. Nothing here knows of Textual."""
