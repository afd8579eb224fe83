"""--expect-best: judged in each group and metric, and then over all of them."""

import math
from collections.abc import Sequence

import numpy as np

from mars_cli.data.table import Table
from mars_cli.deciding.checks.examine import Examined
from mars_cli.deciding.parts import Part
from mars_cli.deciding.phrases import allowance, loss_amount, more_data, shared_allowance, sized
from mars_cli.deciding.question import Question
from mars_cli.deciding.record import Finding, Gate, Sizes
from mars_cli.deciding.standing import Comparison
from mars_cli.deciding.vocabulary import GateResult, Verdict
from mars_cli.errors import counted, series

_MOST_NAMED = 8


def gate_of_part(examined: Examined, arm: str, sizes: Sizes, question: Question) -> Gate:
    """A contradiction in the data excuses no failure, and turns a pass into a question."""
    part = examined.part
    if arm not in part.arms or len(part.arms) < 2:
        return Gate(GateResult.OPEN)
    gate = _judged(part, examined.unchallenged, arm, sizes, question.strict)
    would_pass = gate.result is GateResult.PASSED or (
        gate.result is GateResult.OPEN and not question.strict
    )
    if not would_pass or not examined.contradiction:
        return gate
    comparison = examined.comparison
    if not examined.is_void and comparison.is_fit(arm, comparison.standing.unbeaten):
        return gate
    return Gate(
        GateResult.REFUSED, f"{_where(part)}the gate has no answer: {examined.contradiction}"
    )


def _judged(part: Part, comparison: Comparison, arm: str, sizes: Sizes, strict: bool) -> Gate:
    where = _where(part)
    for rival, loss in comparison.losses(arm, comparison.order).items():
        if loss.too_much and math.isinf(loss.least):
            return Gate(GateResult.FAILED, f"{where}(up from 0)", rival)
        if loss.too_much:
            least = loss_amount(loss.least, part.metric, up=False, digits=3)
            return Gate(GateResult.FAILED, f"{where}by at least {least}", rival)
    for rival, contrast in comparison.against_each(arm, comparison.no_percentage(arm)).items():
        if strict or contrast.verdict(comparison.minimize) is Verdict.WORSE:
            return Gate(
                GateResult.REFUSED,
                f"{where}no percentage can settle the gate, as the {part.metric.statistic.name} "
                f"of {arm} or {rival} could be 0 or below. Give --within in the rewards' units.",
            )
    if _allows_any_loss(part):
        return Gate(
            GateResult.REFUSED,
            f"{where}no values could have failed the gate, as no loss can be over "
            f"{allowance(part.metric)}. Give a smaller --within, such as 2%.",
        )
    if comparison.is_fit(arm, comparison.standing.unbeaten):
        return Gate(GateResult.PASSED)
    if not strict and _could_not_fail(part, comparison, arm):
        takes = sized(sizes.fewest, sizes) if sizes.fewest > sizes.size else "more than these"
        return Gate(
            GateResult.UNDECIDABLE,
            f"{where}no values could have failed the gate, with so few {sizes.noun}. "
            f"It takes {takes}.",
        )
    return Gate(GateResult.OPEN, _what_would_settle(comparison, arm, sizes))


def _where(part: Part) -> str:
    return f"in {part.place} " if part.place else ""


def _allows_any_loss(part: Part) -> bool:
    within = part.metric.within
    if within is None or within.size < 1:
        return False
    return not part.metric.minimize if within.relative else part.evidence.binary


def _could_not_fail(part: Part, comparison: Comparison, arm: str) -> bool:
    """A figure that is the same in every row, as a count of allocations may be, has not changed."""
    contrasts = comparison.against_each(arm, comparison.order).values()
    near_ends = [one.diff_low if comparison.minimize else one.diff_high for one in contrasts]
    is_constant = part.raw.counts is None and np.ptp(part.raw.rewards) == 0
    return any(map(math.isinf, near_ends)) and not is_constant


def _what_would_settle(comparison: Comparison, arm: str, sizes: Sizes) -> str:
    losses = comparison.losses(arm, comparison.standing.unbeaten)
    rivals = [rival for rival, loss in losses.items() if not loss.tolerable]
    growth = max((comparison.growth_to_settle(arm, rival) for rival in rivals), default=math.inf)
    if math.isinf(growth):
        return ""
    return f" It would take {more_data(growth, sizes)} to say."


def gate_of_all(
    table: Table, findings: Sequence[Finding], unmeasured: Sequence[str], question: Question
) -> Gate | None:
    """`unmeasured` names the groups, metrics and rivals that have only missing rewards."""
    arm = question.expect_best
    if arm is None:
        return None

    def ending_in(*results: GateResult) -> dict[str, Gate]:
        gates = {finding.place: finding.gate for finding in findings}
        return {place: gate for place, gate in gates.items() if gate and gate.result in results}

    if failed := ending_in(GateResult.FAILED):
        return Gate(GateResult.FAILED, f"{arm} is worse {_failures(list(failed.values()))}.")
    if crash := _crash(table, arm):
        return Gate(GateResult.FAILED, crash)
    if question.strict and unmeasured:
        return Gate(GateResult.FAILED, f"there are no rewards for {series(unmeasured)}.")
    if unanswered := ending_in(GateResult.REFUSED, GateResult.UNDECIDABLE):
        return next(iter(unanswered.values()))
    compared = [[row.arm for row in finding.rows] for finding in findings if len(finding.rows) > 1]
    if not question.strict and not any(arm in arms for arms in compared):
        reason = f"no values could have failed the gate, as nothing compares {arm} with a rival."
        return Gate(GateResult.UNDECIDABLE, reason)

    allowed = shared_allowance(findings)
    margin = f" by more than {allowed}" if allowed else ""
    still_open = ending_in(GateResult.OPEN)
    if not still_open:
        return Gate(GateResult.PASSED, f"check passed: {arm} is shown to trail no arm{margin}.")
    doubt = f"these data do not rule out that {arm} trails another arm{margin}"
    doubt += f" in {series(list(still_open))}." if any(still_open) else "."
    if len(still_open) == 1:
        doubt += next(iter(still_open.values())).reason
    if question.strict:
        return Gate(GateResult.FAILED, doubt)
    return Gate(GateResult.PASSED, f"check passed, but {doubt} --strict would fail it.")


def _crash(table: Table, arm: str) -> str:
    if arm in table.empty_arms:
        return f"{arm} gave no rewards."
    if table.failed is None:
        return ""
    failures = int(table.failed[table.arms.rows()[arm]].sum())
    return f"{arm} failed in {counted(failures, 'run')}." if failures else ""


def _failures(failed: list[Gate]) -> str:
    """Return "than old in Parse by at least 41% and in Sort by at least 9%"."""
    by_rival: dict[str | None, list[str]] = {}
    for gate in failed[:_MOST_NAMED]:
        by_rival.setdefault(gate.rival, []).append(gate.reason)
    clauses = [f"than {rival} {series(losses)}" for rival, losses in by_rival.items()]
    if len(failed) > _MOST_NAMED:
        clauses.append(f"it fails in {len(failed) - _MOST_NAMED:,} more")
    return "; and ".join(clauses)
