"""Notes on a decision: what was left out, and what would sharpen it. Each kind is said once."""

from collections.abc import Iterator, Sequence

import numpy as np

from mars_cli.core.arrays import Floats
from mars_cli.data.table import Table
from mars_cli.deciding.checks.examine import Examined
from mars_cli.deciding.conclusion import too_few
from mars_cli.deciding.contrasts.paired import Paired
from mars_cli.deciding.contrasts.strata import Stratified
from mars_cli.deciding.metric import MEAN
from mars_cli.deciding.parts import Part
from mars_cli.deciding.question import Question
from mars_cli.deciding.record import Finding, Remark
from mars_cli.deciding.shape import go_together, has_outlier, has_wild_rewards
from mars_cli.deciding.standing import Comparison
from mars_cli.deciding.statistics import statistic_named
from mars_cli.deciding.vocabulary import Outcome
from mars_cli.errors import InputError, counted, series

_MOST_ARMS = 10  # that are looked at, best first
_FEW = 60  # rewards, which can miss a bad one that comes 1 time in 20


def merged(remarks: Sequence[Remark]) -> list[str]:
    """Return the first remark of each kind, with the other places to which that kind applies."""
    by_kind: dict[str, list[Remark]] = {}
    for remark in remarks:
        by_kind.setdefault(remark.kind, []).append(remark)
    texts = []
    for first, *others in by_kind.values():
        text = f"{first.place}: {first.text}" if first.place else first.text
        if places := [other.place for other in others if other.place]:
            text += f" Likewise in {series(places)}."
        texts.append(text)
    return texts


def on_the_whole(
    table: Table, parts: Sequence[Part], findings: Sequence[Finding], question: Question
) -> list[str]:
    notes = []
    if unmatched := sum(map(_unmatched, parts)):
        notes.append(f"left out {counted(unmatched, 'reward')} in incomplete pairs.")
    for spec, metric in zip(question.metrics, question.metrics_of(table), strict=True):
        if spec.minimize is None and question.minimize not in (None, metric.minimize):
            better = "lower" if metric.minimize else "higher"
            flag = "--minimize" if question.minimize else "--maximize"
            notes.append(
                f"the file says that {better} is better for '{metric.name}', despite {flag}."
            )
    for name in dict.fromkeys(part.metric.name for part in parts):
        mostly_missing = np.isnan(table.numbers[name].values).mean() > 0.5
        if mostly_missing and table.items is None and not table.from_tool:
            notes.append(
                f"most of '{name}' is missing, and was skipped. If an empty cell means 0, as for a "
                "visitor who paid nothing, write 0 in it."
            )
    is_open = any(finding.standing.chosen is None for finding in findings)
    if is_open and not question.sequential and not table.from_tool:
        notes.append(
            "if you will add data and look again, give --planned or --sequential from the first "
            "look. `mars plan` says how much a test needs."
        )
    return notes


def _unmatched(part: Part) -> int:
    raw = part.raw
    return 0 if raw.pairs is None else int(raw.row_sizes[~raw.is_shared(raw.pairs)].sum())


def on_a_part(examined: Examined, finding: Finding, question: Question) -> list[Remark]:
    part, comparison = examined.part, examined.comparison
    remarks = [Remark(note.partition(". ")[0], note, part.place) for note in examined.notes]
    remarks += _on_the_method(part, comparison)
    if examined.contradiction or not question.wants_winner:
        return remarks
    if finding.place and finding.sizes.too_few:  # a suite's conclusion has no room for this
        remarks.append(Remark(part.metric.label, too_few(finding, question), finding.place))
    if examined.widening is None:
        remarks += _on_rare_rewards(part, comparison, finding, question)
        remarks += _on_pairs(part, finding)
    return remarks


