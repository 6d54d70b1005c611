"""Marks a student's numbers or code, names the mistake, and runs practice."""
