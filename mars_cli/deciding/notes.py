"""Notes on a decision: what was left out, and what would sharpen it. Each kind is said once."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from mars_cli.core.arrays import Floats
from mars_cli.data.table import BYTES, SECONDS, Table
from mars_cli.deciding.conclusion import too_few
from mars_cli.deciding.contrasts.paired import Paired
from mars_cli.deciding.contrasts.strata import Stratified
from mars_cli.deciding.findings import compare
from mars_cli.deciding.metric import MEAN, Metric
from mars_cli.deciding.parts import Part
from mars_cli.deciding.question import Question
from mars_cli.deciding.record import Finding, Remark
from mars_cli.deciding.risk import Risk
from mars_cli.deciding.shape import go_together, has_outlier, has_wild_rewards, trends
from mars_cli.deciding.standing import Comparison
from mars_cli.deciding.statistics import statistic_named
from mars_cli.deciding.vocabulary import Outcome
from mars_cli.errors import InputError, counted, series

_MOST_ARMS = 10  # that are looked at, best first
_COSTS = {  # words in a column's name, which only ever give a note
    *("time", "cpu", "memory", "latency", "duration", "elapsed", "ms"),
    *("error", "errors", "failures", "cost", "loss"),
}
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
    if unmatched := sum(part.unmatched for part in parts):
        notes.append(f"left out {counted(unmatched, 'reward')} in incomplete pairs.")
    for spec, metric in zip(question.metrics, question.metrics_of(table), strict=True):
        if spec.minimize is None:
            notes += _on_the_direction(metric, table, question)
    for name in dict.fromkeys(part.metric.name for part in parts):
        mostly_missing = np.isnan(table.rewards[name].values).mean() > 0.5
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


def _on_the_direction(metric: Metric, table: Table, question: Question) -> Iterator[str]:
    if metric.minimize:
        return
    named_as_a_cost = not _COSTS.isdisjoint(re.findall("[a-z]+", metric.name.lower()))
    if table.rewards[metric.name].minimize is False:
        if question.minimize:
            yield f"'{metric.name}' is a throughput, so higher is better despite --minimize."
    elif metric.measured_in in (SECONDS, BYTES) or named_as_a_cost:
        yield f"'{metric.name}' looks like a cost, but higher was taken as better. See --minimize."


def on_a_part(
    part: Part, comparison: Comparison, finding: Finding, question: Question, from_tool: bool
) -> list[Remark]:
    remarks = [
        *_on_the_method(part, comparison),
        *_on_rare_rewards(part, comparison, finding, question),
    ]
    if finding.place and finding.sizes.too_few:  # a suite's conclusion has no room for this
        remarks.append(Remark(part.metric.label, too_few(finding, question), finding.place))
    if part.evidence.pairs is None:
        on_order = list(on_the_order(part, comparison.order, from_tool))
        remarks += on_order
        if from_tool and not on_order:
            remarks += _on_blocks(finding)
    return remarks


def on_the_order(part: Part, ranked: Sequence[str], from_tool: bool) -> Iterator[Remark]:
    """Say what the order of the two best arms' rows suggests, when they are compared unpaired."""
    evidence = part.evidence
    if evidence.counts is not None or evidence.strata is not None or len(ranked) < 2:
        return
    one, other = ranked[:2]
    rows, other_rows = (evidence.rows_by_arm[part.arms.index(arm)] for arm in (one, other))
    rewards, other_rewards = evidence.rewards[rows], evidence.rewards[other_rows]
    in_blocks = rows[-1] < other_rows[0] or other_rows[-1] < rows[0]
    independent = not evidence.clustered  # units that come one by one look like a trend
    if (
        in_blocks
        and independent
        and not evidence.binary
        and any(map(trends, (rewards, other_rewards)))
    ):
        yield Remark(
            "drift",
            f"the rewards drift, and {one} and {other} were measured one after the other, so the "
            "drift can pass for a difference. Unless the file is just sorted, measure them in "
            "shuffled rounds, as `mars measure` does.",
            part.place,
        )
    elif not from_tool and go_together(rewards, other_rewards):
        yield Remark(
            "pairs",
            f"the rewards of {one} and {other} look paired. If they are, `mars decide` with "
            "--paired or --pair-by COLUMN is far sharper.",
            part.place,
        )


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


def _on_blocks(finding: Finding) -> Iterator[Remark]:
    if finding.metric.measured_in != SECONDS:
        return
    leads = [finding.standing.leads.get(arm) for arm in finding.standing.beaten_by]
    if any(lead is not None and lead.ratio_high > 0.8 for lead in leads):
        yield Remark(
            "blocks",
            "the tool ran each arm in a block, and on a busy machine drift alone can open a gap "
            "this small. `mars measure` interleaves them.",
            finding.place,
        )


def _on_rare_rewards(
    part: Part, comparison: Comparison, finding: Finding, question: Question
) -> Iterator[Remark]:
    """Say what a rare reward may have done to a mean, by being there or by being missed."""
    if part.metric.statistic != MEAN or part.evidence.binary or finding.withheld:
        return
    if part.evidence.measured and part.metric.measured_in != SECONDS:
        return  # a tool's counts of bytes and allocations are averages over many iterations
    rewards = {
        arm: sample.rewards for arm, sample in zip(part.arms, part.evidence.samples, strict=True)
    }
    standing = finding.standing
    if standing.decision is Outcome.GOOD_ENOUGH:
        yield from _on_few_rewards(part, min(len(rewards[arm]) for arm in standing.unbeaten))
    elif standing.decision is Outcome.UNCLEAR:
        leading = {arm: rewards[arm] for arm in comparison.order[:_MOST_ARMS]}
        yield from _on_wild_rewards(part, leading, comparison.method.risk, question.seed)


def _on_few_rewards(part: Part, count: int) -> Iterator[Remark]:
    if count < _FEW:
        rarity = max(count // 3, 2)
        text = f"{count} rewards can miss a bad one that comes as often as 1 time in {rarity}."
        yield Remark("few", text, part.place)


def _on_wild_rewards(
    part: Part, rewards: dict[str, Floats], risk: Risk, seed: int
) -> Iterator[Remark]:
    wild = [arm for arm in rewards if has_wild_rewards(rewards[arm])]
    if wild and _median_is_clear(part, risk, seed):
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


def _median_is_clear(part: Part, risk: Risk, seed: int) -> bool:
    by_median = replace(part, metric=replace(part.metric, statistic=statistic_named("median")))
    try:
        medians = compare(by_median, risk, seed)
    except InputError:  # there is no sound method
        return False
    return medians.standing.chosen is not None
