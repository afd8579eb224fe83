"""Racing policies in simulation: `run`, `compare`, `sweep`, `confidence` and `bench`."""
