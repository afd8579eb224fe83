"""The commands on the pages about policies run, and give the figures that are shown."""

import math
import re
import shlex
import shutil

import pytest
from helpers import ROOT, SIGMAS

PAGE = "bandit-or-ab-test.md"


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def commands(name):
    """Return the words of each `mars` command on a page, with its shell variables filled in."""
    script = "".join(re.findall(r"```sh\n(.*?)```", page(name), re.DOTALL)).replace("\\\n", "")
    for variable, value in re.findall(r'(?m)^(\w+)="?(.*?)"?$', script):
        script = script.replace(f"${variable}", value)
    return [shlex.split(line)[1:] for line in script.splitlines() if line.startswith("mars ")]


def figures(table, column):
    """Return the figure and the standard error in one column of a table, by policy."""
    text = re.findall(r"(?m)(?:^\|.*\n)+", page(PAGE))[table]
    found = {}
    for line in text.splitlines()[2:]:
        cells = [cell.strip(" `*") for cell in line.strip("|").split("|")]
        figure, _, se = cells[column].partition("±")
        found[cells[0]] = float(figure), float(se or 0)
    return found


def assert_shown(found, shown, runs):
    """Compare a figure from fewer runs with the page's, whose error tells how far it can stray."""
    figure, se = shown
    rounding = 0.05
    assert abs(found - figure) <= SIGMAS * se * math.sqrt(1000 / runs) + rounding


@pytest.fixture
def clone(mars):
    shutil.copytree(ROOT / "docs/examples", "docs/examples")
    return mars


@pytest.mark.slow
@pytest.mark.parametrize("world", [1, 2, 3])
def test_the_figures_in_each_world(clone, world):
    rows = clone("", *commands(PAGE)[world - 4], "--runs", 40, "-f", "csv").rows
    assert {row["policy"] for row in rows} == figures(-1, world).keys()
    for row in rows:
        assert_shown(row["regret"], figures(-1, world)[row["policy"]], 40)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["leaderboard.md", "reproduction.md"])
def test_the_commands_behind_the_tables_run(clone, name):
    assert len(commands(name)) >= 2
    for words in commands(name):
        short = [] if {"switching", "--change", "--vary"} & set(words) else ["-n", 50]
        outcome = clone("", *words, *short, "-r", 2)
        assert outcome.code == 0, outcome.err


def test_each_of_the_papers_figures_has_a_command_that_runs(mars):
    lines = re.findall(r"\| `mars (.*?)` \|", page("reproduction.md"))
    assert len(lines) == 6
    for line in lines:
        rows = mars(line, "-n", 12, "-r", 2, "-f", "csv").rows
        assert len(rows) == line.count(" -p ")
