"""docs/data-files.md shows what the reader does."""

import re
from pathlib import Path

from helpers import ROOT


def test_the_manual_shows_the_question_that_mars_asks(mars):
    page = (ROOT / "docs" / "data-files.md").read_text("utf-8")
    simplest, resistors, shown = re.findall(r"(?s)```\w+\n(.*?)```", page)
    assert mars("decide -", stdin=simplest).code == 0
    Path("resistors.csv").write_text(resistors)
    assert shown in mars("decide resistors.csv").err
    assert mars("decide resistors.csv --arm-column machine --reward-column ohms").code == 0
