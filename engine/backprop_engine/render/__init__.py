"""Explanations laid out as lines of text, Markdown, LaTeX or JSON."""
