"""Serve one made-up day: read an arm's name for each visitor, and print a row of counts an arm.

Every rate rises from day to day, and the rate of `banner` is 1.3 times that of `control`.
"""

import random
import sys
from collections import Counter

LIFTS = {"control": 1.0, "banner": 1.3}

day = int(sys.argv[1])
rng = random.Random(day)
for arm, visitors in sorted(Counter(sys.stdin.read().split()).items()):
    rate = (0.03 + 0.005 * day) * LIFTS[arm]
    bought = sum(rng.random() < rate for _ in range(visitors))
    print(f"{day},{arm},{visitors},{bought}")
