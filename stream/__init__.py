"""Events, sources, stages, the store, the drivers and the command line."""
