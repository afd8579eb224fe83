"""The report of `mars plan`."""

import shlex
from dataclasses import asdict
from typing import Any

from mars_cli.deciding.phrases import scale_for
from mars_cli.deciding.plan import Assumptions, Plan
from mars_cli.output.page import Grid, Report


def plan_report(plan: Plan, asked: dict[str, Any]) -> Report:
    assumed = plan.assumed
    each = assumed.noun if assumed.noun == "pairs" else f"{assumed.noun} an arm"
    if plan.once.total > plan.once.count * plan.arm_count:
        each = f"{assumed.noun} in the smallest arm"
    options = (plan.once, plan.daily)
    headings = ["looks", f">{each}", ">total"]
    cells = [[option.looks, f"{option.count:,}", f"{option.total:,}"] for option in options]
    if plan.once.days is not None:
        headings.append(">days")
        cells = [[*row, f"{option.days:,}"] for row, option in zip(cells, options, strict=True)]
    aim = (
        f"To tell {_value(assumed.mean, assumed)} from "
        f"{_value(assumed.mean + assumed.effect, assumed)} in {100 * plan.power:.6g}% of tests, "
        f"with {plan.arm_count:,} arms at the {100 * plan.question.level:.6g}% level:"
    )
    conclusion = (
        f"To look only at the end, collect {plan.once.count:,} {each}. To look "
        f"daily and stop once it is clear, give `mars decide` {_flags(plan)}"
    )
    return Report(
        rows=[asdict(option) for option in options],
        experiment=asked
        | {"arm_count": plan.arm_count, "power": plan.power, "level": plan.question.level},
        view=[aim, Grid(headings, cells)],
        conclusion=conclusion,
        notes=assumed.notes,
        doubts=assumed.doubts,
    )


def _value(value: float, assumed: Assumptions) -> str:
    if assumed.binary:
        return f"{100 * value:.4g}%"
    length, unit = scale_for(assumed.mean, assumed.measured_in)
    return f"{value / length:,.5g} {unit}".rstrip()


def _flags(plan: Plan) -> str:
    question = plan.question
    words = []
    if question.level != 0.95:
        words += ["--level", f"{question.level:g}"]
    [metric] = question.metrics
    columns = {
        "--unit": question.unit,
        "--pair-by": question.pair_by,
        "--per": metric.per,
        "--over": metric.over,
        "--covariate": metric.covariate,
    }
    for flag, column in columns.items():
        if column is not None:
            words += [flag, column]
    if question.paired:
        words.append("--paired")
    return shlex.join([*words, "--planned", str(plan.daily.count)])
