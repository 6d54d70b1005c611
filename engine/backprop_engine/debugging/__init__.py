"""Finding where training went wrong: breakpoints, probes, findings and sweeps."""
