import subprocess
import sys
import threading
import time

import numpy as np
import pytest

from knnviz import KNNClassifier, KNNRegressor, cross_validate
from knnviz.core.fast.threads import CORES, blocks, map_rows, one_thread, parallel_map
from knnviz.core.plane import Plane
from knnviz.core.regions import paint
from knnviz.lazy import lazy
from tests.core.reference import random_table


class Cancelled(Exception):
    pass


@pytest.mark.parametrize(("length", "most"), [(0, 3), (1, 0), (3, 1), (10, 3), (10, 99)])
def test_blocks_cover_a_range_once(length, most):
    parts = [range(length)[block] for block in blocks(length, most)]
    assert [position for part in parts for position in part] == list(range(length))
    assert all(1 <= len(part) <= max(most, 1) for part in parts)


def test_mapping_in_blocks_keeps_the_order():
    rows = np.arange(900_000.0).reshape(-1, 3)
    assert np.array_equal(map_rows(lambda part: part[:, 1], rows), rows[:, 1])
    assert parallel_map(lambda item: parallel_map(abs, [item, -item]), range(9)) == [[item] * 2 for item in range(9)]


def test_a_lazy_value_does_not_wait_for_another_objects():
    both = threading.Barrier(2, timeout=5)

    class Slow:
        @lazy
        def value(self):
            return both.wait()

    first, second = Slow(), Slow()
    other = threading.Thread(target=lambda: first.value)
    other.start()
    assert second.value == second.value
    other.join()


def paint_regression(X, y, progress):
    line = np.linspace(-3, 3, 400)
    paint(Plane.of(KNNRegressor(weights="distance").fit(X, y).engine, (0, 1)), line, line, 5, progress)


def score(X, y, progress):
    cross_validate(KNNClassifier(), X, y, progress=progress)


@pytest.mark.parametrize("work", [paint_regression, score])
def test_one_raise_in_progress_stops_every_worker(work):
    table, threads, shares, once = random_table(0, 6000, 3), threading.active_count(), [], threading.Lock()
    work(*table, shares.append)
    assert min(shares) >= 0 and max(shares) <= 1
    shares.clear()

    def cancel(share):
        shares.append(share)
        if once.acquire(blocking=False):
            raise Cancelled
        time.sleep(0.02)  # lets the raise arrive

    with pytest.raises(Cancelled):
        work(*table, cancel)
    assert len(shares) <= 2 * CORES
    assert threading.active_count() == threads


def run(code):
    subprocess.run([sys.executable, "-W", "error", "-c", code], check=True, timeout=120)


def test_classroom_sizes_never_import_scipy_or_pandas():
    run("""
import sys, numpy as np, knnviz
X, y = np.random.default_rng(0).normal(size=(2000, 2)), np.arange(2000) % 3
for metric in ("euclidean", "manhattan"):
    model = knnviz.KNNClassifier(metric=metric).fit(X, y)
    model.explain(X[0]), model.predict(X), knnviz.cross_validate(model, X, y)
knnviz.decision_regions(knnviz.KNNClassifier().fit(X[:150], y[:150]))
assert not {"scipy", "pandas"} & set(sys.modules)
""")


def test_the_core_gives_the_same_answers_on_numpy_alone(tmp_path):
    work = """
import numpy as np, knnviz
from knnviz.columns import Column
from knnviz.core.engine import Engine, Examples
from knnviz.core.fast import warm_up
from knnviz.core.metrics import Settings
warm_up()
X = np.random.default_rng(0).normal(size=(5000, 2))
y = (X[:, 0] * 9).astype(int) % 3
model = knnviz.KNNClassifier().fit(X, y)
columns = [Column("x", "number", X[:, 0]), Column("c", "category", y * 1.0, ("p", "q", "r"))]
examples = Examples.from_columns(columns, Column("y", "number", X[:, 1]))
answers = np.concatenate([
    knnviz.decision_regions(model, resolution=150).values.ravel(),
    knnviz.cross_validate(model, X, y).scores,
    model.explain(X[0]).distances,
    Engine(examples, Settings()).predict(examples.schema.encode_columns(columns), np.array([3]))[:, 0],
])
"""
    bare = """
import sys, threading
sys.modules.update(dict.fromkeys(["pandas", "scipy", "threadpoolctl"]))
def refuse(_): raise RuntimeError("can't start new thread")
threading.Thread.start = refuse
"""
    path = str(tmp_path / "answers.npy")
    run(f"{work}np.save({path!r}, answers)")
    run(f"{bare}{work}np.testing.assert_allclose(answers, np.load({path!r}))")


def test_threads_that_first_need_scipy_together_all_get_it():
    run("""
import sys, threading
from concurrent.futures import ThreadPoolExecutor
import numpy as np, knnviz
X, y = np.random.default_rng(0).normal(size=(200_000, 2)), np.arange(200_000) % 3
together = threading.Barrier(4)
def predict(metric):
    model = knnviz.KNNClassifier(1, metric).fit(X, y)
    assert "scipy" not in sys.modules
    together.wait(30)
    return (model.predict(X) == y).all()
with ThreadPoolExecutor(4) as pool:
    assert all(pool.map(predict, ["euclidean", "manhattan", "chebyshev", "mahalanobis"]))
assert "scipy.spatial" in sys.modules
""")


@pytest.mark.parametrize("work", [paint_regression, score])
def test_one_thread_keeps_the_work_on_the_calling_thread(work):
    seen = set()
    with one_thread():
        work(*random_table(0, 6000, 3), lambda _: seen.add(threading.current_thread()))
    assert seen == {threading.current_thread()}


def test_work_done_inside_progress_does_not_report_to_it():
    X, y = random_table(0, 3000, 3)
    model, busy, calls = KNNClassifier().fit(X, y), threading.Lock(), []

    def click(_):
        assert busy.acquire(blocking=False)
        calls.append(model.explain(X[0]).prediction)
        busy.release()

    with one_thread():
        score(X, y, click)
    assert len(calls) >= 10


def test_progress_comes_after_every_few_pixels_when_every_row_votes():
    X, y = random_table(0, 20_000, 2)
    line, calls = np.linspace(-1, 1, 32), []
    paint(Plane.of(KNNRegressor(weights="distance").fit(X, y).engine, (0, 1)), line, line, 20_000, calls.append)
    assert len(calls) >= 32 * 32 / 16
