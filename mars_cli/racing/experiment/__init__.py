"""Experiments as users write them: read, overridden by flags, and built."""
