"""The report of `mars bounds`."""

import math
from dataclasses import asdict
from fractions import Fraction
from typing import Any

from mars_cli.errors import listing
from mars_cli.report.page import Aside, Grid, Report
from mars_cli.report.sentences import gap
from mars_cli.report.text import precise, series
from mars_cli.stats.contrasts.base import Contrast
from mars_cli.stats.decision import verdict
from mars_cli.stats.intervals.skew_t import FEWEST
from mars_cli.stats.intervals.typical_values import fewest
from mars_cli.stats.sample import Sample
from mars_cli.stats.shape import looks_skewed
from mars_cli.workflows.bounds import Estimate

_ASSUMES = {
    "typical-values": "typical-values is exact for rewards that are symmetric about their mean.",
    "skew-t": "skew-t is approximate, and allows for skew and for rewards that are mostly 0.",
    "binomial": "binomial holds at least as often as stated, for 0/1 rewards.",
}


def bounds_report(
    estimates: list[Estimate], diffs: dict[str, Contrast], asked: dict[str, Any], notes: list[str]
) -> Report:
    """Report arms that are in order, best first."""
    level, baseline = f"{100 * asked['level']:.6g}%", asked["baseline"]
    show = precise(value for one in estimates for value in (one.mean, one.low, one.high))
    cells = [
        [e.arm, f"{e.count:,}", *map(show, (e.mean, e.low, e.high)), e.method] for e in estimates
    ]
    view: list[str | Grid] = [
        f"Each arm's mean with a {level} interval, {'lowest' if asked['minimize'] else 'highest'} "
        "first.",
        Grid(["arm", ">count", ">mean", ">low", ">high", "method"], cells),
    ]
    verdicts = {
        e.arm: verdict(diffs[e.arm], asked["minimize"]) for e in estimates if e.arm in diffs
    }
    rows = [asdict(one) | {"level": asked["level"]} for one in estimates]
    for row in rows:
        method, ends = row.pop("method"), diffs.get(row["arm"], (0.0, 0.0, 0.0))
        if baseline is None:
            row["method"] = method
        else:
            row |= zip(Contrast._fields[:3], ends, strict=False)
            row |= {"method": method, "verdict": verdicts.get(row["arm"], "reference")}
    if verdicts:
        cells = [[arm, *(f"{x:+.6g}" for x in diffs[arm][:3]), verdicts[arm]] for arm in verdicts]
        view += [
            f"Each mean less that of {baseline}, unpaired, with the intervals of `mars decide`.",
            Grid(["arm", ">diff", ">low", ">high", "verdict"], cells),
        ]
    assumed = dict.fromkeys(_ASSUMES[one.method] for one in estimates)
    onward = ["For which arm is best, use `mars decide`."] if estimates[1:] else []
    view.append(Aside(" ".join(["Each arm's rewards must be independent.", *assumed, *onward])))
    return Report(rows, asked, view, " ".join(_against(baseline, verdicts, diffs)), notes)


def cautions(estimates: list[Estimate], samples: dict[str, Sample], error: Fraction) -> list[str]:
    """Say which arms have too few rewards, and which do not suit the method that was asked for."""
    notes = []
    for method, need in (("typical-values", fewest(error / 2)), ("skew-t", FEWEST)):
        mine = (e for e in estimates if e.method == method and e.count < need)
        if short := [f"{one.arm} has {one.count}" for one in mine]:
            notes.append(
                f"an interval at this level needs {need} observations an arm, but "
                f"{listing(short, 5)}. Measure more, or lower --level."
            )
    exact = [e.arm for e in estimates if e.method == "typical-values" and math.isfinite(e.low)]
    if odd := [arm for arm in exact if looks_skewed(samples[arm].rewards, len(samples))]:
        notes.append(
            f"the level may not hold for {listing(odd, 5)}, with skew. Leave out --method."
        )
    return notes


def _against(baseline: str, verdicts: dict[str, str], diffs: dict[str, Contrast]) -> list[str]:
    sentences = []
    for kind in ("better", "worse", "unclear"):
        arms = [arm for arm in verdicts if verdicts[arm] == kind]
        if arms and kind == "unclear":
            sentences.append(f"These data cannot tell {series(arms)} from {baseline}.")
        elif len(arms) == 1:
            size = gap(diffs[arms[0]], "", relative=False).rpartition(" ")[0]
            sentences.append(f"{arms[0]} is {kind} than {baseline} by {size}.")
        elif arms:
            sentences.append(f"{series(arms)} are {kind} than {baseline}.")
    return sentences
