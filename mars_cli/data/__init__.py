"""Observed rewards, from files or from Python, as a `table.Table`.

All data take these steps, which `reader.py` runs:

    formats/, objects.py    a file or a Python object as records: a header, and blocks of cells
    columns.py              which column plays which part, or an error that asks
    rows.py                 those columns as numbers and labels
    pulls.py                a row for each pull, without totals
    joining.py              one table of all the files, through names.py, scales.py and keys.py
"""
