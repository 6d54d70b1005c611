"""The forward and the backward pass, and the record of one step."""
