"""The tables of decisions, bounds and plans."""
