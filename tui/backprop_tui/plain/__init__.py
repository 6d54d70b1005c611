"""The stepper as lines of text with a prompt, for screen readers and dumb terminals."""
