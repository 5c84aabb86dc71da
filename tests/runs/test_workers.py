"""Work that is spread over processes or a cluster, interrupted, and resumed."""

import json
import logging
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from distributed import LocalCluster
from threadpoolctl import threadpool_info

import verify
from helpers import slow
from verify.runs.progress import reporting_to

FORMAT_1 = json.loads(Path(__file__).with_name("format_1.json").read_text())
COMMANDS = [
    slow("table noise sech exp(-x^4) --vary snr=0.1:0.3:0.1 --columns rho"),
    "simulate field two_point(1/2) --theta 1 --n 1e6 --samples 10000",
    slow("simulate clique two_point(1/2) --theta 1 --n 2000 --k 20 --samples 3000"),
    slow("simulate spike logistic --snr 0.2 --n 12 --samples 600"),
    slow("simulate spike-errors sech --snr 0.3 --n 20 --method lss --method pca --trials 20"),
    slow("simulate clique-errors two_point(1/2) --theta 1 --n 20 --k 10 --m 20 --trials 12"),
    slow(
        "audit cll/sec-3-G cll/sec-3-F cll/eq-1 cll/eq-4 cll/eq-53 cll/eq-59 cll/eq-68 cll/eq-75 cll/eq-118"
    ),
]


def local_cluster(workers, threads):
    return LocalCluster(
        host="127.0.0.1",
        n_workers=workers,
        threads_per_worker=threads,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False, "allowed_failures": 0},
        silence_logs=logging.CRITICAL,
    )


@pytest.fixture
def scheduler():
    with local_cluster(1, 2) as cluster:
        yield cluster


cluster_warnings = pytest.mark.filterwarnings(
    "ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning"
)


@cluster_warnings
@pytest.mark.parametrize("command", COMMANDS)
def test_results_do_not_depend_on_the_workers(spinverify, scheduler, command):
    before = scheduler.scheduler.n_tasks
    alone, *others = (
        spinverify(*command.split(), "--format", "json", *workers)
        for workers in (["--jobs", 1], ["--jobs", 2], ["--scheduler", scheduler.scheduler_address])
    )
    assert alone.status == 0, alone.err
    assert [other.out for other in others] == [alone.out] * 2
    assert scheduler.scheduler.n_tasks > before


def test_each_worker_has_one_blas_thread(monkeypatch):
    def look(_):
        import numpy

        return os.getpid(), numpy.ones(1), {pool["num_threads"] for pool in threadpool_info()}

    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    for process, _, threads in verify.Workers(2).map(look, range(4), ""):
        assert (process != os.getpid(), threads) == (True, {1})


class Interrupted(Exception):
    pass


def interrupted_after(steps, job):
    def listen(_, done, total):
        if done == steps < total:
            raise Interrupted

    with reporting_to(listen), pytest.raises(Interrupted):
        job()


def test_only_unfinished_tasks_are_done_again_even_after_a_torn_write(tmp_path):
    done = []

    def job(identity="squares"):
        with verify.Workers(1, resume_dir=tmp_path) as workers:
            return workers.map(
                lambda k: done.append(k) or np.array([k * k]), range(6), "", identity
            )

    interrupted_after(3, job)
    (journal,) = tmp_path.iterdir()
    # The third record is cut short, so task 2 must be done again.
    journal.write_bytes(journal.read_bytes()[:-9])
    # Another job must leave this journal alone. Its own tasks are dropped from the count.
    job("another job")
    del done[3:]
    assert np.concatenate(job()).tolist() == [0, 1, 4, 9, 16, 25]
    assert (done, list(tmp_path.iterdir())) == ([0, 1, 2, 2, 3, 4, 5], [])


def test_a_resumed_simulation_equals_an_unbroken_one(tmp_path):
    def job(noise="normal(0, s)", s=1, **options):
        return verify.spike_errors(noise, 0.3, 8, trials=40, set={"s": s}, **options).rates

    workers = verify.Workers(1, resume_dir=tmp_path)
    interrupted_after(4, lambda: job(jobs=workers))
    assert job(s=2, jobs=workers) == job(s=2)
    assert job(jobs=workers) == job()


