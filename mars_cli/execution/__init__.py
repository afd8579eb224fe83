"""Batches of work, and where they run and are saved."""
