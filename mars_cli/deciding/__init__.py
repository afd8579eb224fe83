"""From a table and a question to a decision. Start at `decide.py`."""
