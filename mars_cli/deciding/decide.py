"""The one way from a table and a question to a decision."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from mars_cli import limits
from mars_cli.data.table import Table
from mars_cli.deciding import notes
from mars_cli.deciding.conclusion import conclude, summarise
from mars_cli.deciding.findings import compare, find
from mars_cli.deciding.gate import gate_of_all
from mars_cli.deciding.metric import MEAN
from mars_cli.deciding.parts import Part, groups_of, parts_of
from mars_cli.deciding.question import Question
from mars_cli.deciding.record import Decision, Finding, Remark
from mars_cli.deciding.signs.doubts import doubts_about
from mars_cli.deciding.signs.group import Group
from mars_cli.deciding.signs.shares import denial_of_split
from mars_cli.deciding.standing import Comparison
from mars_cli.deciding.vocabulary import Outcome
from mars_cli.errors import InputError, clipped, listing


def decide(table: Table, question: Question) -> Decision:
    """Decide for each group and metric, with the level holding over all their pairs of arms."""
    question = question.about(table.arms.texts)
    groups = groups_of(table, question)
    parts = parts_of(groups, question)
    if question.wants_winner:
        _check_parts(table, parts, question)
        _check_limits(table, parts, question)
    risk = question.risk(sum(math.comb(len(part.arms), 2) for part in parts))
    comparisons = [compare(part, risk, question.seed) for part in parts]
    reference = _reference(table, comparisons, question)
    doubts, denied = _look_for_signs(groups, question)

    findings = []
    remarks = []
    for part, comparison in zip(parts, comparisons, strict=True):
        doubt = " ".join(remark.text for remark in doubts[part.group])
        finding = find(part, comparison, question, reference, doubt, part.group in denied)
        findings.append(finding)
        if question.wants_winner:
            remarks += notes.on_a_part(part, comparison, finding, question, table.from_tool)

    if not question.wants_winner:
        conclusion = ""
    elif question.is_suite:
        conclusion = summarise(findings, reference, question)
    else:
        conclusion = conclude(findings[0], question)
    decision, chosen = _overall(findings, comparisons)
    return Decision(
        decision=decision,
        chosen=chosen,
        conclusion=conclusion,
        rows=[row for finding in findings for row in finding.rows],
        notes=notes.on_the_whole(table, parts, findings, question) + notes.merged(remarks),
        doubts=notes.merged([remark for found in doubts.values() for remark in found]),
        question=question,
        findings=tuple(findings),
        reference=reference,
        gate=gate_of_all(findings, question),
    )


def _check_parts(table: Table, parts: Sequence[Part], question: Question) -> None:
    """Refuse data that leave nothing to compare."""
    arms = table.arms.texts
    for metric in question.metrics_of(table):
        if all(part.metric != metric for part in parts):
            raise InputError(f"the column '{metric.name}' holds no rewards.")
    if len(arms) == 1:
        raise InputError(f"a decision needs two arms, but there is only '{clipped(arms[0])}'.")
    if all(len(part.arms) < 2 for part in parts):
        places = listing((part.place or part.metric.name for part in parts), 8)
        raise InputError(f"a decision needs two arms, but none of these has two: {places}.")
    if not any(len(part.evidence.arms) for part in parts):
        raise InputError(
            "no two arms share a key, so nothing is paired. Check what they are paired by."
        )


def _check_limits(table: Table, parts: Sequence[Part], question: Question) -> None:
    if len(table.arms.texts) > limits.DECIDED_ARMS:
        raise InputError(f"a decision takes at most {limits.DECIDED_ARMS:,} arms. Use --where.")
    for part in parts:
        pair_by_pair = question.strata is not None or part.metric.statistic != MEAN
        if pair_by_pair and len(part.arms) > limits.PAIRWISE_ARMS:
            raise InputError(
                f"with --strata or --statistic, a decision takes at most {limits.PAIRWISE_ARMS} "
                "arms. Use --where."
            )


def _reference(table: Table, comparisons: Sequence[Comparison], question: Question) -> str:
    """Return the baseline, or a gated arm's strongest rival, or the first arm that most have."""
    if question.baseline is not None:
        return question.baseline
    if not question.is_suite:
        return (comparisons[0].standing.unbeaten or comparisons[0].order)[0]
    if question.expect_best is None:
        appearances = Counter(arm for comparison in comparisons for arm in comparison.order)
        return max(table.arms.texts, key=lambda arm: appearances[arm])
    leads = Counter[str]()
    for comparison in comparisons:
        rivals = [arm for arm in comparison.order if arm != question.expect_best]
        leads.update(rivals[:1])
    return max(sorted(leads), key=lambda arm: leads[arm])


def _look_for_signs(
    groups: dict[str | None, Table], question: Question
) -> tuple[dict[str | None, list[Remark]], set[str | None]]:
    """Return each group's doubts, and the groups whose counts deny --split."""
    doubts = {}
    denied = set()
    for name, table in groups.items():
        group = Group(table, question, len(groups))
        found = doubts_about(group)
        if denial := denial_of_split(group):
            found.append(denial)
            denied.add(name)
        doubts[name] = [replace(remark, place=name or "") for remark in found]
    return doubts, denied


def _overall(
    findings: Sequence[Finding], comparisons: Sequence[Comparison]
) -> tuple[Outcome, str | None]:
    """An arm is chosen only if it is best, or good enough, in every group and metric."""
    standings = [finding.standing for finding in findings]
    candidates = [standing.chosen for standing in standings if standing.chosen is not None]
    if len(candidates) < len(standings):
        return Outcome.UNCLEAR, None
    for arm in dict.fromkeys(candidates):
        if all(
            arm in standing.unbeaten and comparison.is_fit(arm, standing.unbeaten)
            for standing, comparison in zip(standings, comparisons, strict=True)
        ):
            always_best = all(standing.decision is Outcome.BEST for standing in standings)
            return Outcome.BEST if always_best else Outcome.GOOD_ENOUGH, arm
    return Outcome.UNCLEAR, None
