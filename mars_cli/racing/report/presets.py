"""The report of `mars presets`."""

from mars_cli.output.page import Aside, Grid, OutputRow, Report
from mars_cli.racing.experiment.draft import Overrides
from mars_cli.racing.experiment.load import load
from mars_cli.racing.experiment.presets import preset_names


def presets_report() -> Report:
    experiments = {name: load(name, Overrides()) for name in preset_names()}
    rows: list[OutputRow] = [
        {
            "preset": name,
            "arms": len(e.arms),
            "policies": len(e.policies),
            "description": e.description,
        }
        for name, e in experiments.items()
    ]
    grid = Grid(["preset", "~description"], [[row["preset"], row["description"]] for row in rows])
    tip = Aside("Try `mars compare NAME`, or start your own with `mars presets NAME > my.toml`.")
    return Report(rows, {}, [grid, tip])
