"""Choosing live, from a log: `next` and `Agent`."""
