"""Dask, on a real cluster of worker processes on this machine's loopback interface."""

import os
import signal
import socket
import sys
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import certlearn
from certlearn import InputError
from certlearn.cli import main
from certlearn.data import reading, stream
from certlearn.data.columns import BLOCK_ROWS
from certlearn.support import cluster
from certlearn.support.parallel import Workers

distributed = pytest.importorskip("distributed")


def local_cluster(workers):
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        memory_limit=0,
        silence_logs=100,
    )


@pytest.fixture(scope="module")
def running():
    with local_cluster(2) as started:
        yield started


def table(rows):
    rng = np.random.default_rng(3)
    x, colour = rng.integers(0, 20, rows), rng.choice(["red", "blue"], rows)
    return pl.DataFrame({"x": x, "colour": colour, "y": (x > 12) ^ (rng.random(rows) < 0.1)})


def test_tasks_run_elsewhere_in_order_and_errors_come_back(running):
    workers = Workers(scheduler=running.scheduler_address)
    found = list(workers.map(lambda item: (item, os.getpid()), [(n, "x") for n in range(40)]))
    assert [item for item, _ in found] == [(n, "x") for n in range(40)]
    assert os.getpid() not in {process for _, process in found}
    with pytest.raises(InputError, match="jobs must be"):
        list(workers.map(Workers, [0]))


def test_an_audit_is_the_same_as_on_one_machine(running):
    audit = partial(certlearn.audit, table(600), target="y", rows=60, trials=3, family="stump")
    assert audit(scheduler=running.scheduler_address).to_dict() == audit(jobs=1).to_dict()


def test_a_streamed_fit_is_the_same_although_a_worker_is_killed(running, tmp_path, monkeypatch):
    frame, folder, mark = table(2 * BLOCK_ROWS + 9), tmp_path / "parts", tmp_path / "killed"
    folder.mkdir()
    for index, part in enumerate(frame.iter_slices(50_000)):
        part.write_parquet(folder / f"{index}.parquet")
    fit = partial(certlearn.fit, target="y", family="stump", method="holdout")
    expected = fit(frame, jobs=1)
    monkeypatch.setattr(reading, "HELD_CELLS", 0)
    monkeypatch.setattr(stream, "PIECES_A_PART", 1)
    on_cluster = cluster.on_cluster

    def with_one_death(address, task, items):
        def fatal_once(item):
            if getattr(item, "start", 0) == BLOCK_ROWS and not mark.exists():
                mark.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return task(item)

        return on_cluster(address, fatal_once, items)

    monkeypatch.setattr(cluster, "on_cluster", with_one_death)
    found = fit(folder, scheduler=running.scheduler_address)
    assert mark.exists() and found.saved == expected.saved
    assert certlearn.verify(found, folder, scheduler=running.scheduler_address).valid


def test_a_scheduler_without_workers_and_one_that_goes_away(monkeypatch):
    monkeypatch.setattr(cluster, "NO_WORKER_SECONDS", 0)
    monkeypatch.setattr(cluster, "_POLL_SECONDS", 0.05)
    with local_cluster(0) as empty:
        workers = Workers(scheduler=empty.scheduler_address)
        with pytest.raises(InputError, match="has no workers"):
            list(workers.map(abs, [1]))

        def items():
            yield 1
            empty.close()

        monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
        with pytest.raises(InputError, match="Lost the Dask scheduler"):
            list(workers.map(abs, items()))


@pytest.fixture
def closed_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"tcp://127.0.0.1:{server.getsockname()[1]}"


def test_an_unreachable_scheduler_is_one_clear_error(closed_port, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    monkeypatch.chdir(tmp_path)
    table(50).write_csv("t.csv")
    assert main(["fit", "t.csv", "--target", "y", "--scheduler", closed_port]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert f'Cannot reach a Dask scheduler at "{closed_port}"' in line
    assert [path.name for path in Path().iterdir()] == ["t.csv"]


def test_a_missing_extra_says_what_to_install(closed_port, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"certlearn\[dask\]"):
        list(Workers(scheduler=closed_port).map(abs, [1]))
