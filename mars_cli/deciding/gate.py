"""--expect-best, over all the groups and metrics."""

import math
from collections import defaultdict
from collections.abc import Sequence

from mars_cli.deciding.phrases import loss_amount, more_data, shared_allowance
from mars_cli.deciding.question import Question
from mars_cli.deciding.record import Check, Finding, Gate
from mars_cli.errors import series

_MOST_NAMED = 8


def check(findings: Sequence[Finding], question: Question) -> Check | None:
    arm = question.expect_best
    if arm is None:
        return None
    by_outcome: dict[str, list[tuple[Finding, Gate]]] = defaultdict(list)
    for finding in findings:
        if finding.gate is not None:
            by_outcome[finding.gate.outcome].append((finding, finding.gate))
    if by_outcome["failed"]:
        return Check("failed", f"{arm} is worse {_failures(by_outcome['failed'])}.")
    if by_outcome["undefined"]:
        return Check("refused", _no_percentage(arm, *by_outcome["undefined"][0]))

    allowed = shared_allowance(findings)
    margin = f" by more than {allowed}" if allowed else ""
    if not by_outcome["open"]:
        return Check("passed", f"check passed: {arm} is shown to trail no arm{margin}.")
    doubt = f"these data do not rule out that {arm} trails another arm{margin}"
    doubt += _where_open(by_outcome["open"])
    if question.strict:
        return Check("failed", doubt)
    return Check("passed", f"check passed, but {doubt} --strict would fail it.")


def _where_open(still_open: list[tuple[Finding, Gate]]) -> str:
    places = [finding.place for finding, _ in still_open if finding.place]
    ending = f" in {series(places)}." if places else "."
    return ending + _what_would_settle(*still_open[0]) if len(still_open) == 1 else ending


def _failures(failed: list[tuple[Finding, Gate]]) -> str:
    """Return "than old in Parse by at least 41% and in Sort by at least 9%"."""
    by_rival: dict[str | None, list[str]] = {}
    for finding, gate in failed[:_MOST_NAMED]:
        if math.isinf(gate.least_loss):
            loss = "(up from 0)"
        else:
            loss = f"by at least {loss_amount(gate.least_loss, finding.metric, up=False, digits=3)}"
        where = f"in {finding.place} " if finding.place else ""
        by_rival.setdefault(gate.rival, []).append(where + loss)
    clauses = [f"than {rival} {series(losses)}" for rival, losses in by_rival.items()]
    if len(failed) > _MOST_NAMED:
        clauses.append(f"it fails in {len(failed) - _MOST_NAMED:,} more")
    return "; and ".join(clauses)


def _no_percentage(arm: str, finding: Finding, gate: Gate) -> str:
    where = f" in {finding.place}" if finding.place else ""
    return (
        f"no percentage can settle the gate{where}, as the {finding.metric.statistic.name} of "
        f"{arm} or {gate.rival} could be 0 or below. Give --within in the rewards' units."
    )


def _what_would_settle(finding: Finding, gate: Gate) -> str:
    if gate.needed is None or math.isinf(gate.needed) or not finding.outlook.size:
        return ""
    return f" It would take {more_data(gate.needed, finding.outlook)} to say."
