"""The debugger on screen: breakpoints, what-if, pictures of the gradient, findings, sweeps."""
