"""The engine as a library. Import its names from `backprop_engine` itself."""
