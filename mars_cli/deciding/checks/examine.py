"""Compare a part's arms, and put what that shows to the test of everything else in the data."""

from dataclasses import dataclass, replace

from mars_cli.deciding.checks.challenges import Challenge, challenges_to
from mars_cli.deciding.checks.columns import Column, unused_columns
from mars_cli.deciding.checks.group import Group
from mars_cli.deciding.checks.objections import objections_to
from mars_cli.deciding.checks.widenings import Widening, by_drift, by_shared_keys, by_units
from mars_cli.deciding.contrasts.base import Contrast
from mars_cli.deciding.parts import Part
from mars_cli.deciding.phrases import gap
from mars_cli.deciding.risk import Risk
from mars_cli.deciding.standing import Comparison


@dataclass(frozen=True)
class Examined:
    part: Part
    comparison: Comparison  # whose intervals hold every one that applies
    unchallenged: Comparison  # whose intervals allow only for units and drift
    widening: Widening | None = None  # the widest of those, if it is wider than the plain one
    contradiction: str = ""  # why less is claimed than `unchallenged` shows, after "Unclear: "
    is_void: bool = False  # nothing at all is claimed
    # The challenges that withheld nothing. One with a far different figure is a remark.
    notes: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()


def examine(part: Part, group: Group, risk: Risk) -> Examined:
    seed, metric = group.question.seed, part.metric
    plain = Comparison(part.arms, part.contrasts(risk, seed), metric.minimize, metric.within)
    examined = Examined(part, plain, plain)
    if len(part.arms) < 2:
        return examined

    # Every further interval has the level that the plain one has at this look.
    tail = risk.tail(plain.method.size(*(plain.numbers[arm] for arm in plain.fullest)))
    if tail:
        columns = list(unused_columns(part))
        examined, with_units = _widened(examined, columns, Risk(2 * tail), seed)
        for challenge in challenges_to(with_units, columns, examined.unchallenged, group.question):
            examined = _challenged(examined, challenge, Risk(2 * tail), group)
    if objection := next(objections_to(group, metric.name, plain.order[0]), None):
        text = f"{objection.cause}. {_as_it_stands(examined)} {objection.advice}"
        return replace(examined, contradiction=text, is_void=True, notes=(), remarks=())
    return examined


def _widened(
    examined: Examined, columns: list[Column], risk: Risk, seed: int
) -> tuple[Examined, Part]:
    """Allow for rows that are not independent. Also return the part with any units it has."""
    part, plain = examined.part, examined.comparison

    def width(widening: Widening) -> float:
        return _lead(plain.by(widening.method), *plain.fullest).width

    found = list(by_units(part, columns, risk, seed))
    unit = max(found, key=width).column if found else None
    with_units = part if unit is None else part.redesigned(units=unit.as_units(), pairs=None)
    found += by_shared_keys(with_units, columns, plain.method, risk, seed)
    found = found or list(by_drift(part, plain.method, risk))
    if not found:
        return examined, part
    comparison = plain
    for widening in found:
        comparison = comparison.also(widening.method)
    anchor = plain.fullest[0]
    is_wider = comparison.each_against(anchor) != plain.each_against(anchor)
    widest = max(found, key=width) if is_wider else None
    return Examined(part, comparison, comparison, widest), with_units


def _challenged(examined: Examined, challenge: Challenge, risk: Risk, group: Group) -> Examined:
    before = examined.comparison
    gated = group.question.expect_best
    if challenge.part is None:
        if gated is None and not before.wins and before.standing.chosen is None:
            return examined
        figures = f"the {examined.part.metric.statistic.name}s of {len(before.order):,} arms"
        text = (
            f"{challenge.cause}, and no sound method compares {figures} within them. "
            f"{_as_it_stands(examined)} {challenge.advice}"
        )
        return replace(examined, contradiction=text, is_void=True)

    other = before.by(challenge.part.contrasts(risk, group.question.seed))
    after = before.also(other.method)
    pair = _disputed_pair(before, after, other, gated)
    one, rival = pair or before.order[:2]
    metric = examined.part.metric
    lead, plain_lead = _lead(other, one, rival), _lead(before, one, rival)
    answer = f"{challenge.setting}, {one} is {gap(lead, metric, rival)}."
    if pair is None:
        text = f"{challenge.cause}. {answer} {challenge.advice}"
        if challenge.always_widens:
            examined = replace(examined, comparison=after)
        elif plain_lead.diff_low <= lead.diff <= plain_lead.diff_high:
            return replace(examined, notes=(*examined.notes, text))
        return replace(examined, remarks=(*examined.remarks, f"But {text}"))
    text = f"{challenge.cause}. {_as_it_stands(examined, pair)} {answer} {challenge.advice}"
    return replace(examined, comparison=after, contradiction=examined.contradiction or text)


def _disputed_pair(
    before: Comparison, after: Comparison, other: Comparison, gated: str | None
) -> tuple[str, str] | None:
    """Return the foremost two arms of which the two ways do not show the same, if there are any."""
    if gated is not None and not before.rivals_that_fail(gated):
        for rival in other.rivals_that_fail(gated):
            return gated, rival
    still_shown = set(after.wins)
    for win in before.wins:
        if win not in still_shown:
            return win
    for arm in [before.standing.chosen, *before.good_enough]:
        if arm is not None and not after.is_fit(arm, after.standing.unbeaten):
            return arm, next(rival for rival in before.order if rival != arm)
    return None


def _as_it_stands(examined: Examined, pair: tuple[str, str] | None = None) -> str:
    one, rival = pair or examined.unchallenged.order[:2]
    lead = _lead(examined.unchallenged, one, rival)
    return f"Taken as they are, {one} is {gap(lead, examined.part.metric, rival)}."


def _lead(comparison: Comparison, one: str, other: str) -> Contrast:
    return comparison.between([(one, other)])[0]
