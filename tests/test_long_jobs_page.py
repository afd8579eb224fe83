"""The examples of docs/long-jobs.md and docs/mars.md run, and do what the pages say."""

import re
from pathlib import Path

from helpers import ROOT


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def examples(name):
    return re.findall(r"```sh\nmars (.*)\n```", page(name))


def test_a_saved_job_grows_and_has_the_files_and_columns_that_are_listed(mars):
    first, grown = examples("long-jobs.md")
    assert mars(f"{first} -n 20").code == 0
    assert "2 of 3 batches are done" in mars(f"{grown} -n 20").err
    columns = Path("results/curves.csv").read_text().splitlines()[0].split(",")
    files = [path.name for path in Path("results").glob("[a-z]*.*")]
    assert [name for name in [*columns, *files] if f"`{name}`" not in page("long-jobs.md")] == []


def test_the_audit_finds_that_skew_harms_the_bound(mars):
    [audit] = examples("mars.md")
    five, _ = mars(f"{audit} -f csv").rows
    assert round(five["coverage"], 1) == 0.9 > five["coverage"]
