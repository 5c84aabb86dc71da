import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain

import pytest
from flint import ctx

from verify.deadline import OutOfTime, within
from verify.formulas.precision import working_precision


def endless():
    while True:
        try:
            with working_precision(999):
                sum(range(100))
        except Exception:
            continue


def test_endless_work_is_stopped_and_leaves_no_trace():
    precision = ctx.prec
    with pytest.raises(OutOfTime):
        within(0.02, endless)
    assert ctx.prec == precision


def test_work_is_stopped_in_any_thread():
    with ThreadPoolExecutor(1) as pool, pytest.raises(OutOfTime):
        pool.submit(within, 0.02, endless).result()


def test_each_of_two_limits_is_reported_to_its_own_caller():
    def outlives_inner_limits():
        while True:
            with pytest.raises(OutOfTime):
                within(0.01, endless)

    with pytest.raises(OutOfTime):
        within(0.1, outlives_inner_limits)


def test_an_import_is_not_cut_short(tmp_path, monkeypatch):
    (tmp_path / "slow.py").write_text(
        "import time\nfor _ in range(20): time.sleep(0.005)\ndone = 1"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(OutOfTime):
        within(0.01, lambda: __import__("slow") and endless())
    assert sys.modules["slow"].done


def test_the_objects_of_overdue_work_are_freed_in_its_own_thread():
    threads = set()

    class Resource:
        def __del__(self):
            threads.add(threading.get_ident())

    def hold(_resource):  # a generator is let run for a while
        time.sleep(0.005)
        yield

    with suppress(OutOfTime):
        within(0.001, lambda: list(chain.from_iterable(hold(Resource()) for _ in range(10))))
    assert threads == {threading.get_ident()}


def test_a_debuggers_trace_function_stays_installed_during_the_work():
    def tracer(*_):
        return None

    previous = sys.gettrace()
    sys.settrace(tracer)
    try:
        assert within(60, sys.gettrace) is tracer
    finally:
        sys.settrace(previous)
