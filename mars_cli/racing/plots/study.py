"""A study's plot: which panels it has, and what goes on each."""

from pathlib import Path

import numpy as np

from mars_cli.errors import series
from mars_cli.output.plots.canvas import canvas, legend, panel_title, paneled
from mars_cli.output.plots.styles import policy_styles
from mars_cli.racing.experiment.study import Study
from mars_cli.racing.plots.choice import Look, kind_of
from mars_cli.racing.plots.race import (
    Entrant,
    band_name,
    draw_curves,
    draw_errors,
    draw_spread,
    trace,
)
from mars_cli.racing.plots.ratios import plot_ratios
from mars_cli.racing.plots.varied import plot_varied
from mars_cli.racing.ranking import merit
from mars_cli.racing.report.headings import extent, heading, sweep_heading
from mars_cli.racing.report.sweep import policy_names, ranking
from mars_cli.racing.study import Played

_ERRORS = "lines: 95% interval"


def plot_study(paths: list[Path], study: Study, played: list[Played], look: Look) -> None:
    kind = kind_of(study, look)
    if kind == "map":
        plot_ratios(paths, study, played, look.paper)
    elif kind == "varied":
        plot_varied(paths, study, played, look)
    elif len(played) == 1 and not look.paper and look.curve in (None, "regret"):
        _plot_beside_the_spread(paths, study, played[0], look)
    elif kind == "errors":
        _plot_errors(paths, study, played, look)
    else:
        _plot_curves(paths, study, played, look)


def missing_notes(study: Study, played: list[Played], look: Look) -> list[str]:
    """Say what cannot be drawn, because an earlier release did not save it."""
    if kind_of(study, look) != "curves":
        return []
    curve = look.curve or "regret"
    bare = []
    for one in played:
        for label, result in one.results.items():
            line = trace(result, curve, look.runs)
            if np.isnan(line.low[0] if look.runs else line.middle[0]) and label not in bare:
                bare.append(label)
    if not bare:
        return []
    return [
        f"no {'band' if look.runs else 'curve'} is drawn for {series(bare)}: an earlier "
        "release played some batches, and did not save it. Give --overwrite."
    ]


def _plot_beside_the_spread(paths: list[Path], study: Study, one: Played, look: Look) -> None:
    """Draw one race's regret or errors, and beside them the final regret of its runs."""
    entrants = _entrants(study, one, look)
    with canvas(paths, _title(study, [one]), height=max(4, 0.3 * len(entrants))) as figure:
        main, spread = figure.subplots(1, 2, width_ratios=(3, 2))
        if kind_of(study, look) == "errors":
            entrants.sort(key=lambda entrant: merit(entrant.result))
            draw_errors(main, [entrant.name for entrant in entrants], entrants)
            main.set_title(f"Runs that recommend a wrong arm; {_ERRORS}")
            draw_spread(spread, entrants)
            spread.tick_params(labelleft=False)
        else:
            entrants.sort(key=lambda entrant: -entrant.result.regret)  # as the curves end
            draw_curves(main, one.experiment, entrants, look, alone=True)
            main.set_title(f"Mean regret; {band_name(look)}")
            draw_spread(spread, entrants)
            legend(figure)


def _plot_curves(paths: list[Path], study: Study, played: list[Played], look: Look) -> None:
    title = f"{_title(study, played)}; {band_name(look)}"
    with paneled(paths, title, len(played), look.paper) as panels:
        for axes, one in zip(panels, played, strict=True):
            draw_curves(axes, one.experiment, _entrants(study, one, look), look, len(played) == 1)
            if len(played) > 1:
                panel_title(axes, study.title(one.case))


def _plot_errors(paths: list[Path], study: Study, played: list[Played], look: Look) -> None:
    shown = _names(study, played[0])
    names = [shown[label] for label, place in ranking(study, played).items() if place]
    title, height = f"{_title(study, played)}; {_ERRORS}", 0.7 + 0.19 * len(names)
    with paneled(paths, title, len(played), look.paper, height) as panels:
        for axes, one in zip(panels, played, strict=True):
            draw_errors(axes, names, _entrants(study, one, look))
            place = axes.get_subplotspec()
            axes.tick_params(labelleft=place is None or place.is_first_col())
            if len(played) > 1:
                panel_title(axes, study.title(one.case))


def _title(study: Study, played: list[Played]) -> str:
    if len(played) > 1:
        return ". ".join(sweep_heading(study))
    return ". ".join(heading(played[0].experiment, extent(played[0].experiment)))


def _names(study: Study, one: Played) -> dict[str, str]:
    """A tuned policy goes by its values in a single race. They may differ among several."""
    return one.labels if len(study.cases) == 1 else policy_names(study)


def _entrants(study: Study, one: Played, look: Look) -> list[Entrant]:
    plain, names = study.labels(), _names(study, one)
    styles = policy_styles(plain.values(), look.paper)
    return [
        Entrant(names[label], one.results[shown], styles[plain[label]])
        for label, shown in one.labels.items()
        if shown in one.results
    ]
