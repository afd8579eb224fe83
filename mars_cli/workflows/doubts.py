"""Signs that observations are not what a comparison assumes."""

from mars_cli.data.observations import Observations
from mars_cli.errors import counted
from mars_cli.stats.shape import go_together, has_outlier, looks_skewed, trends
from mars_cli.workflows.decide import Case, Question

_MOST_ARMS = 10  # that are looked at, best first


def notes_on(cases: list[Case], question: Question) -> list[str]:
    notes = []
    if left_out := sum(case.left_out for case in cases):
        notes.append(f"left out {counted(left_out, 'reward')} in incomplete pairs.")
    if cases[0].log.unit and not question.minimize:
        notes.append(
            "the rewards are times, and higher was taken as better. If not, give --minimize."
        )
    if any(case.standing.contrasts.ragged for case in cases):
        notes.append("some keys lack an arm. Two arms are compared on the keys that both have.")
    if not question.sequential and any(case.standing.chosen is None for case in cases):
        notes.append("if you will add data and look again, give --sequential from the first look.")
    for case in cases:
        found = _about_arms(case) + about_outcome(case)
        notes += [note if case.group is None else f"{case.group}: {note}" for note in found]
    return notes[:10]


def _about_arms(case: Case) -> list[str]:
    standing = case.standing
    if standing.contrasts.paired:
        return []
    notes = doubts(case.log, [standing.names[arm] for arm in standing.order])
    contrasts = standing.against(standing.leader, list(standing.beaten)).values()
    if case.log.minimize and not notes and any(c.ratio_high > 0.8 for c in contrasts):
        notes.append(
            "the tool ran each arm in a block, and on a busy machine drift alone can open a gap "
            "this small. `mars measure` interleaves them."
        )
    return notes


def about_outcome(case: Case) -> list[str]:
    """Say what a rare reward may have done to the decision, by being there or by being missed."""
    standing, tests = case.standing, case.standing.contrasts
    unbeaten = standing.unbeaten[:_MOST_ARMS]
    if tests.method == "binomial" or not unbeaten:
        return []
    if standing.decision == "good-enough" and (few := tests.counts[unbeaten].min()) < 60:
        return [
            f"{few} rewards can miss a bad one that comes as often as 1 time in {max(few // 3, 2)}."
        ]
    wild = [arm for arm in unbeaten if has_outlier(tests.samples[arm].rewards)]
    if wild and standing.chosen is None:
        return [
            f"one reward of {standing.names[wild[0]]} makes up most of its spread, and widens the "
            "interval. If it is a fault of the measuring, measure again."
        ]
    return []


def doubts(log: Observations, ranked: list[str]) -> list[str]:
    """Return notes on comparing these arms, which are in order of merit, unpaired."""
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
