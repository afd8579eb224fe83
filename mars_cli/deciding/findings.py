"""What one group shows on one metric."""

import math
from dataclasses import asdict, replace

from mars_cli.deciding.contrasts.base import Contrast
from mars_cli.deciding.parts import Part
from mars_cli.deciding.planning import size_to_settle
from mars_cli.deciding.question import Question
from mars_cli.deciding.record import Finding, Gate, Outlook, Row, Versus
from mars_cli.deciding.risk import Risk
from mars_cli.deciding.standing import Comparison, Standing


def compare(part: Part, risk: Risk, seed: int) -> Comparison:
    method = part.metric.statistic.contrasts(part.evidence, risk, seed)
    return Comparison(part.arms, method, part.metric.minimize, part.metric.within)


def find(
    part: Part,
    comparison: Comparison,
    question: Question,
    suite_reference: str | None,
    doubt: str,
    split_denied: bool,
) -> Finding:
    """If the split is denied, the intervals are still given, but nothing is taken as shown."""
    ranks_arms = question.wants_winner and not split_denied
    standing = comparison.standing() if ranks_arms else comparison.undecided()
    gate = None
    if question.expect_best is not None:
        gate = _gate(comparison, standing, question)
        if split_denied and gate.outcome != "failed":  # a doubt must not excuse a failure
            gate = Gate("open")
    changes = [] if suite_reference is None else _changes(comparison, suite_reference, split_denied)
    method = comparison.method
    return Finding(
        group=part.group,
        metric=part.metric,
        place=part.place,
        rows=tuple(_rows(part, comparison, standing, question.baseline, doubt, split_denied)),
        standing=standing,
        gate=gate,
        outlook=_outlook(comparison, standing, question),
        changes=tuple(changes),
        method=f"{method.method}{' on the pairs' if method.paired else ''} ({method.remark})",
        split_denied=split_denied,
    )


def _rows(
    part: Part,
    comparison: Comparison,
    standing: Standing,
    baseline: str | None,
    doubt: str,
    split_denied: bool,
) -> list[Row]:
    reference = (standing.unbeaten or comparison.order)[0]
    if baseline is not None and baseline in comparison.numbers:
        reference = baseline
    contrasts = comparison.each_against(reference)
    verdicts = {
        arm: "unclear" if split_denied else contrast.verdict(comparison.minimize)
        for arm, contrast in contrasts.items()
    }
    one = 1.0 if any(contrast.ratio > 0 for contrast in contrasts.values()) else math.nan
    contrasts[reference] = Contrast(0.0, 0.0, 0.0, one, one, one)
    verdicts[reference] = "reference"

    evidence = comparison.method.evidence
    rows = []
    for arm in comparison.order:
        number = comparison.numbers[arm]
        row = Row(
            arm=arm,
            count=evidence.samples[number].count,
            mean=evidence.samples[number].mean,
            reference=reference,
            **asdict(contrasts[arm]),
            method=comparison.method.method,
            verdict=verdicts[arm],
            decision=standing.decision,
            chosen=arm == standing.chosen,
            metric=part.metric.name,
            statistic=part.metric.statistic.name,
            estimate=float(comparison.method.estimates[number]),
            units=None if evidence.units is None else int(evidence.unit_counts[number]),
            doubt=doubt,
            group=part.group,
        )
        rows.append(row)
    return rows


def _gate(comparison: Comparison, standing: Standing, question: Question) -> Gate:
    arm = question.expect_best
    if arm is None or arm not in comparison.numbers:
        return Gate("open")
    for rival, loss in comparison.losses(arm, comparison.order).items():
        if loss.too_much:
            return Gate("failed", rival, least_loss=loss.least)
    for rival, contrast in comparison.against_each(arm, comparison.no_percentage(arm)).items():
        if question.strict or contrast.verdict(comparison.minimize) == "worse":
            return Gate("undefined", rival)
    if comparison.is_fit(arm, standing.unbeaten):
        return Gate("passed")
    losses = comparison.losses(arm, standing.unbeaten)
    open_rivals = [rival for rival, loss in losses.items() if not loss.tolerable]
    needed = [_size_to_settle(comparison, arm, rival) for rival in open_rivals]
    return Gate("open", needed=max(needed, default=None))


def _outlook(comparison: Comparison, standing: Standing, question: Question) -> Outlook:
    method = comparison.method
    noun = "pairs" if method.paired else "rewards"
    if method.evidence.units is not None:
        noun = "processes" if question.unit is None else "units"
    leader = standing.leader
    pairs = {arm: (comparison.numbers[leader], comparison.numbers[arm]) for arm in standing.leads}
    rivals = [arm for arm in standing.unbeaten if arm in pairs]
    size = min((method.size(*pairs[arm]) for arm in rivals or pairs), default=0)
    fullest = method.evidence.unit_counts.argsort().tolist()[-2:]
    outlook = Outlook(noun, size, largest=method.size(fullest[0], fullest[-1]))
    if standing.chosen is not None or not rivals:
        return outlook
    if too_few := [arm for arm in rivals if not standing.leads[arm].bounded]:
        fewest = method.fewest(*pairs[too_few[0]])
        return replace(outlook, too_few=tuple(too_few), fewest=fewest)
    needed = max(_size_to_settle(comparison, leader, rival) for rival in rivals)
    return replace(outlook, needed=needed)


def _size_to_settle(comparison: Comparison, arm: str, rival: str) -> float:
    """Return the size that would likely show an arm to be inside the tolerance, or outside it."""
    method = comparison.method
    i, j = comparison.numbers[arm], comparison.numbers[rival]
    contrast = comparison.against_each(arm, [rival])[rival]
    allowed = 0.0
    if within := comparison.within:
        allowed = within.size * abs(method.compared(j, i)) if within.relative else within.size
    line = allowed if comparison.minimize else -allowed
    near_end = contrast.diff_high if line > contrast.diff else contrast.diff_low
    return size_to_settle(
        method.risk,
        method.size(i, j),
        reach=abs(near_end - contrast.diff),
        margin=abs(line - contrast.diff),
    )


def _changes(comparison: Comparison, reference: str, split_denied: bool) -> list[Versus]:
    method = comparison.method
    estimates = {arm: float(method.estimates[at]) for arm, at in comparison.numbers.items()}
    if reference not in estimates:
        return [
            Versus(arm, estimates[arm], math.nan, None, "unmatched") for arm in comparison.order
        ]
    if len(estimates) == 1:
        return [Versus("", math.nan, estimates[reference], None, "unmatched")]
    changes = []
    for arm, contrast in comparison.each_against(reference).items():
        status = "unclear" if split_denied else _status(comparison, arm, reference, contrast)
        changes.append(Versus(arm, estimates[arm], estimates[reference], contrast, status))
    return changes


def _status(comparison: Comparison, arm: str, reference: str, contrast: Contrast) -> str:
    loss = comparison.loss(arm, reference, contrast)
    verdict = contrast.verdict(comparison.minimize)
    if loss.too_much or (verdict == "worse" and math.isnan(loss.least)):
        return "worse"
    if verdict == "better":
        return "better"
    if contrast.diff_low == contrast.diff_high == 0:
        return "same"
    if comparison.within and loss.tolerable:
        return "within"
    return "unclear" if contrast.bounded else "too few"
