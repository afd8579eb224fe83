"""A decision in a few sentences."""

import math
from collections.abc import Sequence
from dataclasses import replace

from mars_cli.deciding.contrasts.base import Contrast
from mars_cli.deciding.phrases import (
    amount,
    gap,
    loss_amount,
    more_data,
    shared_allowance,
    sized,
)
from mars_cli.deciding.question import Question
from mars_cli.deciding.record import Change, Finding, Sizes
from mars_cli.deciding.risk import OVERSHOOT
from mars_cli.deciding.vocabulary import Outcome, Verdict
from mars_cli.errors import counted, series

_MOST_NAMED = 4  # of the arms that beat a baseline, and of a suite's remarks


def conclude(finding: Finding, question: Question) -> str:
    """Conclude on one group and metric."""
    if finding.contradiction and finding.standing.chosen is None:
        return " ".join([f"Unclear: {finding.contradiction}", *finding.remarks])
    sentences = [
        _against_baseline(finding, question.baseline),
        _verdict(finding, question),
        *finding.remarks,
        _progress(finding.sizes, question.planned),
    ]
    return " ".join(filter(None, sentences))


def summarise(findings: Sequence[Finding], reference: str, question: Question) -> str:
    """Conclude on a suite, by counting how its arms fare against the reference."""
    changes = [change for finding in findings for change in finding.changes]
    arms = {change.arm for change in changes if change.contrast is not None}
    tallies = _tallies(changes, shared_allowance(findings), names_arms=len(arms) != 1)
    subject = min(arms) if len(arms) == 1 else "the arms"
    least_far = min((finding.sizes for finding in findings), key=lambda sizes: sizes.size)
    sentences = [
        f"Of {counted(len(changes), 'comparison')} of {subject} with {reference}: {tallies}.",
        *_remarks(findings),
        _progress(least_far, question.planned),
    ]
    return " ".join(filter(None, sentences))


def _tallies(changes: Sequence[Change], allowed: str, names_arms: bool) -> str:
    """Return "1 worse (Sort), 2 better and 9 unclear". It says so even if none is worse."""
    by_words: dict[str, list[Change]] = {}
    for change in sorted(changes, key=lambda change: list(Verdict).index(change.verdict)):
        by_words.setdefault(_in_words(change, allowed), []).append(change)
    tallies = []
    if all(change.verdict is not Verdict.WORSE for change in changes):
        tallies.append(f"0 {_in_words(replace(changes[0], verdict=Verdict.WORSE), allowed)}")
    for words, some in by_words.items():
        tallies.append(f"{len(some):,} {words}")
        if some[0].verdict is Verdict.WORSE:
            places = [f"{one.arm} in {one.place}" if names_arms else one.place for one in some]
            tallies[-1] += f" ({series(sorted(places), 5)})"
    return series(tallies)


def _in_words(change: Change, allowed: str) -> str:
    word = change.verdict.worded(change.metric.is_directed)
    longer = {
        Verdict.WORSE: f"{word} by more than {allowed}" if allowed else word,
        Verdict.WITHIN: f"within {allowed}",
        Verdict.SAME: "the same",
        Verdict.TOO_FEW: "with too few rewards",
        Verdict.UNMATCHED: "with an arm missing",
    }
    return longer.get(change.verdict, word)


def _remarks(findings: Sequence[Finding]) -> list[str]:
    """Say each remark once, with the places to which it applies, unless that is all of them."""
    places: dict[str, list[str]] = {}
    for finding in findings:
        for remark in finding.remarks:
            places.setdefault(remark, []).append(finding.place)
    return [
        remark if len(some) == len(findings) else f"{remark[:-1]} (in {series(some, 3)})."
        for remark, some in list(places.items())[:_MOST_NAMED]
    ]


def _against_baseline(finding: Finding, baseline: str | None) -> str:
    """Say who beats the baseline, unless the verdict will begin by saying just that."""
    standing = finding.standing
    if all(row.arm != baseline for row in finding.rows) or len(finding.rows) < 2:
        return ""
    winners = [row for row in finding.rows if row.verdict is Verdict.BETTER]
    if standing.decision is Outcome.BEST and standing.chosen == baseline:
        return ""
    if standing.decision is Outcome.BEST and [row.arm for row in winners] == [standing.chosen]:
        return ""
    if not winners:
        return f"No arm is shown to beat {baseline}."
    verb = "beats" if len(winners) == 1 else "beat"
    leads = [
        f"{row.arm} is {gap(row.contrast, finding.metric, 'it')}" for row in winners[:_MOST_NAMED]
    ]
    return f"{series([row.arm for row in winners])} {verb} {baseline}: {series(leads)}."


