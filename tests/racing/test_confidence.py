import math
from pathlib import Path

import numpy as np
import pytest
from helpers import assert_rate, slow
from scipy import stats

from mars_cli.core.intervals.binomial import beta_bounds
from mars_cli.core.intervals.bootstrap import Bootstrap
from mars_cli.core.streams import generator, new_keys
from mars_cli.racing.coverage import verdict


@pytest.mark.parametrize(
    "flags",
    [
        "uniform",
        slow("gaussian --shift -1000"),
        slow("truncated-gaussian --side lower"),
        "heavy-tailed --side both",
        slow("heavy-tailed --delta 0.001 --samples 1,9,10,11"),
        slow("uniform --delta 0.3 --each-arm"),
        "heavy-tailed --method typical-values --side both --samples 6,9",
        "gaussian --method student-t --side both --samples 2,5",
    ],
)
def test_an_exact_method_passes(mars, flags):
    outcome = mars(f"confidence --samples 1,4,5,6,30 --trials 20000 --check -f csv {flags}")
    assert outcome.code == 0
    assert {row["verdict"] for row in outcome.rows} == {"ok"}


@pytest.mark.parametrize("preset", ["exponential", "clicks"])
def test_mars_under_covers_on_skewed_rewards(mars, preset):
    outcome = mars(f"confidence {preset} --samples 5,20 --check")
    assert outcome.code == 1
    assert "mars under-covers" in outcome.words


def test_a_bound_equal_to_the_mean_covers_it(mars):
    [row] = mars("confidence --arm bernoulli:mean=0.5 --shift 0.1 --samples 6 -f csv").rows
    [same] = mars("confidence --arm bernoulli:mean=0.5 --samples 6 -f csv").rows
    assert row["misses"] == same["misses"]
    assert row["verdict"] == "over"


def test_the_columns_and_the_level_really_achieved(mars):
    [row] = mars("confidence --delta 0.03 --samples 3 -f csv").rows
    assert " ".join(row) == (
        "method arm samples delta side trials misses coverage coverage_low coverage_high "
        "finite_share mean_width verdict"
    )
    assert row["delta"] == 1 / 34
    assert row["trials"] == 20_000
    assert_rate(row["finite_share"] * 20_000, 20_000, 8 / 34)
    assert mars("confidence --delta 0.001 --samples 1 -f csv").rows[0]["trials"] == 100_000


def test_a_sub_gaussian_bound_is_loose_or_wrong(mars):
    methods = "--method sub-gaussian --method sub-gaussian:variance=0.1"
    loose, wrong = mars(f"confidence gaussian --samples 4 {methods} -f csv").rows
    assert loose["verdict"] == "over"
    assert wrong["verdict"] == "under"
    assert loose["mean_width"] == pytest.approx(math.sqrt(2 * math.log(20) / 4))
    assert_rate(loose["misses"], 20_000, stats.norm.sf(math.sqrt(2 * math.log(20))))


def test_the_bootstrap_by_hand():
    # A resample of (0, 0, 3) has mean 0, 1, 2 or 3, with chances 8, 12, 6 and 1 in 27.
    bounds = Bootstrap().bounds(np.array([[0.0, 0, 3]]), new_keys(generator(0), 1), 0.15, 1)
    assert np.ravel(bounds) == pytest.approx([0, 2])


def test_an_undefined_method_says_so(mars):
    line = "confidence --samples 1 --method student-t --method bootstrap --method typical-values"
    assert {row["verdict"] for row in mars(f"{line} -f json").json["results"]} == {None}
    assert "student-t is undefined at sample size 1" in mars(f"{line} --plot p.png").words


def test_the_binomial_test_and_interval_are_exact():
    assert beta_bounds(7, 20, 0.025) == pytest.approx(tuple(stats.binomtest(7, 20).proportion_ci()))
    assert beta_bounds(20, 20, 0.025)[1] == 1
    verdicts = np.array([verdict(misses, 2000, 0.05, 10) for misses in range(300)])
    chances = stats.binom.pmf(np.arange(300), 2000, 0.05)
    for wrong in ("under", "over"):
        assert 0.0002 < 10 * chances[verdicts == wrong].sum() <= 0.0005


def test_notes_on_few_trials_and_on_data(mars):
    assert "Raise --trials" in mars("confidence --trials 100").err
    assert "Raise --trials" not in mars("confidence --samples 1").err
    outcome = mars(
        "confidence --data - --samples 5 --minimize -f csv", stdin="arm,reward\na,2\nb,1"
    )
    assert outcome.rows[0]["arm"] == "b"
    assert "resampled file" in outcome.err


def test_ranks_are_uniform_only_for_symmetric_rewards(mars):
    outcome = mars("confidence heavy-tailed --ranks --samples 7 --check -f csv --plot p.svg")
    assert list(outcome.rows[0]) == ["arm", "samples", "rank", "count", "expected", "p_value"]
    counts = [row["count"] for row in outcome.rows]
    assert outcome.code == 0
    assert len(counts) == 20
    assert sum(counts) == 20_000
    assert outcome.rows[0]["p_value"] == pytest.approx(stats.chisquare(counts).pvalue)
    assert mars("confidence exponential --ranks --samples 7 --check").code == 1


@pytest.mark.slow
def test_jobs_and_other_methods_change_no_row(mars):
    line = "confidence --samples 2,20 --trials 3000 -f csv --method mars"
    assert mars(line).rows == mars(f"{line} --method student-t -j 2 --plot p.png").rows[:2]
    assert Path("p.png").exists()


@pytest.mark.slow
def test_the_methods_for_skewed_and_binary_rewards(mars):
    line = "confidence --side both --samples 20 --trials 4000 -f csv --method"
    old, new = mars(f"{line} typical-values --method skew-t exponential --trials 1500").rows
    assert old["verdict"] == "under"
    assert new["verdict"] == "ok"
    [row] = mars(f"{line} binomial clicks").rows
    assert_rate(row["misses"], 4000, stats.binom.sf(5, 20, 0.1))  # 6 of 20 is 0.119 to 0.543
    assert (
        mars(f"{line} binomial uniform").code == mars(f"{line} binomial clicks --scale 2").code == 2
    )


@pytest.mark.slow
def test_the_legend_of_many_arms_is_cut_short(mars):
    arms = " ".join(f"--arm gaussian:mean={mean}" for mean in range(100))
    mars(f"confidence {arms} --each-arm --samples 2 --trials 20 --plot p.svg")
    assert Path("p.svg").read_text().count("<!-- mars, arm ") < 30
