"""Activations, losses, optimizers and initializers: one record for each."""
