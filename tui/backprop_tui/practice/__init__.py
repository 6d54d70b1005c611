"""Practice on screen: the stepper with its numbers hidden until they are typed."""
