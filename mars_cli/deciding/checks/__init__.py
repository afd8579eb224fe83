"""What else in the data could contradict a winner. Start at `examine.py`.

A check is a guess. So it may widen an interval or withhold a winner, and never picks one.

    widenings.py    rows that are not independent: every interval allows for them
    challenges.py   another way to compare the arms: a winner must win that way too
    objections.py   faults that no comparison can make good: there is no winner
    doubts.py       signs that the question is not the one that was meant: nothing changes
"""
