import time

import numpy as np
import pytest

from neuroct.numerics import threads


@pytest.mark.parametrize(("quota", "most"), [("50000 100000", 1), ("150000 100000", 2), ("max 100000", None)])
def test_a_containers_quota_limits_the_cores(monkeypatch, tmp_path, quota, most):
    monkeypatch.setattr(threads, "CPU_QUOTA", tmp_path / "cpu.max")
    unlimited = threads.core_count()
    threads.CPU_QUOTA.write_text(quota, encoding="ascii")
    assert threads.core_count() == min(unlimited, most or unlimited)


def test_a_job_that_runs_beside_others_starts_no_threads_of_its_own(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert threads.thread_count() == 2
    assert threads.side_by_side(threads.thread_count, threads.thread_count) == [1, 1]


@pytest.mark.parametrize("count", [0, 3, 16, 37])
def test_a_product_in_pieces_is_the_whole_product(monkeypatch, count):
    monkeypatch.setattr("neuroct.numerics.threads.IS_BLAS_UNTHREADED", False)
    rng = np.random.default_rng(0)
    rows, matrix = rng.random((count, 1024)), rng.random((1024, 32))  # eight rows to a piece
    np.testing.assert_allclose(threads.unthreaded_rows(rows, matrix), rows @ matrix)


def test_closing_a_stream_drops_the_items_that_have_not_begun(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    begun = []
    stream = threads.stream_in_threads(lambda item: (begun.append(item), time.sleep(0.05)), range(200))
    next(stream)
    stream.close()
    assert 0 < len(begun) < 200
