import itertools
import math
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from helpers import SIGMAS, wait_until

from mars_cli.stats.contrasts.base import Risk
from mars_cli.workflows.decide import Question, gate, tolerance
from mars_cli.workflows.measure import Trial, is_look

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
SCORES = "measure --reward stdout --warmup 0 -f csv"
DRIFTS = {
    "ramp": lambda t, rng: 1 + t / 20 + rng.normal(0, 0.01),
    "steps": lambda t, rng: 1 + t // 7 % 3 + rng.normal(0, 0.01),
    "spikes": lambda t, rng: 1 + 9 * (t % 10 == 0) + rng.normal(0, 0.01),
    "skew": lambda t, rng: rng.lognormal(0, 2),
}


def false_winners(arms, trials):
    """Return by how many standard errors like arms on a fake clock get over 5% of winners."""
    winners = 0
    for seed, drift in zip(range(trials), itertools.cycle(DRIFTS.values())):
        rng, clock = np.random.default_rng(seed), itertools.count()
        trial = Trial(list("abcde"[:arms]), Question(minimize=True, sequential=True, seed=seed))
        list(trial.play(lambda _: drift(next(clock), rng), lambda: len(trial.rounds) < 17))  # noqa: B023
        winners += bool(trial.case().standing.beaten)  # which a winner would need
    return (winners / trials - 0.05) / math.sqrt(0.05 * 0.95 / trials)


@pytest.mark.parametrize("arms", [2, 5])
def test_no_drift_makes_a_winner_unless_the_order_is_fixed(arms, monkeypatch):
    assert false_winners(arms, 1000) < SIGMAS
    monkeypatch.setattr(Trial, "order", lambda self, _: self.remaining)
    assert false_winners(arms, 100) > SIGMAS


def test_the_looks_and_one_more_spend_less_than_the_risk():
    looks = [n for n in range(20_000) if is_look(n)]
    assert looks[:6] == [8, 10, 13, 17, 22, 28]
    spent = 2 * Risk(1, sequential=True).tails(np.array([*looks, 9])).sum()
    assert (
        spent + 1 / (3 * math.log(1.25) * math.log(looks[-1])) < 1
    )  # the later ones, by an integral


def test_it_drops_losers_and_the_log_gives_the_same_decision(mars):
    arms = ["--name=a", "--name=A", "--name=Total", "echo 1.5", "echo 1.6", "echo 9"]
    outcome = mars(f"{SCORES} --minimize --log log.csv", *arms)
    assert [(row["arm"], row["count"], row["chosen"]) for row in outcome.rows] == [
        ("a", 13, "true"),
        ("A", 13, "false"),
        ("Total", 13, "false"),
    ]
    command = shlex.split(outcome.err.split("from the log: ")[1])
    assert mars("", *command[1:], "-f", "csv").out == outcome.out
    before = Path("log.csv").read_bytes()
    assert mars(f"{SCORES} --minimize --log log.csv", *arms).out == outcome.out
    assert mars(f"{SCORES} --log log.csv", "echo 1", "echo 2").code == 2
    assert mars(f"{SCORES} --log log.csv --name=more", *arms, "echo 2").code == 2
    assert Path("log.csv").read_bytes() == before


def test_like_arms_run_to_the_budget_or_the_tolerance(mars):
    line, arms = f"{SCORES} --max-rounds 20", ["echo 5", "echo 5", "echo 1"]
    rows = mars(line, *arms).rows
    assert [(row["count"], row["decision"]) for row in rows] == [(20, "unclear")] * 2 + [
        (13, "unclear")
    ]
    assert {(row["count"], row["decision"]) for row in mars(f"{line} --within 1%", *arms).rows} == {
        (13, "good-enough")
    }
    assert mars(f"{line} --expect-best", "echo 1", *arms).code == 1
    assert mars(f"{SCORES} --max-time 1e-9", *arms).rows[0]["count"] == 1


def test_a_beaten_arm_plays_on_until_its_gate_is_settled():
    rng, question = (
        np.random.default_rng(0),
        Question(0.95, True, True, tolerance("3%", ""), expect_best="new"),
    )
    trial = Trial(["old", "new"], question)
    list(trial.play(lambda arm: rng.normal(100 + 2.5 * (arm == "new"), 0.5), lambda: True))
    assert (gate(trial.case(), question)[0], len(trial.rounds) > 10) == ("passed", True)


def test_a_strict_gate_plays_long_enough_to_meet_a_rare_slow_pull():
    passes = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        question = Question(0.95, True, True, tolerance("3%", ""), None, "new", True, seed)
        trial = Trial(["old", "new"], question)

        def pull(arm, rng=rng):
            return rng.normal(1, 0.002) + 3 * (arm == "new" and rng.random() < 0.1)

        list(trial.play(pull, lambda trial=trial: len(trial.rounds) < 60))
        passes += gate(trial.case(), question)[0] == "passed"
    assert passes < 40 * 0.05 + SIGMAS * (40 * 0.05 * 0.95) ** 0.5  # ten rounds would pass 35%


def test_the_default_time_does_not_end_a_gate_before_it_can_fail(mars, monkeypatch):
    clock = itertools.count(step=100)
    monkeypatch.setattr("mars_cli.cli.measure.time", SimpleNamespace(monotonic=lambda: next(clock)))
    assert mars(f"{SCORES} --arms 1,2", "echo {arm}").rows[0]["count"] == 1
    assert (
        mars(f"{SCORES} --arms 1,2 --expect-best 1", "echo $(( {arm} * 2 ))", "--shell").code == 1
    )


