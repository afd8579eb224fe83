"""Observed rewards, from files or from Python, as a `table.Table`.

A file takes these steps, which `reader.py` runs:

    formats/        bytes to records: a header, and rows of text
    columns.py      which column plays which part, or an error that asks
    frame.py        those columns as arrays
    pulls.py        a row for each pull, without totals
    names.py        the arms' names, over all the files
    scales.py       the rewards in one unit, over all the files

Python data enter through `objects.py`.
"""
