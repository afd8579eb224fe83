"""The commands: flags in, a report out, and no mathematics."""
