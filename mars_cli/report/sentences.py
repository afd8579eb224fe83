"""A decision in plain words. Figures are rounded outwards, so that no sentence claims too much."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal

from mars_cli.report.text import series
from mars_cli.stats.contrasts.base import FIRST_LOOK, Contrast
from mars_cli.stats.decision import Standing, Tolerance, verdict
from mars_cli.stats.intervals.skew_t import FEWEST

_TIMES = ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"))


def time_scale(seconds: float) -> tuple[float, str]:
    """Return the unit that suits a time of this size: its length, and its name."""
    return next((pair for pair in _TIMES if abs(seconds) >= pair[0]), _TIMES[-1 if seconds else 0])


def amount(size: float, unit: str, up: bool, digits: int = 2) -> str:
    """Show a size, which for the unit % is a fraction."""
    scale, name = time_scale(size) if unit == "s" else (0.01 if unit == "%" else 1, unit)
    context = Context(digits, ROUND_CEILING if up else ROUND_FLOOR)
    value = float(context.plus(Decimal(f"{size / scale:.12g}")))
    return f"{value:,.9g}{' ' if unit == 's' else ''}{name}"


def allowance(within: Tolerance, unit: str) -> str:
    return amount(within.size, "%" if within.relative else unit, True, 9)


def gap(contrast: Contrast, unit: str, relative: bool = True) -> str:
    """Return "12% to 43% above", or "4% below to 9% above"."""
    low, high = contrast.diff_low, contrast.diff_high
    if relative and contrast.ratio_high < math.inf:
        low, high, unit = contrast.ratio_low - 1, contrast.ratio_high - 1, "%"
    if low == high == 0:
        return "level with"
    if low <= 0 <= high:
        return f"{amount(abs(low), unit, True)} below to {amount(high, unit, True)} above"
    least, most = sorted((abs(low), abs(high)))
    digits = 3 if most - least < 0.1 * most else 2
    ends = dict.fromkeys([amount(least, unit, False, digits), amount(most, unit, True, digits)])
    return f"{' to '.join(ends)} {'above' if low > 0 else 'below'}"


def conclude(standing: Standing, unit: str, baseline: str | None = None) -> str:
    names, within = standing.names, standing.within
    if len(names) < 2:
        return f"Unclear: only {names[0]} has rewards."
    arm = standing.leader if standing.chosen is None else standing.chosen
    contrasts, relative = standing.against(arm, standing.order), not within or within.relative
    if standing.decision == "best":
        return _best(standing, contrasts, unit, baseline)
    if standing.decision == "good-enough":
        most = max(most for _, most in standing.losses(arm, standing.unbeaten).values())
        loss = amount(max(most, 0), "%" if relative else unit, True)
        return f"{names[arm]} is good enough: at most {loss} worse than any other."
    if short := [other for other, contrast in contrasts.items() if math.isinf(contrast.diff_low)]:
        return f"Unclear: {_too_few(standing, arm, short)}"
    if lacking := standing.lacks_ratio(arm):
        return (
            f"Unclear: a percentage needs means above 0, which is not shown for both {names[arm]} "
            f"and {names[lacking[0]]}. Give --within in the rewards' units."
        )
    if not standing.unbeaten:
        return (
            "Unclear: each arm is beaten by another, as pairs of them were compared on other keys."
        )
    rival, *rest = standing.unbeaten[1:]
    also = f" Not ruled out either: {series([names[other] for other in rest])}." if rest else ""
    found = f"Unclear: {names[arm]} is {gap(contrasts[rival], unit, relative)} {names[rival]}"
    if contrasts[rival].diff_low == contrasts[rival].diff_high:
        return f"{found}. With --within, either would be good enough.{also}"
    return f"{found}; about 4 times the data would halve that range.{also}"


def _best(
    standing: Standing, contrasts: dict[int, Contrast], unit: str, baseline: str | None
) -> str:
    names, name = standing.names, standing.names[standing.leader]
    relative = not standing.within or standing.within.relative
    beats = [other for other, c in contrasts.items() if verdict(c, standing.minimize) == "better"]
    leads = []
    for other in dict.fromkeys(beats[:1] + [other for other in beats if names[other] == baseline]):
        c, lead = contrasts[other], f"{gap(contrasts[other], unit, relative)} {names[other]}"
        low, high = (
            (1 / c.ratio_high, 1 / (c.ratio_low or math.nan)) if standing.minimize else c[4:]
        )
        if low >= 2 and high < math.inf:
            lead += f" (a factor of {amount(low, '', False)} to {amount(high, '', True)})"
        leads.append(lead)
    sentence = ", ".join([f"{name} is best", " and ".join(leads)] if leads else [f"{name} is best"])
    if rest := [other for other in contrasts if other not in beats]:
        chain = series([f"{names[standing.beaten[other]]} beats {names[other]}" for other in rest])
        return f"{sentence}. It alone is unbeaten, as {chain}."
    return f"{sentence}."


def _too_few(standing: Standing, arm: int, others: list[int]) -> str:
    tests, names = standing.contrasts, standing.names
    pair = f"{names[arm]} with {series([names[other] for other in others])}"
    if tests.paired:
        return f"there are too few pairs to compare {pair}. It takes {tests.risk.fewest_pairs()}."
    fewest = FIRST_LOOK if tests.risk.sequential else FEWEST
    short = tests.counts[[arm, *others]].min() < fewest
    need = f"It takes {fewest} an arm" if short else "So few values differ that it takes some more"
    return f"there are too few rewards to compare {pair}. {need}."
