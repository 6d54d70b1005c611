"""The command line and the screen of backprop-tui."""
