"""What a huge table needs is let go of in time, without waiting for the cycle collector."""

import gc
import threading
import weakref

import pandas as pd
import pytest

from knnviz.app import world as worlds
from knnviz.app.cache import CACHE
from knnviz.app.jobs import Jobs
from knnviz.app.pages import PAGES
from knnviz.app.sources import File
from knnviz.app.stage.screen import Screen
from knnviz.app.visit import Visit
from knnviz.core.parallel import parallel_map
from knnviz.errors import InputError
from tests.app.test_screens import finished
from tests.core.reference import random_table


def file():
    X, y = random_table(1, 300, 4)
    return File("t.csv", pd.DataFrame(X).add_prefix("x").assign(kind=y).to_csv(index=False).encode())


@pytest.fixture
def screen(monkeypatch):
    """On a table that counts as huge, and is too large for the cache."""
    monkeypatch.setattr("knnviz.core.virtual.MOST_HELD", 100)
    monkeypatch.setattr("knnviz.app.world.MOST_HELD", 100)
    monkeypatch.setattr("knnviz.app.visit.MOST_HELD", 100)
    monkeypatch.setattr(CACHE, "budget", 0)
    screen = Screen(Visit({}), Jobs(lambda: None))
    screen.visit.stages.append(screen.jobs)
    screen.visit.take_file(file())
    gc.disable()
    yield screen
    gc.enable()


CHANGES = {
    "metric": lambda screen: screen.change(metric="manhattan"),
    "features": lambda screen: screen.change(features="x0,x1,x2"),
    "edit": lambda screen: PAGES["explore"].actions["press"](screen, x=0.0, y=0.0),
    "click": lambda screen: PAGES["explore"].actions["press"](screen, x=0.0, y=0.0),
    "reading": lambda screen: screen.visit.reread('{"features":["x0","x1"]}'),
    "upload": lambda screen: screen.visit.take_file(file()),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("page", ["explore", "choose-k", "distances", "data"])
def test_the_old_model_is_gone_before_the_next_is_fitted(screen, page, change, monkeypatch):
    screen.change(compare="1", vs_metric="cosine", tool="add" * (change == "edit"), row="7")
    finished(screen, page)
    old = weakref.WeakSet(world.engine for world in (screen.world, screen.visit.rival) if world)
    alive, fit = [], worlds.Engine
    monkeypatch.setattr(worlds, "Engine", lambda *given: alive.append(len(old)) or fit(*given))
    CHANGES[change](screen)
    assert alive
    assert not any(alive)


def test_dropped_work_has_let_go_once_it_is_stopped(screen):
    started, held = threading.Event(), weakref.WeakSet()

    def endless(progress):
        held.add(data := threading.Event())

        def work(_):
            while data and not started.set():
                progress(0.5)

        parallel_map(work, [1, 2])

    screen.ask(("endless",), endless)
    screen.jobs.end_render()
    started.wait()
    screen.jobs.stop()
    assert not held


def test_dropped_work_lets_go_while_it_is_still_queued(screen):
    go_on, other = threading.Event(), Jobs(lambda: None)
    other.work_ahead(("in the way",), lambda _: go_on.wait(), large=False)
    try:
        held = weakref.WeakSet([make := lambda _: "done"])
        screen.work_ahead(("queued",), make)
        del make
        screen.jobs.end_render()
        screen.jobs.stop()
        assert not held
    finally:
        go_on.set()


def test_a_refused_change_leaves_a_huge_table_as_it_was(screen):
    before = finished(screen, "explore")
    with pytest.raises(InputError, match="no feature"):
        screen.change(features="x0,nothing")
    screen.visit.take_file(File("one column.csv", b"1\n" * 500))
    assert finished(screen, "explore") == before


def test_making_room_does_not_trip_on_an_empty_canvas_whose_settings_clash():
    visit = Visit({"data": "blank", "metric": "dot", "weights": "distance"})
    visit.pick("iris")
    assert visit.world.scene.data == "iris"


def test_taking_a_row_as_the_query_keeps_the_score(screen, monkeypatch):
    finished(screen, "explore")
    monkeypatch.setattr(worlds, "validate", None)
    screen.change(row="7")
    assert 'data-k="5" data-score=' in finished(screen, "explore")
