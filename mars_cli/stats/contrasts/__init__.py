"""Comparing two arms' means. A method is a file here; `workflows/decide.py` picks one."""
