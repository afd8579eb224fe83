"""The report of `mars sweep`."""

import math
from dataclasses import fields

from mars_cli.errors import counted, listing
from mars_cli.experiment.study import Study
from mars_cli.report.compare import TUNED, compare_rows
from mars_cli.report.latex import Strong
from mars_cli.report.page import Aside, Grid, OutputRow, Report, Title
from mars_cli.report.run import extent, heading, with_error
from mars_cli.report.text import series
from mars_cli.stats.ranking import Difference, Placing, leaders, placings, ratios, runs_to_trust
from mars_cli.stats.summaries import COLUMNS
from mars_cli.workflows.study import Played

_LEGEND = (
    "Each figure is the mean regret ± one standard error. * marks a case's lowest, and = those "
    "that paired t-tests, Holm-corrected at 5% within the case, cannot tell from it. A ratio is "
    "regret over the case's lowest, and their mean is geometric and is not tested."
)


def sweep_report(study: Study, baseline: str, played: list[Played]) -> Report:
    names, order, total = policy_names(study), ranking(study, played), len(played)
    cells = [["case", *(names[label] for label in order)]]
    cells += [[study.title(one.case), *map(_cells(one).get, order, order)] for one in played]
    if len(order) > total:  # the longer side goes down the page
        cells = [list(line) for line in zip(["policy", *cells[0][1:]], *cells[1:], strict=True)]
    overall = [[names[k], *_overall(study, played, k, place)] for k, place in order.items()]
    view: list[str | Grid] = [
        *sweep_heading(study),
        Grid([cells[0][0], *(f">{name}" for name in cells[0][1:])], cells[1:]),
        *([_tuned(study, played)] if study.tune else []),
        Grid(["policy", ">mean ratio", ">worst", "~worst case", ">* or =", ">cases"], overall),
        Aside(f"{_LEGEND} {TUNED}" if study.tune else _LEGEND),
    ]
    rows = [row for one in played for row in _rows(one, baseline)]
    return Report(
        rows, study.document, view, _conclusion(names, order, total), _doubts(study, played)
    )


def sweep_heading(study: Study) -> list[str]:
    """Describe a study in two lines, the second of which has what holds in every case."""
    experiments = [case.experiment for case in study.cases]
    facts = [heading(e, *extent(e).split(" of "))[1].split(", ") for e in experiments]
    shared = [fact for fact in facts[0] if all(fact in others for others in facts)]
    count = len(study.experiments)
    title = counted(count, "experiment") if count > 1 else heading(study.first)[0]
    if count == 1 and (sizes := {len(e.arms) for e in experiments}) != {len(study.first.arms)}:
        title = " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)})) + " arms"
    title = study.document["description"].rstrip(".") or title
    cases = [counted(len(experiments), "case")] if study.vary else []
    return [Title(title), ", ".join([*cases, *shared])]


def policy_names(study: Study) -> dict[str, str]:
    """Return what each policy is called over all the cases, by its label in the line-up."""
    tuned = {axis.owner for axis in study.tune}
    return {k: f"{name} (tuned)" if k in tuned else name for k, name in study.labels().items()}


def case_ratios(one: Played) -> dict[str, float]:
    """Return the ratios of the policies that played, by their labels in the line-up."""
    found = ratios(one.results)
    return {label: found[shown] for label, shown in one.labels.items() if shown in found}


def ranking(study: Study, played: list[Played]) -> dict[str, Placing | None]:
    """Return the policies from best to worst, with last those that played nowhere."""
    found = placings([case_ratios(one) for one in played])
    return {label: found.get(label) for label in (*found, *study.first.policies)}


def times(ratio: float) -> str:
    return f"{ratio:.2f}" if ratio < 10 else f"{ratio:.1f}" if ratio < 100 else f"{ratio:,.0f}"


def _cells(one: Played) -> dict[str, str]:
    best = leaders(one.results) if one.results else []
    cells = {shown: with_error(result) for shown, result in one.results.items()}
    cells |= {shown: Strong(f"{'=' if at else '*'}{cells[shown]}") for at, shown in enumerate(best)}
    return {label: cells.get(shown, "unsuited") for label, shown in one.labels.items()}


def _overall(study: Study, played: list[Played], label: str, place: Placing | None) -> list[str]:
    if place is None:
        return ["", "", "", "", f"0 of {len(played)}"]
    leads = sum(one.labels[label] in leaders(one.results) for one in played if one.results)
    where = study.title(played[place.worst_case].case) if place.worst > 1 else ""
    return [
        times(place.mean),
        times(place.worst),
        where,
        str(leads),
        f"{place.cases} of {len(played)}",
    ]


def _tuned(study: Study, played: list[Played]) -> Grid:
    owners, names = dict.fromkeys(axis.owner for axis in study.tune), policy_names(study)
    rows = [
        [study.title(one.case)]
        + ["unsuited" if label in one.case.unsuited else one.labels[label] for label in owners]
        for one in played
    ]
    return Grid(["case", *(names[label] for label in owners)], rows)


def _rows(one: Played, baseline: str) -> list[OutputRow]:
    """Return the rows of `compare`. If the baseline did not play, the first that did stands in."""
    shown, ratio = one.labels[baseline], ratios(one.results)
    baseline = shown if shown in one.results else next(iter(one.results), "")
    rows = compare_rows(one.results, baseline) if one.results else []
    blank: OutputRow = dict.fromkeys(COLUMNS) | {"pulls": [], "told": None}
    blank |= {field.name: None for field in fields(Difference)}
    blank |= {"runs": 0, "horizon": one.experiment.horizon, "verdict": "unsuited"}
    rows += [blank | {"policy": one.labels[label]} for label in one.case.unsuited]
    head = {"experiment": one.case.name, **one.case.values}
    return [head | row | {"ratio": ratio.get(row["policy"])} for row in rows]


def _conclusion(names: dict[str, str], order: dict[str, Placing | None], total: int) -> str:
    whole = {names[k]: place for k, place in order.items() if place and place.cases == total}
    parts = []
    if len(whole) > 1:
        name, best = next(iter(whole.items()))
        level = [other for other, place in whole.items() if math.isclose(place.mean, best.mean)]
        parts.append(
            f"{series(level)} have the same mean ratio, {times(best.mean)}."
            if level[1:]
            else f"{name} has the lowest mean ratio, {times(best.mean)}, and at worst "
            f"{times(best.worst)} times a case's lowest regret."
        )
        if (safest := min(whole, key=lambda other: whole[other].worst)) not in level:
            parts.append(f"{safest} has the lowest worst ratio, {times(whole[safest].worst)}.")
    if some := [names[label] for label in order if names[label] not in whole]:
        parts.append(f"Not ranked, for want of some cases: {series(some)}.")
    return " ".join(parts)


def _doubts(study: Study, played: list[Played]) -> list[str]:
    needs = {
        study.title(one.case): needed
        for one in played
        if len(one.results) > 1 and len(leaders(one.results)) == 1
        if (needed := runs_to_trust(one.results, one.experiment.bandit)) > one.experiment.runs
    }
    return (
        [
            f"for {listing(needs, 8)}: these runs can miss a rare lock onto a wrong arm that would "
            f"undo the lead. Ruling that out takes about {max(needs.values()):,} runs."
        ]
        if needs
        else []
    )
