"""The methods that compare arms' means. `statistics/mean.py` picks one."""
