"""--expect-best, over all the groups and metrics."""

import math
from collections.abc import Sequence

from mars_cli.errors import series
from mars_cli.workflows.decision.phrases import loss_amount, more_data, shared_allowance
from mars_cli.workflows.decision.question import Question
from mars_cli.workflows.decision.record import Check, Finding, Gate


def check(findings: Sequence[Finding], question: Question) -> Check | None:
    arm = question.expect_best
    if arm is None:
        return None
    gates = [(finding, finding.gate) for finding in findings if finding.gate is not None]
    if failures := [_failure(finding, gate) for finding, gate in gates if gate.outcome == "failed"]:
        return Check("failed", f"{arm} is worse than {_joined(failures)}.")
    for finding, gate in gates:
        if gate.outcome == "undefined":
            return Check("refused", _no_percentage(arm, finding, gate))

    allowed = shared_allowance(findings)
    margin = f" by more than {allowed}" if allowed else ""
    still_open = [(finding, gate) for finding, gate in gates if gate.outcome == "open"]
    if not still_open:
        return Check("passed", f"check passed: {arm} is shown to trail no arm{margin}.")
    places = [finding.place for finding, _ in still_open if finding.place]
    where = f" in {series(places)}" if places else ""
    doubt = f"these data do not rule out that {arm} trails another arm{margin}{where}."
    if len(still_open) == 1:
        doubt += _what_would_settle(*still_open[0])
    if question.strict:
        return Check("failed", doubt)
    return Check("passed", f"check passed, but {doubt} --strict would fail it.")


def _failure(finding: Finding, gate: Gate) -> str:
    where = f" in {finding.place}" if finding.place else ""
    if math.isinf(gate.least_loss):
        return f"{gate.rival}{where}, up from 0"
    loss = loss_amount(gate.least_loss, finding.metric, up=False, digits=3)
    return f"{gate.rival}{where} by at least {loss}"


def _joined(failures: list[str], most: int = 8) -> str:
    rest = f"; and in {len(failures) - most:,} more" if len(failures) > most else ""
    return "; than ".join(failures[:most]) + rest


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
