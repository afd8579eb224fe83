"""--expect-best: judged in each group and metric, and then over all of them."""

import math
from collections.abc import Sequence

from mars_cli.deciding.parts import Part
from mars_cli.deciding.phrases import loss_amount, more_data, shared_allowance
from mars_cli.deciding.question import Question
from mars_cli.deciding.record import Finding, Gate, Sizes
from mars_cli.deciding.standing import Comparison
from mars_cli.deciding.vocabulary import GateResult, Verdict
from mars_cli.errors import series

_MOST_NAMED = 8


def gate_of_part(part: Part, comparison: Comparison, sizes: Sizes, question: Question) -> Gate:
    arm = question.expect_best
    if arm is None or arm not in comparison.numbers:
        return Gate(GateResult.OPEN)
    where = f"in {part.place} " if part.place else ""
    for rival, loss in comparison.losses(arm, comparison.order).items():
        if loss.too_much and math.isinf(loss.least):
            return Gate(GateResult.FAILED, f"{where}(up from 0)", rival)
        if loss.too_much:
            least = loss_amount(loss.least, part.metric, up=False, digits=3)
            return Gate(GateResult.FAILED, f"{where}by at least {least}", rival)
    for rival, contrast in comparison.against_each(arm, comparison.no_percentage(arm)).items():
        if question.strict or contrast.verdict(comparison.minimize) is Verdict.WORSE:
            return Gate(
                GateResult.REFUSED,
                f"{where}no percentage can settle the gate, as the {part.metric.statistic.name} "
                f"of {arm} or {rival} could be 0 or below. Give --within in the rewards' units.",
            )
    if comparison.is_fit(arm, comparison.standing.unbeaten):
        return Gate(GateResult.PASSED)
    return Gate(GateResult.OPEN, _what_would_settle(comparison, arm, sizes))


def _what_would_settle(comparison: Comparison, arm: str, sizes: Sizes) -> str:
    losses = comparison.losses(arm, comparison.standing.unbeaten)
    rivals = [rival for rival, loss in losses.items() if not loss.tolerable]
    needed = max((comparison.size_to_settle(arm, rival) for rival in rivals), default=math.inf)
    if math.isinf(needed) or not sizes.size:
        return ""
    return f" It would take {more_data(needed, sizes)} to say."


def gate_of_all(findings: Sequence[Finding], question: Question) -> Gate | None:
    arm = question.expect_best
    if arm is None:
        return None

    def ending_in(result: GateResult) -> dict[str, Gate]:
        return {one.place: one.gate for one in findings if one.gate and one.gate.result is result}

    if failed := ending_in(GateResult.FAILED):
        return Gate(GateResult.FAILED, f"{arm} is worse {_failures(list(failed.values()))}.")
    if refused := ending_in(GateResult.REFUSED):
        return next(iter(refused.values()))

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


def _failures(failed: list[Gate]) -> str:
    """Return "than old in Parse by at least 41% and in Sort by at least 9%"."""
    by_rival: dict[str | None, list[str]] = {}
    for gate in failed[:_MOST_NAMED]:
        by_rival.setdefault(gate.rival, []).append(gate.reason)
    clauses = [f"than {rival} {series(losses)}" for rival, losses in by_rival.items()]
    if len(failed) > _MOST_NAMED:
        clauses.append(f"it fails in {len(failed) - _MOST_NAMED:,} more")
    return "; and ".join(clauses)