def test_another_level_loses_no_round_and_brings_an_arm_back(mars):
    line, arms = f"{SCORES} --log log.csv --max-rounds", ["echo 5", "echo 5", "echo 1"]
    mars(line, 14, *arms)
    before = Path("log.csv").read_text()
    assert [row["count"] for row in mars(line, 15, "--level=0.99", *arms).rows] == [15, 15, 14]
    assert Path("log.csv").read_text().startswith(before)


def test_a_pull_during_which_mars_was_stopped_is_taken_again(mars):
    pause = f"test -e done || {{ touch done; kill -CONT {os.getpid()}; }}; echo >> pulls"
    mars("measure --shell --warmup 0 --max-rounds 1", pause, "true")
    assert Path("pulls").read_text() == "\n\n"


def test_timing(mars):
    outcome = mars(
        "measure --max-rounds 3 --prepare", "sleep 0.05", "sleep 0.03", "true", "-f", "csv"
    )
    assert [row["arm"] for row in outcome.rows] == ["true", "sleep 0.03"]
    assert outcome.rows[1]["mean"] >= 0.03


@pytest.mark.parametrize("cut", [1, 9, 13, 25])
def test_a_torn_round_is_played_again(mars, cut):
    line = f"{SCORES} --log log.csv --max-rounds 4 --arms 1.25,2.25,3.25"
    mars(line, "echo {arm}")
    whole = Path("log.csv").read_bytes()
    Path("log.csv").write_bytes(whole[:-cut])
    assert "3 rounds in the log" in mars(line, "echo {arm}").err
    assert Path("log.csv").read_bytes() == whole


def test_a_file_that_is_no_log_is_left_alone(mars):
    Path("mine.csv").write_text("arm,reward\na,1")
    assert mars("measure true true --log mine.csv").code == 2
    assert mars("measure true true --log", os.devnull).code == 2
    assert Path("mine.csv").read_text() == "arm,reward\na,1"


@pytest.mark.parametrize("shell", [[], ["--shell"]])
def test_a_value_stays_one_word(mars, shell):
    values = ["a b", "it's", "$(touch pwned); *"]
    count = """sh -c 'printf %s "$1$2$3" | wc -c' - {arm} "{arm}" '{arm}'"""
    rows = mars(f"{SCORES} --max-rounds 1 --arms", ",".join(values), *shell, count).rows
    assert {row["arm"]: row["mean"] for row in rows} == {value: 3 * len(value) for value in values}
    assert mars(f"{SCORES} --shell --arms", "a b,c", 'echo "$(echo {arm})"').code == 2
    assert not Path("pwned").exists()


@pytest.mark.parametrize(
    ("command", "code", "cause"),
    [
        ("sh -c 'echo broken >&2; exit 4'", 3, "exited with 4. Its error output ends: broken"),
        ("echo fast", 3, "printed 'fast'"),
        ("echo nan", 3, "printed 'nan'"),
        ("cat", 3, "printed nothing"),
        ("no-such-program", 2, "cannot find"),
        ("echo 1 | cat", 2, "--shell"),
        ("echo 1 >x", 2, "--shell"),
        ("echo 'a", 2, "no closing quotation"),
    ],
)
def test_failures_are_no_measurements(mars, command, code, cause):
    outcome = mars(f"{SCORES} --prepare", "touch ran", "echo 1", command)
    assert (outcome.code, outcome.out, cause in outcome.err) == (code, "", True)
    assert Path("ran").exists() == (code == 3)


def begin(folder, *words, **options):
    command = [sys.executable, "-m", "mars_cli", *SCORES.split(), "--shell", *words]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    return subprocess.Popen(command, cwd=folder, start_new_session=True, **pipes)


def test_a_child_gets_the_users_environment(tmp_path):
    env = {k: v for k, v in os.environ.items() if k != "OMP_NUM_THREADS"} | {"MKL_NUM_THREADS": "7"}
    process = begin(
        tmp_path, "--max-rounds=1", "echo ${OMP_NUM_THREADS:-5}", "echo $MKL_NUM_THREADS", env=env
    )
    assert [line.split(",")[2] for line in process.communicate()[0].splitlines()[1:]] == [
        "7.0",
        "5.0",
    ]


@pytest.mark.parametrize(
    ("how", "code"), [("SIGINT", 130), ("SIGTERM", 130), ("timeout", 3), ("SIGKILL", -9)]
)
def test_however_it_ends_only_the_round_in_flight_is_lost(mars, tmp_path, how, code):
    hang = "if [ $(wc -l < log.csv) = 7 ] && [ ! -e pid ]; "
    hang += "then sleep 60 & echo $! > p; mv p pid; wait; fi; echo 1"
    words = ["--log=log.csv", "--max-rounds=5", "--name=a", "--name=b", hang, "echo 2"]
    process = begin(tmp_path, *words, *(["--timeout=2"] if how == "timeout" else []))
    wait_until(Path("pid").exists)
    sleeper = psutil.Process(int(Path("pid").read_text()))
    if how != "timeout":
        assert "another command" in mars(f"{SCORES} --shell", *words).err
        os.killpg(process.pid, getattr(signal, how))
    out, _ = process.communicate(timeout=30)
    if how == "SIGKILL":
        sleeper.kill()
    wait_until(lambda: not sleeper.is_running() or sleeper.status() == psutil.STATUS_ZOMBIE, 10)
    assert (process.returncode, "\na,3,1.0," in out) == (code, code == 130)
    outcome = mars(f"{SCORES} --shell", *words)
    assert ("from 3 rounds" in outcome.err, outcome.rows[0]["count"]) == (True, 5)


def test_a_terminal_sees_the_standing(tmp_path):
    ours, theirs = os.openpty()
    process = begin(
        tmp_path,
        "--max-rounds=2",
        "sleep 0.11; echo 1",
        "echo 2",
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
    )
    assert "Round" not in process.communicate()[0]
    assert b"Round 2" in os.read(ours, 100_000)
