"""Lesson files: their keys, and how they are read, changed and written."""
