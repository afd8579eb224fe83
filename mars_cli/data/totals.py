"""Rows that sum up the others, and so are no rewards."""

import re
from collections.abc import Collection

import numpy as np

from mars_cli.core.arrays import Bools
from mars_cli.data.cells import is_text
from mars_cli.data.frame import Frame
from mars_cli.data.options import Reading
from mars_cli.data.records import Columns, Records
from mars_cli.errors import listing

_PLAIN = re.compile(r"(?i)(sub|grand )?totals?:?")
_LABEL = re.compile(
    r"(?i)(.{0,200} )?(sub)?totals?\b.*|(sum|mean|average|std)\b[ .:].*"
    r"|(sum|mean|average|avg|median|min|max|minimum|maximum|sd|se|std|stdev|variance|count|overall"
    r"|all|summe|gesamt|somme|suma):?"
)
_REMEDY = "Give --totals skip to leave such rows out, or --totals keep if they are rewards."


def looks_like_total(name: str) -> bool:
    return bool(_LABEL.fullmatch(name))


def drop_totals(
    records: Records, columns: Columns, frame: Frame, reading: Reading, arms: Collection[str]
) -> None:
    """Refuse totals, or leave them out if asked to. `arms` are known to be none."""
    if reading.totals == "keep" or records.timings:
        return
    for at in dict.fromkeys((columns.arm, 0)):
        if at is not None and at in frame.texts:
            names, codes = frame.texts[at]
            rows = _labelled(records, columns, frame, at, arms)
            if labels := [names[code] for code in dict.fromkeys(codes[rows].tolist())]:
                if reading.totals is None:
                    problem = f"'{labels[0]}' looks like a totals row. {_REMEDY}"
                    raise records.error(frame.places[rows][0], problem)
                records.note(f"skipped the rows labelled {listing(labels)}.")
                frame.keep(~rows)
    if reading.wide and _ends_in_sums(frame):
        if reading.totals is None:
            raise records.error(frame.places[-1], f"this is the sum of the rows above. {_REMEDY}")
        records.note(f"skipped the totals on {records.place} {frame.places[-1]}.")
        frame.keep(frame.places < frame.places[-1])


def _labelled(
    records: Records, columns: Columns, frame: Frame, at: int, arms: Collection[str]
) -> Bools:
    """Mark the rows that this column labels as totals.

    Among names, a word such as "mean" is one more name if it has several rows, or if the column
    is not the arm's. Among run numbers or dates it is always a total.
    """
    names, codes = frame.texts[at]
    counts = np.bincount(codes, minlength=len(names))
    suspects = [n for n, name in enumerate(names) if looks_like_total(name) and name not in arms]
    words = sum(is_text(row[at]) and not row[at][0].isdigit() for row in records.sample)
    words -= sum(looks_like_total(row[at]) for row in records.sample)
    if at == columns.arm or words:
        searched = columns.arm in (at, None) and at not in columns.labels.values()
        if searched and (
            many := [names[n] for n in suspects if counts[n] > 1 and not _PLAIN.fullmatch(names[n])]
        ):
            records.note(f"kept the rows labelled {listing(many)}, as there are several of each.")
        suspects = [
            n for n in suspects if _PLAIN.fullmatch(names[n]) or (searched and counts[n] == 1)
        ]
        if all(len(names[n]) == 2 for n in suspects):  # alone, SE and SD are countries
            suspects = []
    return np.isin(codes, suspects)


def _ends_in_sums(frame: Frame) -> bool:
    above = np.nan_to_num(frame.numbers[:-1], posinf=0)
    if above.any(axis=1).sum() < 3 or not (sums := above.sum(axis=0)).any():
        return False
    return bool(np.isclose(sums, frame.numbers[-1], rtol=1e-3, atol=0).all() and not frame.faults)
