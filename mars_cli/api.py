"""The public functions. Import them from `mars_cli`."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from mars_cli.choosing.advice import Wish
from mars_cli.choosing.agent import Agent as Agent
from mars_cli.choosing.agent import checked_names
from mars_cli.choosing.learner import adviser
from mars_cli.choosing.log import Log
from mars_cli.choosing.next import FOR_A_SPLIT, advise
from mars_cli.core import theory
from mars_cli.core.intervals.method import exact
from mars_cli.core.policy import Policy
from mars_cli.core.quantiles import Distribution as Distribution
from mars_cli.core.sample import Sample, sample_key
from mars_cli.core.subsamples import Subsamples, check_pieces, pieces
from mars_cli.core.trackers.duels import Duels as Duels
from mars_cli.core.trackers.history import History as History
from mars_cli.core.trackers.moments import Moments as Moments
from mars_cli.data.direction import lower_is_better
from mars_cli.data.objects import as_rewards, as_table
from mars_cli.data.table import Request
from mars_cli.deciding.bounds import estimates
from mars_cli.deciding.decide import decide as decide_on
from mars_cli.deciding.question import ask
from mars_cli.deciding.record import Decision as Decision
from mars_cli.errors import InputError
from mars_cli.errors import RunError as RunError
from mars_cli.racing.batches import processes_that_fit
from mars_cli.racing.experiment.draft import Overrides
from mars_cli.racing.experiment.load import load
from mars_cli.racing.experiment.model import Experiment
from mars_cli.racing.race import race
from mars_cli.racing.summaries import Result
from mars_cli.specs import confidence_level, validate
from mars_cli.workers.pool import hire


def load_experiment(
    source: str | Path | None = None,
    *,
    arms: Sequence[str] = (),
    data: Mapping[str, ArrayLike] | None = None,
    policies: Sequence[str | Policy] = (),
    horizon: int | None = None,
    runs: int | None = None,
    seed: int | None = None,
    scale: float | None = None,
    shift: float | None = None,
    minimize: bool | None = None,
    plugins: Sequence[str | Path] = (),
    shuffle: bool | None = None,
    changes: Sequence[str | Mapping[str, Any]] | None = None,
    update_every: int | None = None,
    goal: str | None = None,
) -> Experiment:
    """Load a preset or a TOML file, or build an experiment from `arms` or `data`.

    Each keyword overrides the source as the flag of that name does. `arms` and `policies` take
    specs such as "gaussian:mean=1"; `data` maps each arm's name to its observed rewards.
    `changes` takes texts such as "1000:0.3,0.9", or mappings with `after` and `means`. An empty
    list takes away those of the preset or file.
    """
    if isinstance(changes, Mapping):
        changes = [changes]
    flags = Overrides(
        settings={
            "horizon": horizon,
            "runs": runs,
            "seed": seed,
            "scale": scale,
            "shift": shift,
            "minimize": minimize,
            "shuffle": shuffle,
            "update_every": update_every,
            "goal": goal,
        },
        arms=_as_list(arms),
        data=() if data is None else as_table(data),
        policies=_as_list(policies),
        plugins=_as_list(plugins),
        changes=None if changes is None else _as_list(changes),
    )
    return load(source, flags)


def _as_list(items: Any) -> list[Any]:
    if items is None:
        return []
    if isinstance(items, str) or not isinstance(items, Iterable):
        raise InputError('arms, policies, plugins and changes take lists, as in policies=["mars"].')
    return list(items)


def simulate(experiment: Experiment, *, jobs: int = 1) -> dict[str, Result]:
    """Play every policy of the experiment, and return their results by label.

    With `jobs` above 1, a script must call this under `if __name__ == "__main__":`.
    """
    jobs = validate(jobs, int, "jobs", ge=1)
    with hire(min(jobs, processes_that_fit(experiment))) as pool:
        return race(experiment, pool)


def upper_bound(observations: ArrayLike, delta: float = 0.05, *, seed: int = 0) -> float:
    """Return MARS's upper bound on the mean, which may be infinite for a short sample.

    For symmetric, continuous observations it is below the mean with probability exactly
    1/⌈1/delta⌉, over the observations and the seed together.
    """
    rewards, delta = as_rewards(observations), validate(delta, float, "delta", gt=0, lt=1)
    check_pieces(1 / delta, "Raise delta")
    key = sample_key(validate(seed, int, "seed", ge=0))
    _, high = Subsamples.of(rewards[None] - rewards[0], key, pieces(delta)).bounds()
    return float(rewards[0] + high[0])


def interval(
    observations: ArrayLike, level: float = 0.95, *, seed: int = 0, method: str = "typical-values"
) -> tuple[float, float]:
    """Return a two-sided interval of `mars bounds`, which is infinite for a short sample."""
    error, seed = 1 - exact(confidence_level(level)), validate(seed, int, "seed", ge=0)
    [found] = estimates({"": Sample(as_rewards(observations))}, method, error, seed)
    return found.low, found.high


def decide(
    data: Any,
    *,
    level: float = 0.95,
    minimize: bool | None = None,
    paired: bool = False,
    sequential: bool = False,
    within: float | str | None = None,
    baseline: str | None = None,
    seed: int = 0,
    statistic: str = "mean",
    planned: int | None = None,
    split: str | Mapping[str, float] | None = None,
    expect_best: str | None = None,
    strict: bool = False,
    arm: str | None = None,
    reward: str | None = None,
    count: str | None = None,
    metric: str | Sequence[str] | None = None,
    unit: str | None = None,
    strata: str | None = None,
    pair_by: str | None = None,
    by: str | None = None,
    per: str | None = None,
    over: str | None = None,
    covariate: str | None = None,
    sd: str | None = None,
    ignore: str | Sequence[str] | None = None,
    totals: str | None = None,
    arm_case: str | None = None,
) -> Decision:
    """Say which arm is best, as `mars decide` does. Each keyword is the flag of that name.

    `data` maps arms to rewards, or is a wide DataFrame or a grouped Series. With `arm`, it is a
    long DataFrame or a mapping of columns, which `arm` and the keywords after it name. NaN is a
    missing reward. `minimize=False` is --maximize.
    """
    if reward is not None and metric:
        raise InputError("metric= takes the place of reward=. Give one of them.")
    question = ask(
        level=level,
        minimize=minimize,
        paired=paired,
        sequential=sequential,
        within=within,
        baseline=baseline,
        seed=seed,
        statistic=statistic,
        planned=planned,
        split=split,
        expect_best=expect_best,
        strict=strict,
        metric=metric,
        unit=unit,
        strata=strata,
        pair_by=pair_by,
        by=by,
        per=per,
        over=over,
        covariate=covariate,
        ignore=ignore,
    )
    if reward is not None:
        question = replace(question, metrics=(replace(question.metrics[0], column=reward),))
    table = as_table(
        data,
        arm=arm,
        paired=question.paired,
        request=question.request(),
        count=count,
        sd=sd,
        totals=totals,
        arm_case=arm_case,
    )
    found = decide_on(table, question)
    notes = [*table.notes, *found.notes]
    if found.gate and found.gate.has_no_answer:
        raise InputError(found.gate.reason)
    if found.gate:
        notes.append(found.gate.reason)
    return replace(found, notes=notes)


def shares(
    data: Any,
    *,
    arm: str | None = None,
    reward: str | None = None,
    count: str | None = None,
    strata: str | None = None,
    arms: Sequence[str] | None = None,
    floor: float | str | None = None,
    minimize: bool | None = None,
    seed: int = 0,
) -> dict[str, float]:
    """Return each arm's share of the next period's traffic, as `mars next --shares` does.

    `data` and the columns' names are as in `decide`. It keeps no state.
    """
    known = [] if arms is None else checked_names(arms)
    request = Request(
        rewards=[] if reward is None else [reward],
        keys=[] if strata is None else [strata],
        others=strata is None,
    )
    table = as_table(
        data, arm=arm, count=count, request=request, known=known, only_known=False, live=True
    )
    lower = lower_is_better(table, table.metrics[0], validate(minimize, bool | None, "minimize"))
    seed = validate(seed, int, "seed", ge=0)
    log = Log.of(table, known, splits=True)
    wish = Wish(seed, bool(lower), shares=True, floor=floor, strata=strata)
    found = advise(*adviser(FOR_A_SPLIT, None, ()), log, wish).shares
    assert found is not None
    return dict(zip(log.names, found.tolist(), strict=True))


def regret_bound(experiment: Experiment) -> float | None:
    """Return Theorem 3's bound for MARS with `delta=theory`, or None if it does not apply."""
    return theory.theorem(experiment.bandit, experiment.horizon)


def corollary_bound(experiment: Experiment) -> float | None:
    """Return Corollary 1's looser bound, with its constant corrected from 6 to 12, or None."""
    return theory.corollary(experiment.bandit, experiment.horizon)
