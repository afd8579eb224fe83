"""The methods that compare arms' means. `stats/statistics/mean.py` picks one."""
