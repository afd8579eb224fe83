from pathlib import Path

import numpy as np
import pytest
from helpers import log

COLUMNS = "arm count mean reference diff diff_low diff_high ratio ratio_low ratio_high method verdict decision chosen"  # noqa: E501
STEPS = "old,new\n10,11\n20,22\n30,31\n40,42\n50,51\n60,62\n70,71\n80,82\n"
NOISE = np.tile([-1, 0, 1], 10)


def timings(slowdown, noise=1.0):
    return log(old=100 + noise * NOISE, new=100 + slowdown + noise * NOISE[::-1])


def test_darwins_plants(mars):
    # The heights of crossed and selfed maize, in eighths of an inch (Darwin 1876).
    cross = [188, 96, 168, 176, 153, 172, 177, 163, 146, 173, 186, 168, 177, 184, 96]
    selfed = [139, 163, 160, 160, 147, 149, 149, 122, 132, 144, 130, 144, 102, 124, 144]
    text = "cross,self\n" + "".join(
        f"{a / 8},{b / 8}\n" for a, b in zip(cross, selfed, strict=True)
    )
    row, _ = mars("decide - --wide --paired --baseline self -f csv", stdin=text).rows
    assert " ".join(row) == COLUMNS
    assert (row["diff_low"], row["diff_high"]) == pytest.approx((-1 / 48, 5.125))


@pytest.mark.parametrize(
    ("text", "flags", "sentence"),
    [
        (timings(20), "", "new is best, 19.5% to 20.5% above old."),
        (timings(20), "--minimize --within 1", "old is best, 19.5 to 20.5 below new."),
        (timings(0.1), "--within 1%", "new is good enough: at most 0.33% worse than any other."),
        (
            timings(0.1),
            "",
            "Unclear: new is 0.33% below to 0.54% above old; about 4 times the data",
        ),
        (log(a=[0.3] * 8, b=[0.30000000000000004] * 8), "", "Unclear: b is level with a."),
        (log(A=[1] * 28 + [0] * 922, B=[0] * 50), "", "Unclear"),
        (log(a=[1, 2], b=[50, 51, 52]), "", "Unclear: there are too few rewards"),
        (log(a=[1] * 3, b=[2] * 3), "", "Unclear: there are too few rewards"),
        (log(a=[1] * 3, b=[0] * 3), "", "Unclear: there are too few rewards"),
        (log(a=range(7), b=range(50, 57)), "--sequential", "It takes 8 an arm"),
        (
            STEPS,
            "--wide --paired --sequential",
            "too few pairs to compare new with old. It takes 10.",
        ),
        (log(a=NOISE, b=NOISE + 9), "--within 3%", "Unclear: a percentage needs means above 0"),
        (
            log(a=NOISE / 9 + 9, b=NOISE / 9 + 8, c=[-3, 2, 7] * 4),
            "--level 0.9999 --seed 1",
            "Unclear",
        ),
    ],
)
def test_the_conclusion(mars, text, flags, sentence):
    assert sentence in mars(f"decide - {flags}", stdin=text).words


def test_pairs(mars):
    assert "look paired" in mars("decide - --wide", stdin=STEPS).err
    assert "look paired" in mars("bounds - --wide", stdin=STEPS).err
    wide = mars("decide - --wide --paired --baseline old -f csv", stdin=STEPS).rows
    assert (wide[0]["diff_low"], wide[0]["diff_high"], wide[0]["chosen"]) == (1, 2, "true")
    pairs = enumerate(line.split(",") for line in STEPS.split()[1:])
    lines = [
        f"{arm},{x},q{key}\n"
        for key, both in pairs
        for arm, x in zip(("old", "new"), both, strict=True)
    ]
    text = "model,score,item\nold,999,alone\n" + "".join(lines[::-1])
    outcome = mars("decide - --pair-by item --baseline old -f csv", stdin=text)
    assert (outcome.rows, "1 reward in incomplete pairs" in outcome.err) == (wide, True)
    outcome = mars("decide - --pair-by item", stdin=text + "new,5,q3\n")
    assert (outcome.code, "'new' has the key 'q3' more than once" in outcome.err) == (2, True)


