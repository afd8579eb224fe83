"""Which policies suit which arms, and what a user should be told about the match."""

from mars_cli.core.bandit import Bandit
from mars_cli.core.policies import POLICIES
from mars_cli.core.policies.mars import Mars
from mars_cli.core.policies.student_thompson import StudentThompson
from mars_cli.core.policy import Policy
from mars_cli.core.units import Bounded, Ranged
from mars_cli.errors import InputError, listing
from mars_cli.experiment import limits
from mars_cli.experiment.specs import format_spec


def fair(bandit: Bandit) -> list[str]:
    """Return MARS, the rivals that are told nothing and suit the arms, and the best for 0/1."""
    specs = [
        name
        for name, kind in POLICIES.items()
        if kind.told == "nothing" and not unsuited(kind(), bandit)
    ]
    if all(arm.binary() for arm in bandit.arms):
        low, high = bandit.shift, bandit.scale + bandit.shift
        told = {} if (low, high) == (0, 1) else {"low": low, "high": high}
        specs.append(format_spec("beta-thompson", told))
    return specs


def unsuited(policy: Policy, bandit: Bandit) -> str:
    """Say why a policy does not suit the arms, or return "" if it does."""
    if isinstance(policy, Bounded) and _strays(policy, bandit):
        return f"needs rewards from {policy.low:g} to {policy.high:g}, but {_span(bandit)}"
    if isinstance(policy, StudentThompson) and not all(arm.continuous() for arm in bandit.arms):
        return "needs continuous rewards, but these often tie"
    return ""


def check_range(label: str, policy: Policy, bandit: Bandit) -> None:
    """Refuse a policy that is undefined for some of these rewards."""
    if isinstance(policy, Bounded) and (reason := unsuited(policy, bandit)):
        raise InputError(
            f"{label} {reason}. Give the range, as in {policy.name}:low=0,high=100, "
            "or choose a policy that needs none."
        )


def check_delta(policy: Policy, horizon: int | None) -> None:
    if isinstance(policy, Mars):
        if policy.delta == "theory" and horizon is None:
            raise InputError("delta=theory means 1/horizon², but there is none. Give a number.")
        if policy.delta == "theory":
            check_pieces(policy.size(horizon), "Lower the horizon, or give delta a number")
        else:
            check_pieces(1 / policy.delta, "Raise delta")


def check_pieces(size: float, remedy: str) -> None:
    if size > limits.PIECES + 0.5:
        raise InputError(
            f"1/delta = {size:.4g} is over the limit of {limits.PIECES:,}: the sub-samples "
            f"would take {12 * size / 1e9:.3g} GB an arm. {remedy}."
        )


def cautions(policies: dict[str, Policy], bandit: Bandit) -> list[str]:
    """Return a note for each way in which the arms break what the policies assume."""
    notes = []
    symmetric = {arm.symmetric() for arm in bandit.arms}
    if any(isinstance(policy, Mars) for policy in policies.values()):
        if False in symmetric:
            notes.append("the arms are not symmetric, so MARS's guarantee does not apply.")
        elif None in symmetric:
            notes.append("MARS's guarantee does not apply unless these data are symmetric.")
    notes += range_notes(policies, bandit)
    variance = float(bandit.variances().max())
    if misled := [
        label
        for label, policy in policies.items()
        if policy.told == "scale" and policy.name in POLICIES
        if variance and not 0.1 <= variance / getattr(policy, "variance", 1) <= 4
    ]:
        notes.append(
            f"the arms' largest variance is {variance:.4g}, far from that told to "
            f"{listing(misled)}. For a fair race, set `variance` where a policy takes it."
        )
    notes += [
        f"{label} {reason}."
        for label, policy in policies.items()
        if (reason := unsuited(policy, bandit))
    ]
    if 0 < variance < (1e-13 * abs(bandit.means()).max()) ** 2:
        notes.append("the rewards are so large that rounding hides their spread. Shift them to 0.")
    return notes


def range_notes(policies: dict[str, Policy], bandit: Bandit) -> list[str]:
    if strays := [name for name, policy in policies.items() if _strays(policy, bandit)]:
        return [f"rewards fall outside the range told to {listing(strays)}: {_span(bandit)}."]
    return []


def _strays(policy: Policy, bandit: Bandit) -> bool:
    if not isinstance(policy, Ranged):
        return False
    low, high = bandit.support()
    rounding = 1e-9 * (policy.high - policy.low)
    return low < policy.low - rounding or high > policy.high + rounding


def _span(bandit: Bandit) -> str:
    return "they run from {:g} to {:g}".format(*bandit.support())