def _verdict(finding: Finding, question: Question) -> str:
    standing = finding.standing
    if standing.decision is Outcome.BEST:
        return _best(finding, question.baseline)
    if standing.decision is Outcome.GOOD_ENOUGH:
        loss = loss_amount(max(standing.worst_loss, 0), finding.metric, up=True)
        trails = Verdict.WORSE.worded(finding.metric.is_directed)
        sentence = f"{standing.chosen} is good enough: at most {loss} {trails} than any other."
        others = [row.arm for row in finding.rows if row.good_enough and not row.chosen]
        if others:
            sentence += f" {series(others)} {'is' if len(others) == 1 else 'are'} good enough too."
        return sentence
    beats_baseline = question.baseline in standing.beaten_by
    top = finding.metric.top
    opening = f"Which is {top} is unclear" if beats_baseline else "Unclear"
    return f"{opening}: {_why_unclear(finding, question)}"


def _best(finding: Finding, baseline: str | None) -> str:
    standing, metric = finding.standing, finding.metric
    leads = standing.leads
    beaten = [arm for arm in leads if leads[arm].verdict(metric.minimize) is Verdict.BETTER]
    named = beaten[:1]
    sole_winner = sum(row.verdict is Verdict.BETTER for row in finding.rows) == 1
    if baseline is not None and baseline in beaten and sole_winner:
        named = list(dict.fromkeys([baseline, *named]))
    gaps = [f"{gap(leads[arm], metric, arm)}{_factor(leads[arm])}" for arm in named]
    sentence = f"{standing.chosen} {_is_best(finding)}"
    if gaps:
        sentence += f", {' and '.join(gaps)}"
    if others := [arm for arm in leads if arm not in beaten]:
        chain = series([f"{standing.beaten_by[arm]} beats {arm}" for arm in others])
        return f"{sentence}. It alone is unbeaten, as {chain}."
    return f"{sentence}."


def _is_best(finding: Finding) -> str:
    metric = finding.metric
    if finding.is_of_differences:
        return f"is {metric.top} by the median of the pairs' differences"
    if metric.is_directed:
        return "is best"
    is_implied = metric.over or metric.name == metric.statistic.name
    statistic = "" if is_implied else f"{metric.statistic.name} "
    return f"has the highest {statistic}{metric.quantity}"


def _factor(lead: Contrast) -> str:
    """A lead of twice or more is easier to read as a factor."""
    if lead.ratio_low >= 2 or lead.ratio_high <= 0.5:
        return f", a factor of {amount(max(lead.ratio, 1 / lead.ratio), '', up=None)}"
    return ""


def _why_unclear(finding: Finding, question: Question) -> str:
    standing = finding.standing
    leader = standing.leader
    if not standing.leads:
        return f"only {leader} has rewards."
    if finding.sizes.too_few:
        return too_few(finding, question)
    if standing.no_percentage:
        return (
            f"a percentage needs {finding.metric.statistic.name}s above 0, which is not shown for "
            f"both {leader} and {standing.no_percentage[0]}. Give --within in the rewards' units."
        )
    if not standing.unbeaten:
        return "each arm is beaten by another, as each pair of them was compared on other rows."
    rival, *others = standing.unbeaten[1:]
    basis = "by the median of the pairs' differences, " if finding.is_of_differences else ""
    sentences = [f"{basis}{leader} is {gap(standing.leads[rival], finding.metric, rival)}."]
    if others:
        sentences.append(f"Not ruled out either: {series(others)}.")
    if question.planned is None or finding.sizes.size >= question.planned:
        sentences.append(_what_would_settle(finding))
    return " ".join(sentences)


def too_few(finding: Finding, question: Question) -> str:
    sizes = finding.sizes
    pair = f"{finding.standing.leader} with {series(sizes.too_few)}"
    if question.strata is not None and sizes.size == 0:
        return f"no value of '{question.strata}' has both arms, so nothing compares {pair}."
    what = (
        ""
        if finding.metric.statistic.name == "mean"
        else f"the {finding.metric.statistic.name} of "
    )
    problem = f"there are too few {sizes.noun} to compare {what}{pair}"
    if question.strata is not None:
        problem += f" within values of '{question.strata}'"
    if sizes.fewest <= sizes.size:
        return f"{problem}. It takes more than these."
    return f"{problem}. It takes {sized(sizes.fewest, sizes)}."


def _what_would_settle(finding: Finding) -> str:
    top = finding.metric.top
    if math.isfinite(finding.sizes.growth):
        enough = more_data(finding.sizes.growth, finding.sizes)
        if finding.metric.within:
            return f"If the gap is as it seems, {enough} would show one to be {top} or good enough."
        return f"If the gap is as it seems, {enough} would show which is {top}."
    if finding.metric.within:
        return "Even 1,000 times the data might not settle so small a tolerance."
    return "They may be too alike ever to part: say with --within how close is good enough."


def _progress(sizes: Sizes, planned: int | None) -> str:
    if planned is None:
        return ""
    plan = sized(planned, sizes)
    if sizes.size < planned:
        share = math.floor(100 * sizes.size / planned)
        progress = f"The test has {share}% of its planned {plan}."
    else:
        progress = f"The test has reached its planned {plan}."
    if sizes.largest > OVERSHOOT * planned:
        progress += " Arms that are over a tenth past that need stronger evidence."
    return progress
