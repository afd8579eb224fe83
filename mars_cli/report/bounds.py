"""The report of `mars bounds`."""

from dataclasses import asdict
from fractions import Fraction
from typing import Any

from mars_cli import limits
from mars_cli.core.arrays import Floats
from mars_cli.errors import listing
from mars_cli.report.page import Aside, Grid, Report
from mars_cli.report.text import precise, series
from mars_cli.stats.intervals.typical_values import fewest
from mars_cli.stats.shape import asymmetry
from mars_cli.workflows.bounds import Estimate, contenders

Differences = dict[str, tuple[float, float, float]]


def bounds_report(
    estimates: list[Estimate], diffs: Differences, asked: dict[str, Any], notes: list[str]
) -> Report:
    """Report arms that are in order, best first."""
    level, baseline = f"{100 * asked['level']:.6g}%", asked["baseline"]
    show = precise(value for one in estimates for value in (one.mean, one.low, one.high))
    cells = [[e.arm, f"{e.count:,}", show(e.mean), show(e.low), show(e.high)] for e in estimates]
    view: list[str | Grid] = [
        f"Each arm's mean with a {level} interval, {'lowest' if asked['minimize'] else 'highest'} "
        "first.",
        Grid(["arm", ">count", ">mean", ">low", ">high"], cells),
    ]
    rows = [asdict(one) | {"level": asked["level"]} for one in estimates]
    conclusion = _best(estimates)
    if diffs:
        for row in rows:
            row |= zip(("diff", "diff_low", "diff_high"), diffs[row["arm"]], strict=True)
        others = [one.arm for one in estimates if one.arm != baseline]
        verdicts = {arm: _verdict(*diffs[arm][1:], asked["minimize"]) for arm in others}
        cells = [[arm, *(f"{x:+.6g}" for x in diffs[arm]), verdicts[arm]] for arm in others]
        view += [
            f"Each mean less that of {baseline}, with a conservative {level} interval.",
            Grid(["arm", ">diff", ">low", ">high", "verdict"], cells),
        ]
        conclusion = " ".join([*_against(baseline, verdicts, diffs), conclusion])
    view.append(
        Aside(
            f"An interval holds the true mean at least {level} of the time, if the arm's rewards "
            "are independent and symmetric about it. No variance or range is assumed."
        )
    )
    return Report(rows, asked, view, conclusion.strip(), notes)


def doubts(groups: dict[str, Floats], error: Fraction, differences: bool, flags: str) -> list[str]:
    """Say which arms have too few rewards, and which look too asymmetric for the level."""
    notes = []
    for what, tail in [("an interval", error / 2), ("a difference", error / 4)][: 1 + differences]:
        if short := [f"{arm} has {len(x)}" for arm, x in groups.items() if len(x) < fewest(tail)]:
            notes.append(
                f"{what} at this level needs {fewest(tail)} observations an arm, but "
                f"{listing(short, 5)}. Measure more, or lower --level."
            )
    bounded = {arm: x for arm, x in groups.items() if len(x) >= fewest(error / 2)}
    if odd := {arm: how for arm, x in bounded.items() if (how := asymmetry(x, len(groups)))}:
        counts = sorted({min(len(groups[arm]), limits.SAMPLES) for arm in odd})[:3]
        command = (
            f"mars confidence {flags} --method typical-values --side both --each-arm "
            f"--samples {','.join(map(str, counts))}"
            + f" --delta {float(error):g}" * (error != Fraction(1, 20))
            + " --trials 2000" * (counts[-1] > 100)  # the default would take many minutes
        )
        looks = listing((f"{arm} {how}" for arm, how in odd.items()), 5)
        notes.append(f"the level may not hold, as {looks}. Check it with: {command}")
    return notes


def _best(estimates: list[Estimate]) -> str:
    first, *rivals = contenders(estimates)
    if len(estimates) == 1:
        return ""
    if not rivals:
        return f"{first} is best: its interval is clear of every other arm's."
    return f"No clear winner: the interval of {first} overlaps with {series(rivals)}."


def _verdict(low: float, high: float, minimize: bool) -> str:
    if low <= 0 <= high:
        return "unclear"
    return "better" if (low > 0) != minimize else "worse"


def _against(baseline: str, verdicts: dict[str, str], diffs: Differences) -> list[str]:
    sentences = []
    for verdict in ("better", "worse", "unclear"):
        arms = [arm for arm in verdicts if verdicts[arm] == verdict]
        if arms and verdict == "unclear":
            sentences.append(f"These data cannot tell {series(arms)} from {baseline}.")
        elif len(arms) == 1:
            least, most = sorted(map(abs, diffs[arms[0]][1:]))
            sentences.append(
                f"{arms[0]} is {verdict} than {baseline} by {least:.3g} to {most:.3g}."
            )
        elif arms:
            sentences.append(f"{series(arms)} are {verdict} than {baseline}.")
    return sentences
