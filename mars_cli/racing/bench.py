"""What each policy costs on one core."""

import dataclasses
import statistics
import time
import tracemalloc
from collections.abc import Callable, Iterator
from itertools import cycle, islice

from mars_cli.core.policies.mars import Mars
from mars_cli.errors import InputError
from mars_cli.racing.batches import Batch, batch_sizes, batches, processes_that_fit
from mars_cli.racing.experiment.model import Experiment
from mars_cli.specs import format_spec
from mars_cli.workers.job import Progress, unwatched


@dataclasses.dataclass(frozen=True)
class Timing:
    policy: str
    arms: int
    runs: int
    horizon: int
    seconds: float  # the median
    seconds_min: float
    seconds_max: float
    ns_per_pull: float
    relative: float  # to the fastest in the whole table, by the pull
    peak_mb: float


def sizes(experiment: Experiment, scaling: str | None) -> Iterator[tuple[int, Experiment]]:
    """Yield the experiment at each size of the thing that is scaled."""
    replace = dataclasses.replace
    if scaling is None:
        yield 1, experiment
    elif scaling == "delta":
        if not any(policy.name == "mars" for policy in experiment.policies.values()):
            raise InputError("--scaling delta varies MARS's delta. Add MARS with -p mars.")
        for size in (10, 100, 1000, 10_000):
            label = format_spec("mars", {"delta": 1 / size})
            yield size, replace(experiment, policies={label: Mars(delta=1 / size)})
    elif scaling == "arms":
        if experiment.bandit.changes:
            raise InputError("--scaling arms needs means that do not change. Use another preset.")
        for size in (2, 6, 20):
            arms = tuple(islice(cycle(experiment.bandit.arms), size))
            bandit = replace(experiment.bandit, arms=arms)
            yield size, replace(experiment, arms=tuple(map(str, range(size))), bandit=bandit)
    else:
        for size in sorted({max(getattr(experiment, scaling) // part, 1) for part in (10, 3, 1)}):
            yield size, replace(experiment, **{scaling: size})


def time_policies(
    experiments: list[Experiment], repeats: int, watch: Callable[[int], Progress]
) -> list[Timing]:
    """Time each policy of each experiment, after a first batch that warms up and traces memory."""
    cases = []
    for experiment in experiments:
        processes_that_fit(experiment)
        cases += [batches(experiment, {label: n}) for label, n in batch_sizes(experiment).items()]
    progress = watch(len(cases) * (repeats + 1))
    peaks, seconds = [], [list[float]() for _ in cases]
    for case in cases:
        peaks.append(_peak_bytes(case[0]))
        progress(1)
    for _ in range(repeats):  # in turns, so that a slow spell of the machine falls on all alike
        for case, times in zip(cases, seconds, strict=True):
            start = time.perf_counter()
            for batch in case:
                batch(unwatched)
            times.append(time.perf_counter() - start)
            progress(1)

    timings = []
    for (*_, last), times, peak in zip(cases, seconds, peaks, strict=True):
        median, runs = statistics.median(times), last.runs.stop
        shape = last.label, len(last.bandit.arms), runs, last.horizon
        cost = 1e9 * median / (runs * last.horizon)
        timings.append(Timing(*shape, median, min(times), max(times), cost, 1, peak / 1e6))
    fastest = min(timing.ns_per_pull for timing in timings)
    return [dataclasses.replace(t, relative=t.ns_per_pull / fastest) for t in timings]


def _peak_bytes(batch: Batch) -> int:
    tracemalloc.start()
    try:
        batch(unwatched)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
