"""What one group shows on one metric."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from mars_cli.deciding.checks.examine import Examined
from mars_cli.deciding.contrasts.base import Contrast
from mars_cli.deciding.gate import gate_of_part
from mars_cli.deciding.question import Question
from mars_cli.deciding.record import Change, Finding, Remark, Row, Sizes
from mars_cli.deciding.remarks import remarks_on
from mars_cli.deciding.standing import Comparison, Standing
from mars_cli.deciding.vocabulary import Verdict


def find(
    examined: Examined, question: Question, reference: str, doubts: Sequence[Remark]
) -> Finding:
    """Where nothing is claimed, the intervals are still given."""
    comparison = examined.comparison
    ranks_arms = question.wants_winner and not examined.is_void
    standing = comparison.standing if ranks_arms else comparison.undecided()
    sizes = _sizes(examined, question)
    doubt = [remark.text for remark in doubts]
    if examined.contradiction:
        doubt.append(f"Withheld: {examined.contradiction}")
    gated = question.expect_best
    rows = _rows(examined, standing, question, " ".join(doubt))
    changes = _changes(examined, reference)
    method = comparison.method
    return Finding(
        metric=examined.part.metric,
        place=examined.part.place,
        rows=tuple(rows),
        standing=standing,
        gate=None if gated is None else gate_of_part(examined, gated, sizes, question),
        sizes=sizes,
        changes=tuple(changes),
        method=f"{method.method}{' on the pairs' if method.paired else ''} ({method.remark})",
        contradiction=examined.contradiction,
        remarks=tuple(remarks_on(examined, question)),
    )


def _rows(examined: Examined, standing: Standing, question: Question, doubt: str) -> list[Row]:
    part, comparison = examined.part, examined.comparison
    reference = (standing.unbeaten or comparison.order)[0]
    if question.baseline is not None and question.baseline in comparison.numbers:
        reference = question.baseline
    contrasts = comparison.each_against(reference)
    verdicts = {
        arm: Verdict.UNCLEAR if examined.is_void else contrast.verdict(comparison.minimize)
        for arm, contrast in contrasts.items()
    }
    one = 1.0 if any(contrast.ratio > 0 for contrast in contrasts.values()) else math.nan
    contrasts[reference] = Contrast(0.0, 0.0, 0.0, one, one, one)
    verdicts[reference] = Verdict.REFERENCE

    is_ranked = comparison.is_ranked and question.wants_winner
    wins = comparison.wins if is_ranked and not examined.is_void else []
    won, lost = Counter(winner for winner, _ in wins), Counter(loser for _, loser in wins)
    good_enough = comparison.good_enough if is_ranked and not examined.is_void else []
    samples = (part.observed if part.metric.covariate else comparison.method.evidence).samples
    units = _unit_counts(examined)
    rows = []
    for arm in comparison.order:
        number = comparison.numbers[arm]
        row = Row(
            arm=arm,
            count=samples[number].count,
            mean=samples[number].mean,
            reference=reference,
            **vars(contrasts[arm]),
            method=comparison.method.method,
            verdict=verdicts[arm],
            decision=standing.decision,
            chosen=arm == standing.chosen,
            metric=_metric_name(examined, question),
            statistic=part.metric.statistic.name,
            estimate=float(comparison.method.estimates[number]),
            units=units[number],
            doubt=doubt,
            rank_low=1 + lost[arm] if is_ranked else None,
            rank_high=len(comparison.order) - won[arm] if is_ranked else None,
            good_enough=arm in good_enough if is_ranked and comparison.within else None,
            group=part.group,
        )
        rows.append(row)
    return rows


def _metric_name(examined: Examined, question: Question) -> str:
    """Return its column's name, unless another metric has the same column and statistic."""
    metric = examined.part.metric
    asked = [(spec.column, spec.statistic) for spec in question.metrics]
    return metric.label if asked.count((metric.name, metric.statistic)) > 1 else metric.name


def _unit_counts(examined: Examined) -> Sequence[int | None]:
    evidence = examined.comparison.method.evidence
    if examined.widening is not None and examined.widening.column is not None:
        evidence = examined.widening.method.evidence
    if evidence.units is None and examined.part.metric.per is None:
        return [None] * evidence.arm_count
    return [int(count) for count in evidence.unit_counts]


def _sizes(examined: Examined, question: Question) -> Sizes:
    comparison = examined.unchallenged
    standing = comparison.standing if question.wants_winner else comparison.undecided()
    method = comparison.method
    noun = "pairs" if method.paired else "rewards"
    if method.evidence.units is not None:
        noun = "processes" if question.unit is None else "units"
    elif examined.part.metric.per is not None and not method.paired:
        noun = "units"
    widening = examined.widening
    if widening is not None and widening.column is not None and question.planned is None:
        method, noun = widening.method, "units"
    leader = standing.leader
    pairs = {arm: (comparison.numbers[leader], comparison.numbers[arm]) for arm in standing.leads}
    rivals = [arm for arm in standing.unbeaten if arm in pairs]
    size = min((method.size(*pairs[arm]) for arm in rivals or pairs), default=0)
    fullest = [comparison.numbers[arm] for arm in comparison.fullest]
    sizes = Sizes(noun, size, largest=method.size(fullest[0], fullest[-1]))
    if standing.chosen is not None or not rivals:
        return sizes
    if too_few := [arm for arm in rivals if not standing.leads[arm].bounded]:
        fewest = method.fewest(*pairs[too_few[0]])
        return replace(sizes, too_few=tuple(too_few), fewest=fewest)
    growth = max(comparison.growth_to_settle(leader, rival) for rival in rivals)
    return replace(sizes, growth=growth)


def _changes(examined: Examined, reference: str) -> list[Change]:
    part, comparison = examined.part, examined.comparison
    estimates = dict(zip(part.arms, comparison.method.estimates.tolist(), strict=True))

    def change(arm: str, contrast: Contrast | None, verdict: Verdict) -> Change:
        after, before = (estimates.get(name, math.nan) for name in (arm, reference))
        return Change(part.group, part.metric, part.place, arm, after, before, contrast, verdict)

    if reference not in estimates:
        return [change(arm, None, Verdict.UNMATCHED) for arm in comparison.order]
    if len(estimates) == 1:
        return [change("", None, Verdict.UNMATCHED)]
    changes = []
    for arm, contrast in comparison.each_against(reference).items():
        verdict = _fine_verdict(comparison, arm, reference, contrast)
        changes.append(change(arm, contrast, Verdict.UNCLEAR if examined.is_void else verdict))
    return changes


def _fine_verdict(comparison: Comparison, arm: str, reference: str, contrast: Contrast) -> Verdict:
    loss = comparison.loss(arm, reference, contrast)
    verdict = contrast.verdict(comparison.minimize)
    if loss.too_much or (verdict is Verdict.WORSE and math.isnan(loss.least)):
        return Verdict.WORSE
    if verdict is Verdict.BETTER:
        return verdict
    if contrast.diff_low == contrast.diff_high == 0:
        return Verdict.SAME
    if comparison.within and loss.tolerable:
        return Verdict.WITHIN
    return Verdict.UNCLEAR if contrast.bounded else Verdict.TOO_FEW
