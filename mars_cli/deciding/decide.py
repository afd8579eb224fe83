"""The one way from a table and a question to a decision."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from mars_cli import limits
from mars_cli.data.options import fold
from mars_cli.data.table import Table
from mars_cli.deciding import notes
from mars_cli.deciding.checks.doubts import doubts_about
from mars_cli.deciding.checks.examine import Examined, examine
from mars_cli.deciding.checks.group import Group
from mars_cli.deciding.conclusion import conclude, summarise
from mars_cli.deciding.findings import find
from mars_cli.deciding.gate import gate_of_all
from mars_cli.deciding.metric import MEAN
from mars_cli.deciding.parts import Part, groups_of, parts_of
from mars_cli.deciding.question import Question
from mars_cli.deciding.record import Decision, Finding, Remark
from mars_cli.deciding.standing import Comparison
from mars_cli.deciding.vocabulary import Outcome
from mars_cli.errors import InputError, clipped, listing

_CONTROLS = {"control", "baseline", "base", "old", "before", "main", "master", "placebo"}
_MANY_TIMINGS = 10  # that two runs would not repeat by chance


def decide(table: Table, question: Question) -> Decision:
    """Decide for each group and metric, with the level holding over all their pairs of arms."""
    question = question.about(table.arms.texts, table.empty_arms)
    tables = groups_of(table, question)
    groups = {name: Group(rows, question, len(tables)) for name, rows in tables.items()}
    parts = parts_of(tables, question)
    if question.wants_winner:
        _check_parts(table, parts, question)
        _check_limits(table, parts, question)
    risk = question.risk(sum(math.comb(len(part.arms), 2) for part in parts))
    all_examined = [examine(part, groups[part.group], risk) for part in parts]
    comparisons = [examined.comparison for examined in all_examined]
    reference = _reference(table, comparisons, question)
    doubts = _doubts(groups, all_examined)

    findings = []
    remarks = []
    for examined in all_examined:
        findings.append(find(examined, question, reference, doubts[examined.part.group]))
        remarks += notes.on_a_part(examined, findings[-1], question)
    all_doubts = [remark for found in doubts.values() for remark in found]
    if question.wants_winner and not question.is_suite:
        conclusion = conclude(findings[0], question)
        all_doubts += _contradictions([one for one in findings if one.standing.chosen is not None])
    else:
        conclusion = summarise(findings, reference, question)
        all_doubts += _contradictions(findings)

    decision, chosen = _overall(findings, comparisons)
    return Decision(
        decision=decision,
        chosen=chosen,
        conclusion=conclusion,
        rows=[row for finding in findings for row in finding.rows],
        notes=notes.on_the_whole(table, parts, findings, question) + notes.merged(remarks),
        doubts=notes.merged(all_doubts),
        question=question,
        findings=tuple(findings),
        reference=reference,
        gate=gate_of_all(table, findings, _unmeasured(table, tables, parts), question),
    )


def _check_parts(table: Table, parts: Sequence[Part], question: Question) -> None:
    """Refuse data that leave nothing to compare, unless a gate is to judge that."""
    arms = table.arms.texts
    is_gated = question.expect_best is not None
    for metric in question.metrics_of(table):
        if all(part.metric != metric for part in parts) and not (question.strict and parts):
            raise InputError(f"the column '{metric.name}' holds no rewards.")
    if is_gated and (table.empty_arms or table.failed is not None):
        return
    if len(arms) == 1:
        raise InputError(f"a decision needs two arms, but there is only '{clipped(arms[0])}'.")
    if all(len(part.arms) < 2 for part in parts):
        places = listing((part.place or part.metric.name for part in parts), 8)
        raise InputError(f"a decision needs two arms, but none of these has two: {places}.")
    if not any(len(part.evidence.arms) for part in parts):
        raise InputError(
            "no two arms share a key, so nothing is paired. Check what they are paired by."
        )
    if table.from_tool:
        for part in parts:
            _refuse_copies(part)


def _refuse_copies(part: Part) -> None:
    if not part.metric.is_time:
        return
    seen: dict[bytes, str] = {}
    for arm, sample in zip(part.arms, part.raw.samples, strict=True):
        twin = seen.setdefault(sample.rewards.tobytes(), arm)
        if twin != arm and len(set(sample.rewards.tolist())) >= _MANY_TIMINGS:
            raise InputError(
                f"{twin} and {arm} have the very same {sample.count:,} timings, so one is a copy "
                "of the other. Check that each was saved from its own run."
            )


def _check_limits(table: Table, parts: Sequence[Part], question: Question) -> None:
    if len(table.arms.texts) > limits.DECIDED_ARMS:
        raise InputError(f"a decision takes at most {limits.DECIDED_ARMS:,} arms. Use --where.")
    for part in parts:
        pair_by_pair = question.strata or part.metric.statistic != MEAN or table.sds is not None
        if pair_by_pair and len(part.arms) > limits.PAIRWISE_ARMS:
            raise InputError(
                "with --strata, --statistic or --sd-column, a decision takes at most "
                f"{limits.PAIRWISE_ARMS} arms. Use --where."
            )


def _reference(table: Table, comparisons: Sequence[Comparison], question: Question) -> str:
    """Return the baseline, or a gated arm's strongest rival, or an arm that most groups have."""
    if question.baseline is not None:
        return question.baseline
    if not question.is_suite:
        return (comparisons[0].standing.unbeaten or comparisons[0].order)[0]
    if question.expect_best is None:
        appearances = Counter(arm for comparison in comparisons for arm in comparison.order)
        return max(_likeliest_control_first(table), key=lambda arm: appearances[arm])
    leads = Counter[str]()
    for comparison in comparisons:
        rivals = [arm for arm in comparison.order if arm != question.expect_best]
        leads.update(rivals[:1])
    return max(sorted(leads), key=lambda arm: leads[arm], default=question.expect_best)


def _likeliest_control_first(table: Table) -> Sequence[str]:
    """The order of files or of columns was chosen. That of rows is to play no part."""
    if table.from_tool or table.items is not None or len(table.sources) > 1:
        return table.arms.texts
    return sorted(table.arms.texts, key=lambda arm: (fold(arm) not in _CONTROLS, arm))


def _doubts(
    groups: dict[str | None, Group], all_examined: Sequence[Examined]
) -> dict[str | None, list[Remark]]:
    with_units = {one.part.group for one in all_examined if one.widening or one.contradiction}
    return {
        name: [
            replace(doubt, place=name or "") for doubt in doubts_about(group, name in with_units)
        ]
        for name, group in groups.items()
    }


def _contradictions(findings: Sequence[Finding]) -> list[Remark]:
    """Those with one cause are of one kind."""
    return [
        Remark(one.contradiction.partition(". ")[0], f"Withheld: {one.contradiction}", one.place)
        for one in findings
        if one.contradiction
    ]


def _unmeasured(table: Table, groups: dict[str | None, Table], parts: Sequence[Part]) -> list[str]:
    """Name each arm, and each group's metric, that the data name and give no reward for."""
    measured = {(part.group, part.metric.name): part.arms for part in parts}
    names = list(table.empty_arms)
    for group, rows in groups.items():
        where = "" if group is None else f" in {group}"
        for metric in table.metrics:
            arms = measured.get((group, metric))
            if arms is None:
                names.append(f"'{metric}'{where}")
            else:
                names += [f"{arm}{where}" for arm in rows.arms.texts if arm not in arms]
    return list(dict.fromkeys(names))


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
