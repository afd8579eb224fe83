"""Which policies suit which arms, and what a user should be told about the match."""

from mars_cli.core.bandit import Bandit
from mars_cli.core.families import traits
from mars_cli.core.policies import POLICIES
from mars_cli.core.policy import Policy
from mars_cli.errors import InputError, listing
from mars_cli.specs import format_spec

_USUAL = ("mars", "besa", "student-thompson", "rb-sda", "epsilon-greedy", "jump-ucb")
# What --all adds. Scripts gate on it, so a new policy does not join.
ALL = (
    *("mars", "ucb", "thompson", "phe", "giro", "besa", "bootstrap-ucb", "ucb1", "kl-ucb"),
    *("beta-thompson", "student-thompson", "rb-sda", "epsilon-greedy", "jump-ucb", "chk", "imed"),
    *("npts", "lb-sda"),
)


def fair(bandit: Bandit) -> list[str]:
    """Return MARS, its usual rivals that are told nothing and suit the arms, and one for 0/1."""
    specs = [name for name in _USUAL if not POLICIES[name]().unsuited(bandit)]
    if all(arm.binary() for arm in bandit.arms):
        low, high = bandit.shift, bandit.scale + bandit.shift
        told = {} if (low, high) == (0, 1) else {"low": low, "high": high}
        specs.append(format_spec("beta-thompson", told))
    return specs


def check_budget(label: str, policy: Policy, arms: int, horizon: int) -> None:
    """Refuse a horizon that is too short for a policy's phases."""
    least = traits(policy).least_horizon(arms)
    if horizon < least:
        raise InputError(
            f"{label} needs a horizon of at least {least:,} for its phases on {arms:,} arms, but "
            f"it is {horizon:,}. Raise it with --horizon."
        )


def cautions(policies: dict[str, Policy], bandit: Bandit) -> list[str]:
    """Return a note for each way in which the arms break what the policies assume."""
    alike: dict[str, list[str]] = {}
    for label, policy in policies.items():
        reason = traits(policy).unsuited(bandit)
        note = f"{{}} {reason}." if reason else traits(policy).caution(bandit)
        alike.setdefault(note, []).append(label)
    notes = [note.replace("{}", listing(labels)) for note, labels in alike.items() if note]
    if 0 < bandit.variances().max() < (1e-13 * abs(bandit.means()).max()) ** 2:
        notes.append("the rewards are so large that rounding hides their spread. Shift them to 0.")
    return notes
