"""Choosing what to train: the lesson picker, the set-up form and the Data tab."""
