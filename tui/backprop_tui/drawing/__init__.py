"""Small tools for drawing with characters: a rasteriser, plots, and fitted text."""
