"""Print a made-up shop's sessions: python3 shop.py DAYS ARM...

500 new users come each day, and each is given one of the arms. Some users buy far more
readily than others. `banner` sells 30% more, and so does `video`, whose page sometimes stalls.
"""

import random
import sys

LIFTS = {"control": 1.0, "banner": 1.3, "video": 1.3}

days, *arms = sys.argv[1:]
rng = random.Random(" ".join(arms))
print("day,user,arm,bought,ms")
for user in range(500 * int(days)):
    day = 1 + user // 500
    arm = arms[int(rng.random() * len(arms))]
    chance = 0.4 * rng.random() ** 3 * LIFTS[arm]
    sessions = 1
    while rng.random() < 0.5:
        sessions += 1
    for _ in range(sessions):
        bought = int(rng.random() < chance)
        stall = 400 if arm == "video" and rng.random() < 0.08 else 0
        ms = round(80 + 60 * rng.random() ** 2 + stall)
        print(f"{day},u{user},{arm},{bought},{ms}")
