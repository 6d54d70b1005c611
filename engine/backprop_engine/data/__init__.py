"""From a table or a generator to the numbers that a network takes."""
