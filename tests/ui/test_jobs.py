"""Whose turn it is. The jobs here only count their steps, so no test depends on speed."""

import threading
import weakref
from collections import Counter

import pytest

from knnviz.hosts.threads import ThreadScheduler
from knnviz.ui.jobs import Jobs, Scheduler, Urgency
from tests.ui.tab import Tab


@pytest.fixture
def key(request):
    return lambda name: (request.node.name, name)


def asking(scheduler, *requests):
    jobs = Jobs(scheduler)
    with jobs.rendering():
        for request in requests:
            jobs.ask(*request)
    return jobs


def finish(jobs):
    with jobs.scheduler.lock:
        assert jobs.scheduler.lock.wait_for(lambda: not any(job.outcome.running for job in jobs.awaited), 60)
    return [job.outcome.value for job in jobs.awaited]


def test_the_tab_that_has_had_least_goes_first_and_within_it_the_picture(key, monkeypatch):
    scheduler, now = Scheduler(), [1000.0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    scheduler.chosen_at = now[0]
    heavy = [asking(scheduler, (key(n), print)) for n in range(5)]
    turns = Counter()
    for _ in range(2000):
        now[0] += 0.02
        turns[scheduler.choose().key] += 1
    assert (len(turns), min(turns.values()) > 300) == (len(heavy), True)
    asking(
        scheduler, (key("ahead"), print, Urgency.AHEAD), (key("score"), print, Urgency.SCORE), (key("picture"), print)
    )
    assert scheduler.chosen.key == key("picture")


def test_a_quick_job_hardly_waits_beside_five_long_ones(key, monkeypatch):
    scheduler, now = Scheduler(), [1000.0]
    monkeypatch.setattr("time.monotonic", lambda: now[0])
    scheduler.chosen_at, light = now[0], Jobs(scheduler)
    for n in range(5):
        asking(scheduler, (key(n), print))
    for step in range(50):  # a new k every half second, whose regions take 60 ms
        for _ in range(50):
            now[0] += 0.01
            scheduler.choose()
        start = now[0]
        with light.rendering():
            light.ask(key(f"k = {step}"), print)
        while light.awaited[0].time_had < 0.06:
            now[0] += 0.01
            scheduler.choose()
        light.drop_all()
        assert now[0] - start < 3 * 0.06


def test_a_quick_job_finishes_while_endless_ones_are_asked_for_and_those_end_when_dropped(key):
    scheduler, ended, begun = ThreadScheduler(), threading.Semaphore(0), threading.Semaphore(0)

    def endless(progress):
        begun.release()
        try:
            while True:
                progress(0.5)
        finally:
            ended.release()

    heavy = [asking(scheduler, (key(n), endless)) for n in range(3)]
    assert all(begun.acquire(timeout=60) for _ in heavy)
    assert finish(asking(scheduler, (key("quick"), lambda progress: progress(0.5) or "done"))) == ["done"]
    assert not ended.acquire(blocking=False)
    for jobs in heavy:
        jobs.drop_all()
    assert all(ended.acquire(timeout=60) for _ in heavy)


def test_tabs_share_one_job_which_outlasts_the_first_to_leave(key):
    scheduler, calls, go_on = ThreadScheduler(), [], threading.Event()

    def work(progress):
        calls.append(go_on.wait())
        return progress(0.5) or "done"

    first, second = asking(scheduler, (key("shared"), work, Urgency.AHEAD)), asking(scheduler, (key("shared"), work))
    first.drop_all()
    go_on.set()
    assert (finish(second), len(calls)) == (["done"], 1)


def test_a_dropped_job_lets_go_of_its_work_while_it_still_waits(key):
    held = weakref.WeakSet([work := lambda _: "done"])
    jobs = asking(Scheduler(), (key("waiting"), work))
    del work
    jobs.drop_all()
    assert not held


def test_a_job_is_delayed_but_never_blocked_by_a_slow_turn(key):
    scheduler = ThreadScheduler()
    with scheduler.right_of_way():
        assert finish(asking(scheduler, (key("patient"), lambda progress: progress(0.5) or "done"))) == ["done"]


def test_an_export_is_dropped_when_its_visitor_leaves():
    tab = Tab("data=moons&draw=4242", scheduler=(scheduler := Scheduler()), wait=False)
    tab.send({"do": "download", "what": "html"})
    assert tab.reply["preparing"]
    tab.explorer.close()
    assert scheduler.choose() is None


def test_what_a_press_on_a_large_table_puts_off_comes_with_the_release():
    tab = Tab("data=blobs&n=5000&k=40").do("press", x=5, y=5)
    put_off = ('data-set="worked=40"', 'id="value-1"', 'title="k = 1: ')  # the last neighbour, a field, the ribbon
    assert 'data-set="worked=20"' in tab.html and not any(part in tab.html for part in put_off)
    tab.do("release")
    assert all(part in tab.html for part in put_off)
