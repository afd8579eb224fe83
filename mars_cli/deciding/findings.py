"""What one group shows on one metric."""

import math
from dataclasses import asdict, replace

from mars_cli.deciding.contrasts.base import Contrast
from mars_cli.deciding.gate import gate_of_part
from mars_cli.deciding.parts import Part
from mars_cli.deciding.question import Question
from mars_cli.deciding.record import Change, Finding, Gate, Row, Sizes
from mars_cli.deciding.risk import Risk
from mars_cli.deciding.standing import Comparison, Standing
from mars_cli.deciding.vocabulary import GateResult, Verdict


def compare(part: Part, risk: Risk, seed: int) -> Comparison:
    method = part.metric.statistic.contrasts(part.evidence, risk, seed)
    return Comparison(part.arms, method, part.metric.minimize, part.metric.within)


def find(
    part: Part,
    comparison: Comparison,
    question: Question,
    reference: str,
    doubt: str,
    withheld: bool,
) -> Finding:
    """If the split is denied, the intervals are still given, but nothing is taken as shown."""
    ranks_arms = question.wants_winner and not withheld
    standing = comparison.standing if ranks_arms else comparison.undecided()
    sizes = _sizes(comparison, standing, question)
    gate = None
    if question.expect_best is not None:
        gate = gate_of_part(part, comparison, sizes, question)
        if withheld and gate.result is not GateResult.FAILED:  # a doubt excuses no failure
            gate = Gate(GateResult.OPEN)
    method = comparison.method
    return Finding(
        metric=part.metric,
        place=part.place,
        rows=tuple(_rows(part, comparison, standing, question.baseline, doubt, withheld)),
        standing=standing,
        gate=gate,
        sizes=sizes,
        changes=tuple(_changes(part, comparison, reference, withheld)),
        method=f"{method.method}{' on the pairs' if method.paired else ''} ({method.remark})",
        withheld=withheld,
    )


def _rows(
    part: Part,
    comparison: Comparison,
    standing: Standing,
    baseline: str | None,
    doubt: str,
    withheld: bool,
) -> list[Row]:
    reference = (standing.unbeaten or comparison.order)[0]
    if baseline is not None and baseline in comparison.numbers:
        reference = baseline
    contrasts = comparison.each_against(reference)
    verdicts = {
        arm: Verdict.UNCLEAR if withheld else contrast.verdict(comparison.minimize)
        for arm, contrast in contrasts.items()
    }
    one = 1.0 if any(contrast.ratio > 0 for contrast in contrasts.values()) else math.nan
    contrasts[reference] = Contrast(0.0, 0.0, 0.0, one, one, one)
    verdicts[reference] = Verdict.REFERENCE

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


def _sizes(comparison: Comparison, standing: Standing, question: Question) -> Sizes:
    method = comparison.method
    noun = "pairs" if method.paired else "rewards"
    if method.evidence.units is not None:
        noun = "processes" if question.unit is None else "units"
    leader = standing.leader
    pairs = {arm: (comparison.numbers[leader], comparison.numbers[arm]) for arm in standing.leads}
    rivals = [arm for arm in standing.unbeaten if arm in pairs]
    size = min((method.size(*pairs[arm]) for arm in rivals or pairs), default=0)
    fullest = method.evidence.unit_counts.argsort().tolist()[-2:]
    sizes = Sizes(noun, size, largest=method.size(fullest[0], fullest[-1]))
    if standing.chosen is not None or not rivals:
        return sizes
    if too_few := [arm for arm in rivals if not standing.leads[arm].bounded]:
        fewest = method.fewest(*pairs[too_few[0]])
        return replace(sizes, too_few=tuple(too_few), fewest=fewest)
    needed = max(comparison.size_to_settle(leader, rival) for rival in rivals)
    return replace(sizes, needed=needed)


def _changes(part: Part, comparison: Comparison, reference: str, withheld: bool) -> list[Change]:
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
        changes.append(change(arm, contrast, Verdict.UNCLEAR if withheld else verdict))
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
