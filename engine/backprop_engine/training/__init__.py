"""Steps in sequence: their order, their history, and the way back to any of them."""
