"""Signs that observations are not what an unpaired comparison assumes."""

from mars_cli.data.observations import Observations
from mars_cli.stats.shape import go_together, looks_skewed, trends

_MOST_ARMS = 10  # that are looked at, best first


def doubts(log: Observations, ranked: list[str]) -> list[str]:
    if log.weights is not None or len(ranked) < 2:
        return []
    every = log.places()
    places = {arm: every[arm] for arm in ranked[:_MOST_ARMS]}
    rewards = {arm: log.rewards[pulls] for arm, pulls in places.items()}
    (one, first), (other, second) = [*places.items()][:2]
    notes = []
    if first[-1] < second[0] or second[-1] < first[0]:
        binary = all(set(rewards[arm][:100].tolist()) <= {0, 1} for arm in (one, other))
        if not binary and (trends(rewards[one]) or trends(rewards[other])):
            notes.append(
                f"the rewards drift, and {one} and {other} were measured one after the other, so "
                "the drift can pass for a difference. Unless the file is just sorted, measure "
                "them in shuffled rounds, as `mars measure` does."
            )
    if not (notes or log.minimize) and go_together(rewards[one], rewards[other]):
        notes.append(
            f"the rewards of {one} and {other} look paired. If they are, `mars decide` with "
            "--paired or --pair-by COLUMN is far sharper."
        )
    small, large = (pick(rewards, key=lambda arm: len(rewards[arm])) for pick in (min, max))
    few, many = len(rewards[small]), len(rewards[large])
    if (
        few < 100
        and many >= 3 * few
        and len(set(rewards[large].tolist())) > 2
        and looks_skewed(rewards[large], 1)
    ):
        notes.append(
            f"the rewards look skewed, and {small} has only {few} against the {many:,} of {large}. "
            f"A false winner can then be two or three times as likely as stated. "
            f"Measure {small} more."
        )
    return notes
