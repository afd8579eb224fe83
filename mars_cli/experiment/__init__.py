"""Everything that users type or save, read and validated."""