def test_notes_on_rare_rewards_and_on_times(mars):
    assert (
        "one reward of b" in mars("decide -", stdin=log(a=NOISE + 10, b=[*(NOISE + 20), 400])).err
    )
    assert "1 time in 10" in mars("decide - --within 1", stdin=timings(0)).err
    times = log(a=["12ms"] * 9, b=["24ms"] * 9)
    assert "--minimize" in mars("decide -", stdin=times).err
    line = "decide - --minimize --expect-best b --within"
    assert [mars(line, within, stdin=times).code for within in ("11ms", "13ms")] == [1, 0]


def test_notes_on_drift_skew_and_looking_again(mars):
    assert "drift" in mars("decide -", stdin=log(a=range(100, 108), b=range(108, 116))).err
    skewed = np.random.default_rng(0).lognormal(size=220)
    assert "Measure a more" in mars("decide -", stdin=log(a=skewed[:20], b=skewed[20:])).err
    assert "--sequential" in mars("decide -", stdin=timings(0)).err
    assert (
        mars("decide - --sequential", stdin=timings(0)).err
        == mars("decide -", stdin=timings(9)).err
        == ""
    )


@pytest.mark.parametrize(
    ("slowdown", "noise", "codes"),
    [(6, 1, [1, 1]), (3, 1, [0, 1]), (2, 1, [0, 0]), (-6, 1, [0, 0]), (0, 30, [0, 1])],
)
@pytest.mark.parametrize("within", ["3%", "3"])
def test_the_gate(mars, slowdown, noise, codes, within):
    line, text = (
        f"decide - --minimize --expect-best NEW --within {within}",
        timings(slowdown, noise),
    )
    assert [mars(line, *strict, stdin=text).code for strict in ([], ["--strict"])] == codes
    assert mars("decide - --expect-best old --within", within, stdin=text).code == (slowdown > 3)


def test_by_shares_the_level_among_the_groups(mars):
    rows = [
        f"{name},{row}\n"
        for name, slowdown in (("x", 0), ("y", 9))
        for row in timings(slowdown).split()[1:]
    ]
    text = "test,arm,reward\n" + "".join(rows)
    outcome = mars(
        "decide - --by test --minimize --expect-best new -f csv --plot p.png",
        stdin=text + "z,new,1\n",
    )
    assert (outcome.code, "worse than old in y" in outcome.err, Path("p.png").exists()) == (
        1,
        True,
        True,
    )
    alone = mars("decide - --where test=y --minimize --level 0.975 -f csv", stdin=text).rows
    assert outcome.rows[2:4] == [{"group": "y"} | row for row in alone]
    assert [row["decision"] for row in outcome.rows] == ["unclear"] * 2 + ["best"] * 2 + ["unclear"]


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        (log(a=range(9)), "", "two arms"),
        (timings(1), "--baseline nwe", "Did you mean 'new'"),
        (timings(1), "--pair-by item", "unknown column"),
        (timings(1), "--by arm", "two parts"),
        (timings(1), "--within -1", "--within"),
        (timings(1), "--within 5ms", "unit is unknown"),
        (timings(1), "--paired", "--pair-by"),
        (timings(1), "--strict", "--expect-best"),
        (log(a=NOISE, b=NOISE + 9), "--expect-best a --within 3%", "could be 0"),
        (log(a=NOISE, b=NOISE + 9), "--expect-best b --within 3% --strict", "could be 0"),
        (log(a=["12ms"] * 9, b=["24ms"] * 9), "--within 1", "as in 1ms"),
        ("arm,reward,k\na,1,\n", "--pair-by k", "line 2: 'k' is empty"),
    ],
)
def test_bad_input(mars, text, flags, cause):
    outcome = mars(f"decide - {flags}", stdin=text)
    assert (outcome.code, outcome.out, cause in outcome.err) == (2, "", True)


def test_json_is_strict_and_has_the_conclusion(mars):
    rows = mars("decide - -f json --plot p.svg --within 1", stdin=log(a=[-1, 1], b=NOISE)).json[
        "results"
    ]
    assert [(row["diff_low"], row["ratio"], row["decision"]) for row in rows] == [
        (0, None, "unclear"),
        (None, None, "unclear"),
    ]
