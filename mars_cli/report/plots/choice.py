"""Which plot a study gets. This module can be imported without matplotlib."""

from dataclasses import dataclass

from mars_cli.experiment.study import Study

_MOST_PANELS = 16


@dataclass(frozen=True)
class Look:
    log_x: bool = False
    runs: bool = False  # the bands are for the runs, and not for the mean
    lower_bound: bool = False


def panels(study: Study) -> tuple[str, dict[str, list[int]]] | None:
    """Return the key to plot regret against, and each panel's cases. None asks for a map."""
    numeric = [
        axis.key
        for axis in study.vary
        if axis.values[1:] and all(type(value) in (int, float) for value in axis.values)
    ]
    if not numeric:
        return None
    key, found = numeric[0], dict[str, list[int]]()
    for at in sorted(range(len(study.cases)), key=lambda at: study.cases[at].values[key]):
        found.setdefault(study.title(study.cases[at], without=key), []).append(at)
    return (key, found) if len(found) <= _MOST_PANELS else None
