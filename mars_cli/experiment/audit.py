"""From the flags of `mars confidence` to the cases that it tries."""

import math
from dataclasses import dataclass
from typing import Any

from mars_cli.analysis.methods import METHODS, MarsBound, Method
from mars_cli.analysis.trials import Case
from mars_cli.core.subsamples import pieces
from mars_cli.errors import InputError, listing
from mars_cli.execution.machine import room_for
from mars_cli.experiment import limits
from mars_cli.experiment.lineup import check_pieces
from mars_cli.experiment.model import Experiment
from mars_cli.experiment.specs import configure, look_up, parse_spec, validate

_MOST_RANKS = 10_000  # pieces, each of which is a row of output


@dataclass(frozen=True)
class Audit:
    cases: list[Case]
    delta: float
    trials: int
    notes: list[str]

    def asked(self) -> dict[str, Any]:
        return {"delta": self.delta, "side": self.cases[0].side, "trials": self.trials}

    def room(self) -> int:
        need = 80 * max(case.cost for case in self.cases)
        return room_for(need, "one trial", "Raise --delta or lower --samples")


def plan_audit(
    experiment: Experiment,
    specs: list[str],
    typed_delta: str,
    typed_samples: str | None,
    trials: int | None,
    side: str,
    each_arm: bool,
    ranks: bool,
) -> Audit:
    if typed_delta.strip().lower() == "theory":
        raise InputError("--delta theory means 1/horizon², but there is none here. Give a number.")
    delta, sides = validate(typed_delta, float, "--delta", gt=0, lt=1), 1 + (side == "both")
    check_pieces(sides / delta, "Raise --delta")
    size = pieces(delta, sides)
    prefix = (size - 1).bit_length()  # the first sample size past the warm-up
    methods, notes = _methods(specs), []

    if typed_samples is None:
        sizes = sorted({1, 2, max(prefix - 1, 1), prefix, prefix + 1, 10, 20, 50, 200})
    else:
        typed = typed_samples.strip(", ").split(",")
        sizes = sorted({validate(n, int, "--samples", ge=1, le=limits.SAMPLES) for n in typed})
    if ranks:
        if not all(isinstance(method, MarsBound) for method in methods.values()):
            raise InputError("--ranks is about MARS's sub-samples. Leave out --method.")
        if size > _MOST_RANKS:
            raise InputError(f"--ranks counts at most {_MOST_RANKS:,} pieces. Raise --delta.")
        if sizes[-1] < prefix:
            raise InputError(f"{size} pieces need {prefix} samples or more. Raise --samples.")
        if typed_samples and (short := [str(n) for n in sizes if n < prefix]):
            notes.append(f"left out --samples {listing(short)}: {size} pieces need {prefix}.")
        sizes = [n for n in sizes if n >= prefix]

    arms = range(len(experiment.arms)) if each_arm else [int(experiment.gaps.argmin())]
    cases = [
        Case(label, method, experiment.bandit, arm, n, delta, side)
        for label, method in methods.items()
        for arm in arms
        for n in sizes
    ]
    if trials is None:  # enough to expect 100 misses
        rarest = min(case.level or delta for case in cases)
        trials = max(math.ceil(100 / rarest * (1 - 1e-14)), 20_000)
    if trials > limits.TRIALS:
        raise InputError(
            f"{trials:,} trials are over the limit of {limits.TRIALS:,}: they would draw "
            f"{trials * sum(case.samples for case in cases):.3g} rewards. Give fewer --trials."
        )
    return Audit(cases, delta, trials, notes)


def _methods(specs: list[str]) -> dict[str, Method]:
    methods = {}
    for spec in specs:
        name, values = parse_spec(spec)
        label = values.pop("label", spec.strip())
        if label in methods:
            raise InputError(f"--method {label} is given twice. Give it once.")
        methods[label] = configure(look_up(METHODS, name, "method"), values, f"--method {name}")
    return methods
