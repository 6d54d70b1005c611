"""Dialogs that open over the stepper."""
