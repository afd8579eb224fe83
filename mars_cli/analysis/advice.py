"""The next arm to try, from a log alone."""

from mars_cli.core.arrays import Floats, Ints
from mars_cli.core.policy import Policy
from mars_cli.core.simulation import checked
from mars_cli.core.streams import generator
from mars_cli.execution.batches import identity


def advise(
    policy: Policy, arms: int, pulled: Ints, rewards: Floats, seed: int, sign: int
) -> tuple[int, Floats | None]:
    """Return the arm that the policy picks after these pulls, and its indices if it has any.

    What the policy drew while it learned (MARS's coins) comes from one stream, and so stays the
    same as the log grows. What it draws to decide comes from a stream for this length of log.
    """
    key = identity(policy, None)
    policy = policy.begin(1, arms, None, generator(seed, "learn", key), sign)
    policy.replay(pulled, sign * rewards)
    policy.rng = generator(seed, "decide", key, len(pulled))
    choice, index = policy.explain()
    return int(checked(choice, policy)[0]), None if index is None else sign * index[0] + 0.0
