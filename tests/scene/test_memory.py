"""The cache, the budget, and what a visitor leaves behind."""

import gc
import threading
import weakref

import numpy as np
import pytest

from knnviz.scene.budget import BUDGET, Budget
from knnviz.scene.cache import Cache
from tests.scene.test_links import opened
from tests.ui.tab import Tab


def test_the_cache_stays_within_its_bytes_and_computes_once():
    cache, calls, gate = Cache(100_000), [], threading.Barrier(8)
    for number in range(50):
        cache.get((number,), lambda: np.zeros(1000))
    assert 80_000 < cache.used <= 100_000
    assert cache.peek((0,)) is None

    def ask():
        gate.wait()
        cache.get(("shared",), lambda: calls.append(threading.Event().wait(0.05)) or "value")

    threads = [threading.Thread(target=ask) for _ in range(8)]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert len(calls) == 1


def test_a_table_is_charged_once_however_many_scores_hold_it():
    shown, cache = opened("data=moons&n=2000&junk=50"), Cache(2**26)
    cache.put(("rows",), shown.rows)
    before = cache.used
    cache.put(("score",), shown.scoring().result())
    assert 100_000 < cache.used - before < 200_000 < shown.rows.examples.rows.nbytes


def idle(tab):
    tab.explorer.close()
    for thread in threading.enumerate():
        if thread.name == "knnviz job":
            thread.join(60)


@pytest.mark.parametrize("how", ["paste", "link"])
def test_a_table_and_all_that_was_computed_from_it_go_with_their_visitor(how):
    tab = Tab("data=moons&n=6000&draw=99") if how == "link" else Tab().do("paste", value="x,kind\n1,a\n2,b\n3,a\n")
    shown = tab.shown
    held = weakref.WeakSet(
        [shown.rows, shown.model.engine, shown.scoring().result(), shown.source.file or shown.source]
    )
    idle(tab)
    del tab, shown
    gc.collect()
    assert not list(held)


def test_past_the_budget_a_large_table_is_refused_and_everyone_else_carries_on(monkeypatch):
    def visit(draw):
        return Tab(f"data=moons&n=20000&junk=20&draw={draw}", wait=False)

    for name, value in (vars(Budget()) | {"limit": 60 * 2**20}).items():  # without what other tests left open
        monkeypatch.setattr(BUDGET, name, value)
    first, second, same, third = tabs = [visit(1), visit(2), visit(2), visit(3)]
    assert [len(tab.shown.rows.features) for tab in tabs] == [22, 22, 22, 2]
    assert "not enough memory" in third.text
    assert "data-score" in Tab("data=wine").html
    assert not first.explorer.act({"do": "set", "keys": {"junk": "21"}}) and not first.notices
    for tab in (second, same, third):
        tab.explorer.close()
    idle(first)
    del tabs, first
    gc.collect()
    last = visit(3)
    assert len(last.shown.rows.features) == 22
    idle(last)
