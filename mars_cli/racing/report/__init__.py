"""The tables and sentences of races."""
