"""The signs that a log needs a flag, and --split."""

import shlex

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT

from mars_cli import InputError, decide

RAMP = (
    "day,arm,visitors,conv\n1,control,90000,1800\n1,B,10000,200\n"
    "2,control,50000,2000\n2,B,50000,2000\n"
)
COUNTS = "--count-column visitors --reward-column conv"


def clean(rows=2000):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"arm": rng.choice(["a", "b"], rows), "reward": rng.normal(size=rows)})


def doubts(log, **question):
    return " ".join(decide(log, arm="arm", reward="reward", **question).doubts)


@pytest.mark.parametrize("form", ["table", "csv", "json", "markdown", "latex"])
def test_a_doubt_is_shown_in_every_format_even_when_quiet(mars, form):
    outcome = mars(f"decide - {COUNTS} -q -f {form}", stdin=RAMP)
    assert outcome.code == 0
    assert "Give --strata day." in outcome.words
    if form in ("table", "markdown", "latex"):
        assert outcome.words.index("--strata day") < outcome.words.index("B is best")
    settled = mars(f"decide - {COUNTS} -f {form} --strata day", stdin=RAMP)
    assert "--strata" not in settled.out + settled.err


@pytest.mark.parametrize("name", ["user", "user_id", "UserID", "Session ID", "pid", "household_id"])
def test_repeated_ids(name):
    log = clean()
    log[name] = log.arm + (log.index // 8).astype(str)
    assert f"Give --unit {shlex.quote(name)}." in doubts(log)
    assert doubts(log, unit=name) == ""


def test_ids_in_both_arms_suggest_pairs():
    log = clean().assign(user=lambda log: log.index // 20)
    assert "--pair-by user" in doubts(log)
    assert "--pair-by user" in doubts(log, unit="user")
    assert doubts(log, pair_by="user") == ""


def test_only_an_id_coarser_than_the_unit_is_doubted():
    log = clean().sort_values("arm", ignore_index=True)
    log["user"] = log.arm + (log.index // 8).astype(str)
    log["session"] = log.arm + (log.index // 2).astype(str)
    assert "--unit user" in doubts(log, unit="session")
    assert doubts(log, unit="user") == ""


def test_columns_that_only_sound_like_signs_raise_none():
    log = clean()
    rng = np.random.default_rng(1)
    log = log.assign(
        order_id=log.index,
        user_id=log.index,
        client=rng.choice(["ios", "web"], len(log)),
        country_id=rng.integers(5, size=len(log)),
        experiment_id=7,
        variant_id=log.arm,
        user_type=rng.choice(["new", "old"], len(log)),
        is_new_user=rng.integers(2, size=len(log)),
        user=rng.random(len(log)).round(2),
        customer_id=np.where(log.index % 3, "", log.index.astype(str)),
        day=rng.integers(14, size=len(log)),
        status=rng.choice([200, 500], len(log)),
    )
    assert doubts(log) == ""


@pytest.mark.parametrize(
    ("name", "write", "remedy"),
    [
        ("day", lambda row: row // 500, "--strata day"),
        ("seen", lambda row: f"2026-03-{1 + row // 500:02}", "--strata seen"),
        ("created_at", lambda row: 1_770_000_000 + 60 * row, "day alone"),
        ("at", lambda row: str(pd.Timestamp(2026, 3, 1) + pd.Timedelta(minutes=row)), "day alone"),
    ],
)
def test_a_ramp_up(name, write, remedy):
    log = clean()
    log.loc[(log.index < 700) & (log.index % 10 > 1), "arm"] = "a"
    log[name] = [write(row) for row in log.index]
    assert remedy in doubts(log)
    log["block"] = log.index // 100
    assert doubts(log, strata="block") == ""


def test_users_who_come_back_are_no_change_in_the_shares():
    log = clean(300).assign(day=lambda log: log.index // 30).reset_index(names="user")
    found = doubts(log.loc[log.index.repeat(10)])
    assert "--unit user" in found
    assert "--strata" not in found


def test_rows_of_counts_with_no_date(mars):
    text = "\n".join(line.partition(",")[2] for line in RAMP.splitlines())
    assert "between the rows of counts" in mars(f"decide - {COUNTS}", stdin=text).words


@pytest.mark.parametrize("step", [1, -1])
def test_running_totals(step):
    daily = pd.DataFrame({"arm": ["a", "b"] * 5, "n": 1000, "reward": [30, 36, 28, 33, 35] * 2})
    totals = daily.assign(**daily.groupby("arm").cumsum())
    assert "keep the last row" in doubts(totals[::step], count="n")
    assert doubts(daily, count="n") == ""
    totals["day"] = totals.index // 2 + 7
    assert "keep the last row" in doubts(totals.astype({"day": str}).sort_values("day"), count="n")


def test_growing_traffic_hides_no_ramp_up():
    counts = np.array([9, 1, 16, 4, 20, 10, 25, 25]) * 1000
    log = {"arm": [*"ab"] * 4, "day": np.arange(8) // 2, "n": counts, "reward": counts // 50}
    assert "--strata day" in doubts(log, count="n")


def test_shares_that_differ_by_site_within_each_day():
    counts = np.array([900, 100, 100, 900] * 3)
    log = {"arm": [*"ab"] * 6, "day": np.arange(12) // 4, "n": counts, "reward": counts // 50}
    assert "between the rows of counts" in doubts(log, count="n")
    assert "between the rows of counts" in doubts(log, count="n", strata="day")


def test_an_id_that_looks_like_a_decimal():
    log = clean()
    log["user_pseudo_id"] = [f"{row // 8}.1612345678" for row in log.index]
    assert "--unit user_pseudo_id" in doubts(log)


def test_a_denied_split_excuses_no_failed_gate():
    data = {"old": np.arange(200) % 3 + 10, "new": np.arange(100) % 3 + 20}
    found = decide(data, minimize=True, expect_best="new", split="even")
    assert found.decision == "unclear"
    assert found.passed is False


def test_statuses_and_gaps_that_differ():
    log = clean()
    failed = (log.arm == "b") & (log.index % 10 == 0)
    assert "--where status=" in doubts(log.assign(status=np.where(failed, "timeout", "ok")))
    assert "how often 'reward' is missing" in doubts(log.assign(reward=log.reward.mask(failed)))


def test_a_shorter_column_is_not_missing_rewards(mars):
    text = "a,b\n" + "".join(f"{row % 7},{row % 5 if row < 20 else ''}\n" for row in range(80))
    assert {row["doubt"] for row in mars("decide - --wide -f csv", stdin=text).rows} == {""}


@pytest.mark.parametrize(
    ("other", "split", "decision", "doubt"),
    [
        (10_100, "", "best", ""),
        (11_000, "", "best", "Give --split"),
        (30_000, "", "best", ""),
        (10_100, "--split even", "best", ""),
        (11_000, "--split even", "unclear", "The counts deny --split"),
        (30_000, "--split a=25,B=75", "best", ""),
        (30_000, "--split a=0.25,b=0.75", "best", ""),
        (30_000, "--split a=75%,b=25%", "unclear", "a has 25.0% in place of 75.0%"),
    ],
)
def test_the_split(mars, other, split, decision, doubt):
    text = f"arm,visitors,conv\na,10000,300\nb,{other},{other // 10}\n"
    outcome = mars(f"decide - {COUNTS} {split} --expect-best b --strict -f csv", stdin=text)
    row = outcome.rows[0]
    assert row["decision"] == decision
    assert outcome.code == (decision == "unclear")
    assert doubt in row["doubt"] if doubt else row["doubt"] == ""


def test_the_split_counts_units():
    log = {"arm": ["a"] * 200 + ["b"] * 800, "user": [*range(200), *[*range(200, 400)] * 4]}
    log["reward"] = np.random.default_rng(0).normal(size=1000)
    assert doubts(log, unit="user", split="even") == ""
    assert "deny" in doubts(log, split={"a": 50, "b": 50})


def test_no_example_raises_a_doubt(mars):
    flags = {"visits.csv": "--count-column visitors", "scores.csv": "--wide"}
    for path in (ROOT / "docs/examples").glob("*.csv"):
        rows = mars(f"decide -f csv {flags.get(path.name, '')}", path).rows
        assert {row["doubt"] for row in rows} == {""}, path.name


@pytest.mark.parametrize("flag", ["unit", "strata", "pair_by"])
@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("{}", "{}.0"),
        ("{}", "00{}"),
        ("u{}@x.org", "U{}@X.org"),
        ("2026-03-{}", "2026-03-{} 00:00:00"),
    ],
)
def test_a_key_that_is_spelt_in_two_ways(flag, one, other):
    log = clean(400)
    numbers = 10 + log.index % 20
    log["k"] = [(one if row < 200 else other).format(k) for row, k in enumerate(numbers)]
    assert "were taken as different values of 'k'" in doubts(log, **{flag: "k"})
    log["k"] = numbers.map(other.format)
    assert "different values" not in doubts(log, **{flag: "k"})


def test_random_ids_may_differ_in_case_by_chance():
    log = clean().assign(k=lambda log: "x" + log.index.astype(str))
    log.loc[0, "k"] = "X1"
    assert doubts(log, unit="k") == ""


@pytest.mark.parametrize("flag", ["strata", "pair_by"])
def test_many_rewards_without_a_partner(flag):
    def with_cases(kept):
        log = clean(60 + kept)
        return log.assign(arm=["old"] * 60 + ["new"] * kept, case=[*range(60), *range(kept)])

    assert "75% of the rewards of old were left out" in doubts(with_cases(15), **{flag: "case"})
    assert "left out" not in doubts(with_cases(55), **{flag: "case"})


def test_a_group_with_no_rewards_is_named():
    log = clean().assign(test=lambda log: np.where(log.index % 2, "parse", "sort"))
    log.loc[log.test == "parse", "reward"] = np.nan
    assert doubts(log, by="test").startswith("parse: This group was left out")


@pytest.mark.parametrize("name", ["errors", "latency_ms", "build time", "val_loss"])
def test_a_cost_that_is_maximised_gets_a_note(name):
    log = clean().rename(columns={"reward": name})
    assert "looks like a cost" in " ".join(decide(log, arm="arm").notes)
    assert "looks like a cost" not in " ".join(decide(log, arm="arm", minimize=True).notes)


def test_long_data_are_not_taken_for_two_arms():
    with pytest.raises(InputError, match="arm="):
        decide({"arm": [0, 1] * 10, "reward": list(range(20))})
    with pytest.raises(InputError, match="one column"):
        decide(clean(), arm="arm", strata=["a", "b"])
