"""Serve one made-up day: read the CSV of `mars next --shares`, and print a row of counts an arm.

20,000 visitors come each day. Every rate doubles in two weeks, and `banner` sells 20% more.
"""

import csv
import random
import sys

LIFTS = {"control": 1.0, "banner": 1.2}

day = int(sys.argv[1])
rng = random.Random(day)
shares = {row["arm"]: float(row["share"]) for row in csv.DictReader(sys.stdin)}
served = rng.choices(list(shares), list(shares.values()), k=20_000)
for arm in shares:
    visitors = served.count(arm)
    rate = 0.02 * (1 + (day - 1) / 13) * LIFTS[arm]
    bought = sum(rng.random() < rate for _ in range(visitors))
    print(f"{day},{arm},{visitors},{bought}")
