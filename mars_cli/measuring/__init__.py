"""Measuring commands until one is shown to be best: `measure`."""
