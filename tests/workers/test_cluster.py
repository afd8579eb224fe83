"""A real Dask scheduler and workers, on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import Mock

import pytest
from distributed.comm import CommClosedError
from helpers import (
    GATED_RACE,
    ROOT,
    contents,
    forget_starts,
    start,
    started,
    wait_until,
    write_gated,
)

from mars_cli.errors import RunError
from mars_cli.workers import cluster as module

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@contextmanager
def scheduler_in(folder):
    """Yield a scheduler's address, and a function that adds a worker."""
    processes = []

    def dask(*words):
        local = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
        command = [sys.executable, "-m", "dask", *words, *local.split()]
        processes.append(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
        return processes[-1]

    try:
        file = folder / "scheduler.json"
        dask("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        yield address, lambda: dask("worker", address, "--nthreads", "1", "--no-nanny")
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with scheduler_in(tmp_path_factory.mktemp("cluster")) as running:
        yield running


@pytest.fixture
def workers(cluster):
    processes = [cluster[1]() for _ in range(2)]
    with module.connect(cluster[0]) as connected:
        client = connected.client
        client.wait_for_workers(2, timeout=60)
        yield processes
        for process in processes:
            process.kill()
        wait_until(lambda: not client.nthreads())


@pytest.mark.slow
def test_a_cluster_without_workers(mars, cluster, monkeypatch):
    monkeypatch.setattr(module, "WORKER_SECONDS", 0.2)
    outcome = mars(f"run --scheduler {cluster[0]}")
    assert outcome.code == 2
    assert "no workers" in outcome.err


@pytest.mark.slow
def test_a_race_survives_a_killed_worker_with_the_same_bytes(mars, tmp_path, cluster, workers):
    write_gated(tmp_path)
    Path("my.csv").write_text("a,1\na,4\nb,2\nb,2.5\n")
    mars(f"{GATED_RACE} --data my.csv -o here")
    forget_starts(tmp_path)
    Path("hold").touch()
    process = start(f"{GATED_RACE} --data my.csv -o there --scheduler {cluster[0]}", tmp_path)
    try:
        wait_until(lambda: len(started(tmp_path)) >= 5)
        newest = max(tmp_path.glob("started-*"), key=lambda path: path.stat().st_mtime_ns)
        victim = int(newest.name.split("-")[1])
        assert victim in {worker.pid for worker in workers}
        os.kill(victim, signal.SIGKILL)
    finally:
        Path("hold").unlink()
    _, err = process.communicate(timeout=90)
    assert process.returncode == 0, err
    assert contents(Path("there")) == contents(Path("here"))
    assert len(started(tmp_path)) > 8  # the lost batch was played again


@pytest.mark.slow
def test_a_tuned_sweep_of_random_problems_has_the_same_bytes(mars, cluster, workers):
    grid = "--vary horizon=20,40 --tune ucb.variance=1,4"
    line = f"sweep random-gaussian -p mars -p ucb {grid} -r 20"
    assert mars(f"{line} -o here").code == 0
    assert mars(f"{line} -o there --scheduler {cluster[0]}").code == 0
    assert contents(Path("there")) == contents(Path("here"))
    with module.connect(cluster[0]) as connected:
        played = connected.client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(played.values()) >= 8  # in each case, two forms tried and two policies raced


@pytest.mark.slow
def test_audits_failures_and_versions(mars, cluster, workers, monkeypatch):
    address, line = cluster[0], "confidence --samples 3,9 --trials 500 -f csv"
    assert mars(line).out == mars(f"{line} --scheduler {address}").out

    Path("bad.py").write_text(
        "from mars_cli import Policy\nclass P(Policy):\n name = 'bad'\n def index(self): 1 / 0"
    )
    outcome = mars(f"run --plugin bad.py -p bad -r 2 --scheduler {address}")
    assert outcome.code == 3
    assert "bad.py, line 4" in outcome.err

    with module.connect(address) as connected:
        connected.client.run(exec, "import numpy; numpy.__version__ = '1.0'", {})
    outcome = mars(f"run --scheduler {address}")
    assert outcome.code == 2
    assert "numpy 1.0, but" in outcome.err


@pytest.mark.slow
def test_ctrl_c_frees_the_workers(tmp_path, cluster, workers):
    def busy():
        return any(
            connected.client.run(lambda dask_worker: dask_worker.state.executing_count).values()
        )

    process = start(f"run -p ucb -n 100000000 -r 1 --scheduler {cluster[0]}", tmp_path)
    with module.connect(cluster[0]) as connected:
        wait_until(busy)
        os.killpg(process.pid, signal.SIGINT)
        process.communicate(timeout=60)
        assert process.returncode == 130
        wait_until(lambda: not busy(), 20)


@pytest.mark.slow
def test_a_silent_scheduler_ends_the_race(mars, cluster, workers, monkeypatch):
    monkeypatch.setattr(module, "SILENT_SECONDS", 0.5)
    monkeypatch.setattr(module, "CONNECT_SECONDS", 1)
    with module.connect(cluster[0]) as connected:
        scheduler = connected.client.run_on_scheduler(os.getpid)
    finish = module.Cluster.finish

    def stop_and_finish(*arguments):
        os.kill(scheduler, signal.SIGSTOP)
        return finish(*arguments)

    monkeypatch.setattr(module.Cluster, "finish", stop_and_finish)
    try:
        outcome = mars(f"run -r 2 --scheduler {cluster[0]}")
    finally:
        os.kill(scheduler, signal.SIGCONT)
    assert outcome.code == 3
    assert "silent" in outcome.err


@pytest.mark.slow
def test_a_killed_scheduler_gives_the_message_alone(tmp_path):
    write_gated(tmp_path)
    (tmp_path / "hold").touch()
    with scheduler_in(tmp_path) as (address, add_worker):
        add_worker()
        with module.connect(address) as connected:
            scheduler = connected.client.run_on_scheduler(os.getpid)
        process = start(f"{GATED_RACE} --scheduler {address}", tmp_path)
        wait_until(lambda: len(started(tmp_path)) >= 5)
        os.kill(scheduler, signal.SIGKILL)
        _, err = process.communicate(timeout=90)
    [message] = [line for line in err.splitlines() if not line.startswith("note: ")]
    assert process.returncode == 3
    assert message.startswith("error: the cluster failed: the connection to the scheduler was lost")


def test_a_lost_scheduler_is_named_before_the_client_notices():
    client = Mock(status="running")
    client.sync.side_effect = CommClosedError("in <TCP (closed) ConnectionPool.ncores>")
    with pytest.raises(RunError, match="the connection to the scheduler was lost"):
        next(module.Cluster(client).finish(iter([]), 0, Mock()))


def test_an_unreachable_scheduler(mars, monkeypatch):
    monkeypatch.setattr(module, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        outcome = mars(f"run --scheduler tcp://127.0.0.1:{closed.getsockname()[1]}")
    assert outcome.code == 2
    assert "cannot reach a Dask scheduler" in outcome.err


@pytest.mark.slow
def test_a_world_that_moves_travels_with_a_plugins_arms(mars, cluster, workers):
    arms = f"--plugin {ROOT}/docs/examples/weibull.py --arm weibull:mean=1 --arm weibull:mean=2"
    race = f"compare {arms} --change 50:3,2 --update-every 40 -p mars -p chk -n 200 -r 9 -f csv"
    assert mars(f"{race} --scheduler {cluster[0]}").rows == mars(race).rows