@pytest.mark.parametrize("command", sorted(FORMAT_1))
def test_a_run_with_a_journal_of_format_1_finishes_afresh(spinverify, journals, command):
    fresh = spinverify(*command.split(), "--jobs", 1)
    for name, text in FORMAT_1[command].items():
        # A wrong value is planted, so that any reuse would show in the output.
        (journals / name).write_text(text.replace("1.272", "9.999"))
    resumed = spinverify(*command.split(), "--jobs", 1)
    assert (resumed.status, resumed.out, list(journals.iterdir())) == (0, fresh.out, [])
    assert "reused 0 of" in resumed.err


@pytest.mark.parametrize(
    ("spoiled", "reused"), [("nothing", 3), ("digit", 2), ("line", 3), ("code", 0)]
)
def test_work_is_reused_only_if_it_is_intact_and_of_this_code(
    tmp_path, monkeypatch, spoiled, reused
):
    workers = verify.Workers(1, resume_dir=tmp_path)

    def job():
        return workers.map(lambda k: 1000 + k, range(6), "Rows", "thousands")

    interrupted_after(3, job)
    (journal,) = tmp_path.iterdir()
    text = journal.read_text()
    journal.write_text(
        {"digit": text.replace(" 1001]", " 1007]"), "line": f"7\n{text}\n7"}.get(spoiled, text)
    )
    if spoiled == "code":
        monkeypatch.setattr("verify.runs.journal.source_digest", lambda: "another")
    assert job() == list(range(1000, 1006))
    assert workers.notes == [f"Rows: reused {reused} of 6 tasks from an earlier run"]


@cluster_warnings
def test_a_cluster_may_start_late_have_one_thread_and_lose_its_worker():
    with local_cluster(0, 1) as cluster:
        workers = verify.Workers(scheduler=cluster.scheduler_address)
        threading.Timer(0.5, cluster.scale, [1]).start()
        assert os.getpid() not in workers.map(lambda _: os.getpid(), range(3), "")
        with pytest.raises(verify.Undecided, match="killing"):
            workers.map(lambda _: os._exit(1), range(2), "")


THREADS = """
import mpmath, verify
from concurrent.futures import ThreadPoolExecutor
jobs = [
    lambda: verify.field_constants("two_point(1/2)", digits=30).theta_c.text,
    lambda: verify.noise_constants("exp(-x^4)", digits=60).G.text,
    lambda: verify.check("G = pi^4/32", noise="sech").verdict,
    lambda: verify.laplace_integral("x^2", 10).log_value.text,
]
with ThreadPoolExecutor(4) as pool:
    together = list(pool.map(lambda job: job(), jobs))
assert (together, mpmath.mp.prec) == ([job() for job in jobs], 53)
"""


def test_threads_may_share_the_library_from_its_first_use():
    subprocess.run([sys.executable, "-c", THREADS], check=True)


@pytest.mark.skipif(os.name != "posix", reason="uses process groups")
@pytest.mark.parametrize(
    "stop", [(os.killpg, signal.SIGINT), slow((os.kill, signal.SIGTERM))], ids=["ctrl-c", "term"]
)
def test_stopping_leaves_no_workers_and_keeps_finished_rows(journals, tmp_path, stop):
    arguments = ["table", "field", "normal(0, s)", "--vary", "s=1:50000", "--jobs", "2"]
    process = subprocess.Popen(
        [sys.executable, "-m", "verify", *arguments, "--output", tmp_path / "table.csv"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    while process.poll() is None and sum(p.read_text().count("\n") for p in journals.iterdir()) < 4:
        time.sleep(0.05)
    children = psutil.Process(process.pid).children(recursive=True)
    for _ in range(2):  # as an impatient user does
        stop[0](process.pid, stop[1])
        time.sleep(0.05)
    _, err = process.communicate(timeout=60)
    _, alive = psutil.wait_procs(children, timeout=2)
    assert len(children) >= 2
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    assert (process.returncode, list(tmp_path.iterdir())) == (130, [])
    assert "resume" in err
    assert "Traceback" not in err
    assert "Warning" not in err


def test_a_scheduler_that_is_not_there_is_named(spinverify, monkeypatch):
    monkeypatch.setattr("verify.runs.cluster._SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        ran = spinverify("table", "noise", "sech", "--scheduler", address)
    assert ran.status == 2
    assert address in ran.err
