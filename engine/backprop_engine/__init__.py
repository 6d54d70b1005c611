"""The mathematics of backprop-tui, and everything else that needs no terminal."""