def _on_pairs(part: Part, finding: Finding) -> Iterator[Remark]:
    """Say if the two leading arms' n-th rewards go together, where that might settle them."""
    raw = part.raw
    has_design = any(codes is not None for codes in (raw.pairs, raw.strata, raw.units, raw.counts))
    if has_design or part.table.from_tool or len(finding.standing.unbeaten) < 2:
        return
    one, other = finding.standing.unbeaten[:2]
    rewards = [raw.samples[part.arms.index(arm)].rewards for arm in (one, other)]
    is_sorted = all((np.diff(own) >= 0).all() or (np.diff(own) <= 0).all() for own in rewards)
    if not is_sorted and go_together(*rewards):
        flag = "--pair-by COLUMN" if part.table.items is None else "--paired"
        text = f"the rewards of {one} and {other} look paired. If they are, {flag} is far sharper."
        yield Remark("pairs", text, part.place)


def _on_the_method(part: Part, comparison: Comparison) -> Iterator[Remark]:
    method = comparison.method
    if isinstance(method, Paired) and not method.has.all():
        yield Remark(
            "gaps", "some keys lack an arm. Two arms are compared on the keys that both have."
        )
    if method.paired and part.evidence.repeats is not None:
        yield Remark("repeats", "some arms have a key more than once. Its rewards were averaged.")
    if part.evidence.pairs is not None and not method.paired:
        name = part.metric.statistic.name
        yield Remark("unpaired", f"the {name} leaves the pairing aside, and is approximate.")
    if isinstance(method, Stratified) and len(part.arms) > 2 and not method.counts.all():
        yield Remark(
            "gaps",
            "some strata lack an arm. Two arms are compared in the strata that both have, so a "
            "difference need not be that of the two means shown.",
        )
    if part.evidence.strata is not None:
        yield from _on_lone_strata(part)


def _on_lone_strata(part: Part) -> Iterator[Remark]:
    evidence = part.evidence
    assert evidence.strata is not None
    if alone := int(evidence.row_sizes[~evidence.is_shared(evidence.strata)].sum()):
        text = f"left out {counted(alone, 'reward')} in strata that only one arm has."
        yield Remark("strata", text, part.place)


def _on_rare_rewards(
    part: Part, comparison: Comparison, finding: Finding, question: Question
) -> Iterator[Remark]:
    """Say what a rare reward may have done to a mean, by being there or by being missed."""
    if part.metric.statistic != MEAN or part.evidence.binary or part.raw.counts is not None:
        return
    if part.table.from_tool and not part.metric.is_time:
        return  # a tool's counts of bytes and allocations are averages over many iterations
    rewards = {
        arm: sample.rewards for arm, sample in zip(part.arms, part.evidence.samples, strict=True)
    }
    standing = finding.standing
    if standing.decision is Outcome.GOOD_ENOUGH:
        yield from _on_few_rewards(part, min(len(rewards[arm]) for arm in standing.unbeaten))
    elif standing.decision is Outcome.UNCLEAR:
        leading = {arm: rewards[arm] for arm in comparison.order[:_MOST_ARMS]}
        yield from _on_wild_rewards(part, leading, comparison, question.seed)


def _on_few_rewards(part: Part, count: int) -> Iterator[Remark]:
    if count < _FEW:
        rarity = max(count // 3, 2)
        text = f"{count} rewards can miss a bad one that comes as often as 1 time in {rarity}."
        yield Remark("few", text, part.place)


def _on_wild_rewards(
    part: Part, rewards: dict[str, Floats], comparison: Comparison, seed: int
) -> Iterator[Remark]:
    wild = [arm for arm in rewards if has_wild_rewards(rewards[arm])]
    if wild and _median_is_clear(part, comparison, seed):
        text = (
            f"a wild reward of {wild[0]} leaves the mean unclear, and the median would not be. If "
            "the usual reward is what matters, give --statistic median."
        )
        yield Remark("median", text, part.place)
    elif lone := [arm for arm in rewards if has_outlier(rewards[arm])]:
        text = (
            f"one reward of {lone[0]} makes up most of its spread, and widens the interval. If it "
            "is a fault of the measuring, measure again."
        )
        yield Remark("outlier", text, part.place)


def _median_is_clear(part: Part, comparison: Comparison, seed: int) -> bool:
    if part.metric.over or part.metric.covariate:
        return False
    by_median = part.with_metric(statistic=statistic_named("median"))
    try:
        medians = by_median.contrasts(comparison.method.risk, seed)
    except InputError:  # there is no sound method
        return False
    return comparison.by(medians).standing.chosen is not None
