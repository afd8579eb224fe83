"""What a conclusion adds to its verdict, as a reader who is given nothing else should know it."""

from collections.abc import Iterator
from dataclasses import replace
from shlex import quote

import numpy as np

from mars_cli.deciding.checks.examine import Examined
from mars_cli.deciding.checks.widenings import is_in_blocks
from mars_cli.deciding.evidence import Evidence
from mars_cli.deciding.metric import MEAN
from mars_cli.deciding.phrases import gap
from mars_cli.deciding.question import Question
from mars_cli.deciding.vocabulary import Verdict

_ENOUGH_TO_SHOW_DRIFT = 30  # timings an arm


def remarks_on(examined: Examined, question: Question) -> Iterator[str]:
    if examined.widening is not None:
        yield examined.widening.sentence
    if len(examined.part.arms) > 1 and not examined.contradiction:
        yield from examined.remarks[:1]
        yield from _on_blocks(examined)
        yield from _on_totals(examined, question)
        yield from _on_the_covariate(examined, question)


def _on_blocks(examined: Examined) -> Iterator[str]:
    part = examined.part
    if not part.metric.is_time or not examined.comparison.standing.beaten_by:
        return
    if is_in_blocks(part) and min(map(len, part.raw.rows_by_arm)) < _ENOUGH_TO_SHOW_DRIFT:
        yield (
            "The arms were timed one after the other, which `mars measure` would avoid, and so "
            "few timings cannot show a drift."
        )


def _on_totals(examined: Examined, question: Question) -> Iterator[str]:
    """Under --unit the mean is a row's. An arm whose units have more rows may lead in total."""
    part, comparison = examined.part, examined.comparison
    metric, raw = part.metric, part.raw
    if question.unit is None or metric.statistic != MEAN or metric.per or metric.over:
        return
    if raw.counts is not None or raw.pairs is not None:
        return
    leader, rival = comparison.order[:2]
    by_row = comparison.between([(leader, rival)])[0]
    sums = [raw.unit_totals[comparison.numbers[arm]][0] for arm in (rival, leader)]
    if by_row.diff * (sums[0].mean() - sums[1].mean()) <= 0:
        return
    arms = np.arange(2).repeat([len(own) for own in sums])
    evidence = Evidence(2, arms, np.concatenate(sums), measured=True)
    [in_total] = MEAN.contrasts(evidence, comparison.method.risk, question.seed).between([(0, 1)])
    if in_total.verdict(metric.minimize) is Verdict.BETTER:
        yield (
            f"The totals go the other way: per {question.unit}, {rival} is "
            f"{gap(in_total, replace(metric, within=None), leader)}. To compare those, give "
            f"--per {quote(question.unit)}."
        )


def _on_the_covariate(examined: Examined, question: Question) -> Iterator[str]:
    part, comparison = examined.part, examined.comparison
    if not part.metric.covariate:
        return
    pair = [(comparison.order[0], comparison.order[1])]
    plain = part.with_metric(covariate=()).contrasts(comparison.method.risk, question.seed)
    [without] = comparison.by(plain).between(pair)
    [adjusted] = comparison.by(comparison.method).between(pair)
    if without.bounded and without.width:
        share = 1 - adjusted.width / without.width
        change = "narrowed" if share >= 0 else "widened"
        name = "/".join(part.metric.covariate)
        yield f"The covariate '{name}' {change} the interval by {abs(share):.0%}."
