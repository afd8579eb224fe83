"""A race on data that look like a cost asks which way is better."""

from pathlib import Path

import pytest

TIMES = "arm,ms\nfast,1\nfast,2\nslow,8\nslow,9\n"
SMALL = "-p ucb -n 20 -r 2"


@pytest.mark.parametrize(
    "command",
    [
        f"run {SMALL}",
        f"compare {SMALL}",
        f"sweep {SMALL}",
        f"bench {SMALL} --repeats 1",
        "confidence --samples 5 --trials 50",
    ],
)
def test_every_command_asks_and_takes_either_answer(mars, command):
    line = f"{command} --data - -f json"
    asked = mars(line, stdin=TIMES)
    assert asked.code == 2
    assert "--maximize" in asked.err
    assert '"minimize": true' in mars(line, "--minimize", stdin=TIMES).out
    assert '"minimize": false' in mars(line, "--maximize", stdin=TIMES).out
    assert mars(line, "--minimize", "--maximize", stdin=TIMES).code == 2


def test_maximize_overrides_a_preset(mars):
    [result] = mars("run latency -p ucb -n 200 -r 2 --maximize -f json").json["results"]
    assert max(result["pulls"]) == result["pulls"][-1]


def test_a_race_on_data_says_which_way_it_took(mars):
    days = TIMES.replace("ms", "height")
    assert "higher is better" in mars(f"run {SMALL} --data -", stdin=days).words


def test_a_file_without_a_direction_asks_and_its_folder_does_not(mars):
    Path("times.csv").write_text(TIMES)
    Path("mine.toml").write_text('[data]\npath = "times.csv"\n')
    asked = mars(f"run mine.toml {SMALL}")
    assert asked.code == 2
    assert "looks like a time" in asked.err
    first = mars(f"run mine.toml {SMALL} --maximize -o out -f json")
    assert first.json["experiment"]["minimize"] is False
    for line in (f"run --data times.csv --maximize {SMALL}", "run out/experiment.toml"):
        again = mars(f"{line} -o out")
        assert "1 of 1 batches" in again.err
        assert "looks like a time" not in again.err
