"""The examples of docs/racing.md and docs/experiments.md run, and print what is shown."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from helpers import ROOT

from mars_cli import load_experiment
from mars_cli.racing.experiment.presets import preset_names

TUTORIAL = (ROOT / "docs/racing.md").read_text(encoding="utf-8")
LOOK_UP = (ROOT / "docs/experiments.md").read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def commands(block):
    return block.replace("\\\n", "").splitlines()


def run(mars, line, small=True):
    """Run a line of the manual, which may end by sending its output to a file."""
    line, _, target = line.partition(" > ")
    words = shlex.split(line)[1:]
    if small:
        words += ["-r", "3"] if "horizon=" in line else ["-r", "3", "-n", "110"]
    done = mars("", *words)
    assert done.code == 0, done.err
    if target:
        Path(target).write_text(done.out, "utf-8")
    return done


@pytest.mark.slow
@pytest.mark.parametrize("block", blocks(TUTORIAL, "sh"), ids=lambda block: block[5:30])
def test_the_tutorials_commands(mars, figures, block):
    for line in commands(block):
        run(mars, line)
    assert len(figures) == block.count("--plot")


@pytest.mark.slow
def test_the_tutorials_tables(mars):
    shown = re.findall(r"```sh\n([^`]*)```\n\n```text\n([^`]*)```", TUTORIAL)
    assert len(shown) == len(blocks(TUTORIAL, "text"))
    for block, text in shown:
        printed = run(mars, *commands(block), small=False).words
        # The figures themselves depend on numpy's version and on the processor.
        for line in text.splitlines():
            pattern = re.sub(r"\d+|─+", ".+?", re.escape(" ".join(line.split())))
            assert re.search(pattern, printed), line


@pytest.mark.slow
def test_the_textbooks_curves_end_where_the_book_has_them(mars, figures):
    run(mars, "mars compare testbed --curve best-arm --plot f.png", small=False)
    ends = [line.get_ydata()[-1] for line in figures[0].axes[0].lines]
    for end, expected in zip(ends, (0.80, 0.60, 0.36), strict=True):
        assert end == pytest.approx(expected, abs=4 * (expected * (1 - expected) / 2000) ** 0.5)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_tutorials_paper(mars):
    for line in commands(blocks(TUTORIAL, "sh")[-1]):
        run(mars, line)
    Path("paper.tex").write_text(*blocks(TUTORIAL, "latex"))
    command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    assert "Overfull" not in done.stdout, done.stdout


def test_the_experiment_files(mars):
    shutil.copy(ROOT / "docs/examples/compressors.csv", ".")
    *experiments, study = blocks(LOOK_UP, "toml")
    for text, arms in zip(experiments, (2, 4, 2), strict=True):
        Path("my.toml").write_text(text, encoding="utf-8")
        assert len(load_experiment("my.toml").arms) == arms
    Path("study.toml").write_text(study)
    assert len(mars("sweep study.toml -n 10 -r 2 -f csv").rows) == 2 * 3 * 3


def test_every_preset_is_listed():
    assert [name for name in preset_names() if f"| `{name}` |" not in LOOK_UP] == []
