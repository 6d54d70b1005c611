"""Saved runs: one file that holds a lesson, its data, its branches and a position."""
