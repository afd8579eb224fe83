"""The report of `mars decide`, which `mars measure` shares."""

import math
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from mars_cli.errors import listing
from mars_cli.report.page import Aside, Grid, Report, Title
from mars_cli.report.sentences import allowance, amount, conclude, time_scale
from mars_cli.report.text import series, to_the_width
from mars_cli.workflows.decide import Case, Question, Row, gate
from mars_cli.workflows.doubts import notes_on

_METHODS = {
    (False, "binomial"): "binomial (approximate), as every reward is 0 or 1",
    (False, "skew-t"): "skew-t (approximate), for independent rewards of any shape",
    (True, "binomial"): "binomial on the pairs, as every reward is 0 or 1 (approximate, but with "
    "an exact test for a winner)",
    (True, "typical-values"): "typical-values on the pairs (exact if their differences are "
    "symmetric, as between like arms in random order, and otherwise approximate)",
}


def decide_report(cases: list[Case], question: Question, asked: dict[str, Any]) -> Report:
    rows, view, sentences = [], list[str | Grid](), []
    for case in cases:
        found = case.rows(question.baseline)
        group = {} if case.group is None else {"group": case.group}
        rows += [group | asdict(row) for row in found]
        sentences.append(conclude(case.standing, case.log.unit, question.baseline))
        grid = decision_grid(found, case.log.unit)
        view += [grid] if case.group is None else [Title(case.group), grid, sentences[-1]]
    tests = [case.standing.contrasts for case in cases]
    methods = "; ".join(dict.fromkeys(_METHODS[test.paired, test.method] for test in tests))
    looks = ", however often you look" if question.sequential else ""
    view.append(
        Aside(
            f"{'Lower' if question.minimize else 'Higher'} is better. Diff and ratio are against "
            f"the reference. All the intervals hold at once, {100 * question.level:.6g}% of the "
            f"time{looks}. Method: {methods}."
        )
    )
    conclusion = sentences[0] if cases[0].group is None else _overall(cases)
    return Report(rows, asked, view, conclusion, notes_on(cases, question))


def decision_grid(rows: list[Row], unit: str) -> Grid:
    sizes = [abs(row.mean) for row in rows if abs(row.mean) > 0] or [0]
    scale, name = time_scale(max(sizes)) if unit == "s" else (1, "")
    widths = [(row.diff_high - row.diff_low) / scale for row in rows]
    show = to_the_width(widths, max(min(sizes), max(sizes) / 1000) / scale)

    def cells(row: Row, points: bool) -> list[str]:
        ratio = to_the_width([row.ratio_high - row.ratio_low], row.ratio if row.ratio > 1 else 1)

        def span(show: Callable[[float], str], *values: float) -> str:
            point, low, high = map(show, values)
            return f"{point} ({low} to {high})" if points else f"{low} to {high}"

        diff = span(show, row.diff / scale, row.diff_low / scale, row.diff_high / scale)
        spans = [
            diff,
            span(ratio, row.ratio, row.ratio_low, row.ratio_high) if row.ratio > 0 else "none",
        ]
        if row.verdict == "reference" or math.isinf(row.diff_low):
            spans = ["" if row.verdict == "reference" else "too few", ""]
        mean = show(row.mean / scale) if row.count else ""
        return [row.arm, f"{row.count:,}", mean, *spans, row.verdict]

    mean, diff = (f">{word} ({name})" if name else f">{word}" for word in ("mean", "diff"))
    headings, lines = (
        ["arm", ">count", mean, diff, ">ratio", "verdict"],
        [cells(r, True) for r in rows],
    )
    width = sum(max(map(len, column)) + 1 for column in zip(headings, *lines, strict=True))
    return Grid(headings, lines if width <= 80 else [cells(row, False) for row in rows])


def _overall(cases: list[Case]) -> str:
    outcomes: dict[str, list[str]] = {}
    for case in cases:
        chosen, decision = case.standing.chosen, case.standing.decision.replace("-", " ")
        words = "Unclear" if chosen is None else f"{case.standing.names[chosen]} is {decision}"
        outcomes.setdefault(words, []).append(str(case.group))
    return " ".join(f"{words} for {series(groups)}." for words, groups in outcomes.items())


def check(cases: list[Case], question: Question) -> tuple[str, list[str]]:
    """Return why --expect-best fails, if it does, and notes on it."""
    if (name := question.expect_best) is None:
        return "", []
    failures, unsettled = [], []
    margin = (
        f" by more than {allowance(question.within, cases[0].log.unit)}" if question.within else ""
    )
    for case in cases:
        outcome, better = gate(case, question)
        where, standing = "" if case.group is None else f" in {case.group}", case.standing
        if outcome == "failed":
            rival, unit = standing.names.index(better[0]), case.log.unit
            least, _ = standing.losses(standing.names.index(name), [rival])[rival]
            loss = amount(
                least, "%" if question.within and question.within.relative else unit, False, 3
            )
            failures.append(f"{better[0]}{where} by at least {loss}")
        elif outcome == "open":
            unsettled.append(str(case.group))
    if failures:
        return f"{name} is worse than {listing(failures, 8)}.", []
    if not unsettled:
        return "", [f"check passed: {name} is shown to trail no arm{margin}."]
    where = "" if cases[0].group is None else f" in {listing(unsettled, 8)}"
    doubt = f"these data do not rule out that {name} trails another arm{margin}{where}"
    return (
        (f"{doubt}.", [])
        if question.strict
        else ("", [f"check passed, but {doubt}. --strict would fail it."])
    )
