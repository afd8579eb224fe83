"""Several groups or metrics: one level, one table and one exit code."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT

from mars_cli import decide

GUARDED = "--metric bought --metric ms:statistic=p95,minimize=true,within=5% --expect-best B"


def shop(stall):
    """B sells more. Its usual page is as quick, but one in ten takes `stall` times as long."""
    rng = np.random.default_rng(0)
    arm = np.tile(["A", "B"], 2000)
    slow = np.where((arm == "B") & (rng.random(4000) < 0.1), stall, 1)
    bought = 1 * (rng.random(4000) < np.where(arm == "B", 0.2, 0.1))
    return pd.DataFrame({"arm": arm, "bought": bought, "ms": slow * rng.normal(100, 3, 4000)})


def suite(groups=20):
    """The new version is slower in g3, faster in g5, and allocates from nothing in g7."""
    rng = np.random.default_rng(0)
    rows = []
    for group in range(groups):
        for arm in ("old", "new"):
            factor = {3: 1.5, 5: 0.5}.get(group, 1) if arm == "new" else 1
            allocations = 2 if (group, arm) == (7, "new") else 0 if group == 7 else 5
            rows += [(f"g{group}", arm, factor * x, allocations) for x in rng.normal(100, 1, 10)]
    return pd.DataFrame(rows, columns=["name", "arm", "ms", "allocs"]).to_csv(index=False)


GATE = "decide - --by name --metric ms --metric allocs --minimize --expect-best new --within 3%"


@pytest.mark.parametrize(("stall", "code"), [(1, 0), (4, 1)])
def test_a_guardrail(mars, stall, code):
    outcome = mars(f"decide - {GUARDED} --strict -f csv", stdin=shop(stall).to_csv(index=False))
    assert outcome.code == code
    assert [(row["metric"], row["statistic"]) for row in outcome.rows[::2]] == [
        ("bought", "mean"),
        ("ms", "p95"),
    ]
    assert ("B is worse than A in ms p95" in outcome.err) == bool(code)


def test_python_gives_what_the_command_gives(mars):
    metrics = ["bought", "ms:statistic=p95,minimize=true,within=5%"]
    found = decide(shop(4), arm="arm", metric=metrics, expect_best="B")
    rows = mars(f"decide - {GUARDED} -f csv", stdin=shop(4).to_csv(index=False)).rows
    assert [row.diff_low for row in found.rows] == [row["diff_low"] for row in rows]
    assert found.passed is False
    assert found.decision == "unclear"
    assert found.chosen is None
    assert decide(shop(1), arm="arm", metric=metrics).decision == "good-enough"


def test_the_metrics_share_the_level():
    both = decide(shop(1), arm="arm", metric=["bought", "ms:minimize=true"]).rows[1]
    assert both == decide(shop(1), arm="arm", reward="bought", level=0.975).rows[1]


def test_one_table_with_the_regressions_first(mars):
    outcome = mars(f"{GATE} --plot suite.svg", stdin=suite())
    lines = outcome.out.splitlines()
    rule = next(at for at, line in enumerate(lines) if line.startswith("──"))
    assert outcome.code == 1
    assert outcome.out.count("\n──") == 1
    assert len(lines) < 35
    assert max(map(len, lines)) <= 80
    assert [(line.split()[0], line.split()[-1]) for line in lines[rule + 1 : rule + 4]] == [
        ("g3", "worse"),
        ("g7", "worse"),
        ("g5", "better"),
    ]
    assert "2 worse by more than 3% (g3 ms and g7 allocs), 1 better" in outcome.words
    assert "g7 allocs (up from 0)" in outcome.err
    assert "g3 ms and g7 allocs" in Path("suite.svg").read_text()


def test_one_command_names_the_three_regressions_in_a_real_go_suite(mars):
    files = [ROOT / f"tests/data/tools/go-suite-{age}.txt" for age in ("old", "new")]
    metrics = "--metric time --metric B/op --metric p99-ns --statistic median"
    gate = "--expect-best go-suite-new --within 5%"
    outcome = mars(f"decide --arm-per-file --by benchmark {metrics} {gate}", *files)
    lines = outcome.out.splitlines()
    assert {tuple(line.split()[:2]) for line in lines if line.endswith(" worse")} == {
        ("BenchmarkDecode-2", "B/op"),
        ("BenchmarkParse-2", "time"),
        ("BenchmarkPut-2", "p99-ns"),
    }
    assert outcome.code == 1
    assert len(lines) < 35
    assert max(map(len, lines)) <= 80


def test_markdown_ends_with_the_summary(mars):
    blocks = mars(f"{GATE} -f markdown", stdin=suite(8)).out.strip().split("\n\n")
    (table,) = [block for block in blocks[1:] if block.startswith("|")]
    assert table.splitlines()[2].startswith("| g3 | ms |")
    assert blocks[-1].startswith("Of 16 comparisons of new with old: 2 worse")


def test_the_reference_does_not_follow_the_order_of_the_rows():
    rng = np.random.default_rng(0)
    arms = np.array(["v2", "control", "v1"]).repeat(20)
    log = {"arm": arms, "name": np.tile(["x", "y"], 30), "reward": rng.normal(size=60)}
    log["reward"] += 5 * (arms == "control")
    backwards = {name: column[::-1] for name, column in log.items()}
    conclusion = decide(log, arm="arm", by="name").conclusion
    assert conclusion.startswith("Of 4 comparisons of the arms with control: 4 worse")
    assert decide(backwards, arm="arm", by="name").conclusion == conclusion


def test_a_benchmark_in_one_file_only_is_reported(mars):
    outcome = mars(f"{GATE} --strict", stdin=suite(2) + "added,new,1,1\nremoved,old,1,1\n")
    assert outcome.code == 1
    assert outcome.out.count("unmatched") == 4


def test_a_gated_arm_is_shown_against_its_strongest_rival():
    levels = {"weak": 1, "new": 5, "strong": 9}
    data = pd.DataFrame([(g, a, x + n) for a, x in levels.items() for g in "pq" for n in range(3)])
    data.columns = ["g", "arm", "reward"]
    for rows in (data, data[::-1]):
        assert " with strong:" in decide(rows, arm="arm", by="g", expect_best="new").conclusion


def test_a_suite_says_how_many_rewards_a_tail_takes(mars):
    notes = mars("decide - --by name --metric ms:statistic=p99 --minimize", stdin=suite(2)).err
    assert "It takes 254 rewards an arm. Likewise in g1." in notes


def test_each_kind_of_note_comes_once_and_names_its_groups(mars):
    text = suite().replace("g19,new,", "g19,new,9", 1)
    notes = mars("decide - --by name --metric ms --minimize --within 3%", stdin=text).err
    assert notes.count("can miss a bad one") == 1
    assert "Likewise in g1, g2" in notes
    assert "g19: " in notes


@pytest.mark.parametrize(("arm", "said"), [("a", "**check failed: a is"), ("b", "**check passed")])
def test_markdown_says_how_the_gate_ended(mars, arm, said):
    rewards = "a,b\n" + "".join(f"{10 + at % 3},{20 + at % 4}\n" for at in range(10))
    assert said in mars("decide - --wide -q -f markdown --expect-best", arm, stdin=rewards).out
