"""The ways to bound a mean. A new one is a file here and a line in this list."""

from mars_cli.core.intervals import (
    binomial,
    bootstrap,
    mars_bound,
    skew_t,
    student_t,
    sub_gaussian,
    typical_values,
)
from mars_cli.core.intervals.method import Method

METHODS: dict[str, type[Method]] = {
    kind.name: kind
    for kind in (
        mars_bound.MarsBound,
        student_t.StudentInterval,
        sub_gaussian.SubGaussian,
        bootstrap.Bootstrap,
        typical_values.TypicalValues,
        skew_t.SkewT,
        binomial.Binomial,
    )
}
