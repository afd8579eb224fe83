"""The report of `mars presets`."""

from mars_cli.output.page import Aside, Grid, OutputRow, Report
from mars_cli.racing.experiment.draft import Overrides
from mars_cli.racing.experiment.load import load
from mars_cli.racing.experiment.presets import preset_names

_IN_THE_PAPER = {
    "gaussian": "Figure 2",
    "uniform": "Figure 3",
    "truncated-gaussian": "Figure S1",
    "exponential": "Figure S2",
    "bernoulli": "Figure S3",
}
_LEGEND = (
    "Paper: the figure of the MARS paper, or of its supplement (S), that has these arms. "
    "Try `mars compare NAME`, or start your own with `mars presets NAME > my.toml`."
)


def presets_report() -> Report:
    experiments = {name: load(name, Overrides()) for name in preset_names()}
    rows: list[OutputRow] = [
        {
            "preset": name,
            "arms": len(e.arms),
            "policies": len(e.policies),
            "description": e.description,
            "paper": _IN_THE_PAPER.get(name, ""),
        }
        for name, e in experiments.items()
    ]
    cells = [[row["preset"], row["description"], row["paper"]] for row in rows]
    return Report(rows, {}, [Grid(["preset", "~description", "paper"], cells), Aside(_LEGEND)])
