"""Signs that the rows are not what the question takes them for. Start at `doubts.py`."""
