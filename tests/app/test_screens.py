"""Every page on awkward tables, and the exports, without a browser."""

import re
import threading
from concurrent.futures import wait
from urllib.parse import parse_qsl

import pytest

from knnviz import links
from knnviz.app import exports, snippets
from knnviz.app.jobs import Job, Jobs, right_of_way
from knnviz.app.pages import PAGES
from knnviz.app.pages.drawing import draw_picture
from knnviz.app.sources import File
from knnviz.app.stage.screen import ON_EVERY_PAGE, Screen
from knnviz.app.tables_panel import predictions
from knnviz.app.visit import Visit
from knnviz.app.world import _OF_THE_MODEL, World
from knnviz.core.metrics import METRICS
from knnviz.errors import InputError
from knnviz.figures.contrast import Contrast
from knnviz.figures.surface import grid
from tests.app.test_scenes import opened

TABLES = {
    "two rows": "Leaf.Len,Leaf.Wid,kind\n1,2,a\n3,5,b\n",
    "far apart": "x,y,kind\n0,0,a\n80000,50000,b\n",
    "one feature": "x,region\n1,NA\n2,EU\n3,None\n4,NA\n5,\n",
    "no numbers": "colour,shape,kind\nred,round,a\nred,flat,a\nblue,flat,b\n,round,b\n",
    "timestamps": "t,u,kind\n1700000000.5,1e-9,a\n1700000003.5,3e-9,b\n1700000010.5,2e-9,a\n",
    "huge": "t,u,kind\n1e99,1.5,a\n-1e99,2.5,b\n3,9.5,a\n",
    "a curve": "x,price\n1,10.5\n2,11.25\n4,19.5\n7,30.75\n9,,\n",
}


def finished(screen, page):
    """Render until no work is left in the background."""
    screen.page, screen.sizes = page, dict.fromkeys(["main", "curve", "pair", "thumb0", "thumb1"], (90, 60))
    while True:
        screen.layers = {}
        html = PAGES[page].render(screen)
        if not (running := screen.jobs.end_render()):
            assert not any(re.search(r"[\[,]null", layer) for layer in screen.layers.values())  # as NaN is sent
            return html
        wait(running)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("metric", METRICS)
def test_every_page_shows_an_awkward_table(table, metric, caplog):
    screen = Screen(Visit({}), Jobs(lambda: None))
    screen.visit.take_file(File("t.csv", TABLES[table].encode()))
    if table == "no numbers" and not METRICS[metric].takes_categories:
        with pytest.raises(InputError, match="is a category"):
            screen.change(metric=metric)
        return
    screen.change(metric=metric, worked="1", mistakes="1", shade="1", compare="1", vs_k="1")
    for page in ("explore", "choose-k", "distances", "data"):
        assert "could not" not in finished(screen, page)
    screen.page = "explore"
    for keys in ({"how": "1"}, {"how": "2"}, {"how": "", "row": "1"}, {"row": "", "tool": "add"}):
        screen.change(**keys)
        PAGES["explore"].actions["arrow"](screen, step=[1, 1], far=False)
        assert "knn-plot" in finished(screen, "explore")
    rows = len(screen.world.examples)
    PAGES["explore"].actions["enter"](screen)
    assert len(screen.world.examples) == rows + 1
    assert not caplog.records


def test_moving_k_within_the_usual_range_never_searches_again(monkeypatch):
    screen = Screen(Visit({"data": "wine"}), Jobs(lambda: None))
    finished(screen, "explore")
    monkeypatch.setattr("knnviz.app.world.validate", None)
    screen.change(k="50")
    assert 'data-k="50" data-score=' in finished(screen, "explore")


@pytest.mark.parametrize(("steps", "painted_ahead"), [((6,), 7), ((4,), 3), ((6, 5), 4), ((20,), None)])
def test_a_step_of_k_paints_the_next_step_ahead(steps, painted_ahead):
    screen, ahead = Screen(Visit({"data": "iris"}), Jobs(lambda: None)), {}
    screen.jobs.work_ahead = lambda key, make, _: ahead.update(regions=make(lambda _: None))
    for k in steps:
        screen.change(k=str(k))
    finished(screen, "explore")
    expected = ahead.get("regions")
    if painted_ahead:
        screen.change(k=str(painted_ahead))
        finished(screen, "explore")
    assert expected == (painted_ahead and screen.layers["main.regions"])


@pytest.mark.parametrize(("k", "painted_ahead"), [(5, [6, 4]), (1, [2]), (150, [144])])
def test_reaching_for_the_slider_paints_both_steps_ahead(k, painted_ahead):
    screen, ahead = Screen(Visit({"data": "iris", "k": str(k)}), Jobs(lambda: None)), []
    screen.jobs.work_ahead = lambda key, *_: ahead.append(key[-4])
    finished(screen, "explore")
    assert not ahead
    ON_EVERY_PAGE["reach"](screen)
    finished(screen, "explore")
    assert ahead == painted_ahead


def test_work_that_was_begun_ahead_is_not_begun_again():
    jobs, begun, go_on = Jobs(lambda: None), threading.Semaphore(0), threading.Event()

    def make(progress):
        begun.release()
        go_on.wait()
        return progress(0.5) or "done"

    jobs.work_ahead(("begun",), make, large=False)
    jobs.end_render()
    begun.acquire()
    jobs.ask(("begun",), make, large=False)
    running = jobs.end_render()
    go_on.set()
    wait(running)
    assert jobs.ask(("begun",), None, large=False).value == "done"
    assert not begun.acquire(blocking=False)


@pytest.mark.parametrize(
    ("keys", "stands_in"), [({}, True), ({"k": "12"}, False), ({"shade": "1"}, False), ({"view": "1,5,0,2"}, False)]
)
def test_only_the_same_regions_stand_in_for_those_of_another_window(keys, stands_in):
    link = {"data": "iris", "k": "11"}
    first, second = (Screen(Visit(link | more), Jobs(lambda: None)) for more in ({}, keys))
    finished(first, "explore")
    second.sizes, second.ask = {"main": (120, 70)}, lambda *_, **__: Job()  # nothing of its own is ready
    draw_picture(second)
    assert second.layers["main.regions"] == (first.layers["main.regions"] if stands_in else None)


def test_background_work_is_delayed_but_never_blocked_by_clicks():
    jobs = Jobs(lambda: None)
    with right_of_way():
        jobs.ask(("patient",), lambda progress: progress(0.5) or "done", large=False)
        assert not wait(jobs.end_render(), timeout=30).not_done
    assert jobs.ask(("patient",), None, large=False).value == "done"


def test_a_score_does_not_give_way_to_work_at_leisure(monkeypatch):
    jobs, go_on, given_way = Jobs(lambda: None), threading.Event(), []
    monkeypatch.setattr("knnviz.app.jobs.wait", lambda futures, _: given_way.extend(futures))
    jobs.ask(("at leisure",), lambda _: go_on.wait(), large=False, hurry=False)
    jobs.ask(("a score",), lambda progress: progress(0.5) or go_on.set() or "done", large=False, long=True)
    assert not wait(jobs.end_render(), timeout=30).not_done
    assert not given_way


@pytest.mark.parametrize("link", ["data=iris", "data=car", "data=mpg&view=0,300,0,6000", "data=penguins&junk=1"])
def test_a_moved_query_shows_what_a_changed_one_does(link):
    moved, changed = (Screen(Visit(dict(parse_qsl(link))), Jobs(lambda: None)) for _ in range(2))
    finished(moved, "explore")
    query = moved.world.examples.rows[17]
    moved.world = moved.world.moved(query)
    changed.change(q=links.join(changed.world.spell(query)))
    assert set(_OF_THE_MODEL) <= vars(World).keys()
    assert moved.world.scene == changed.world.scene
    assert (finished(moved, "explore"), moved.layers) == (finished(changed, "explore"), changed.layers)


def test_work_that_is_no_longer_asked_for_is_dropped():
    started, jobs = threading.Event(), Jobs(lambda: None)

    def endless(progress):
        while not started.set():
            progress(0.5)

    job = jobs.ask(("endless",), endless, large=False)
    running = jobs.end_render()
    started.wait()
    jobs.end_render()
    assert not wait(running, timeout=30).not_done
    assert (job.value, job.error) == (None, None)


SCENES = [
    "data=iris&q=5.46,1.08",
    "data=wine&metric=mahalanobis&row=70&replay=1",
    "data=mpg&weights=distance&metric=minkowski&p=1.5&q=131.3,2751",
    "data=moons&junk=1&units=x,10&metric=cosine&scaling=zscore",
    "data=penguins&features=bill length,body mass&metric=manhattan&row=30&k=7",
]


def prediction_of(code, capsys):
    exec(code, {})
    return capsys.readouterr().out.splitlines()[0].removeprefix("prediction: ")


@pytest.mark.parametrize("link", SCENES)
@pytest.mark.parametrize("write", [snippets.for_knnviz, snippets.for_sklearn])
def test_generated_code_runs_and_gives_the_scenes_prediction(write, link, capsys):
    world = opened(link)
    expected = world.explanation.prediction
    assert type(expected)(prediction_of(write(world), capsys)) == pytest.approx(expected)


@pytest.mark.parametrize(
    "link", ["data=car&junk=1", "data=penguins&aggregate=median&holdout=0.33", "data=blobs&n=60000&k=1"]
)
def test_generated_code_covers_what_only_knnviz_does(link, capsys, tmp_path, monkeypatch):
    world = opened(link)
    monkeypatch.chdir(tmp_path)
    name, text = exports.points_csv(world)
    (tmp_path / name).write_text(text)
    assert prediction_of(snippets.for_knnviz(world), capsys) == world.explanation.prediction


def test_an_uploads_code_reads_the_file_as_the_app_did(capsys, tmp_path, monkeypatch):
    file = File("it's.csv", b"x'\",kind,z\n1,a,5\n2,a,6\n8,b,5\n9,b,6\n")
    (tmp_path / file.name).write_bytes(file.content)
    monkeypatch.chdir(tmp_path)
    world = opened('data=upload&read={"target":"z","task":"regression"}&k=1&q=8.9,b', file)
    assert prediction_of(snippets.for_knnviz(world), capsys) == "6.0"
    with pytest.raises(InputError, match="no equivalent for categories"):
        snippets.for_sklearn(world)


def test_a_second_table_is_predicted_in_its_own_units():
    file = File("q.csv", b"petal width,petal length\n0.2,1.4\n1.3,4\n2.2,6\n")
    table, _ = predictions(opened("data=iris&units=petal length,10&row=3"), file)
    assert table.prediction.tolist() == ["setosa", "versicolor", "virginica"]
    with pytest.raises(InputError, match="noise features"):
        predictions(opened("data=iris&junk=1"), file)


@pytest.mark.parametrize("link", ["vs_metric=hamming", "metric=hamming&vs_metric=cosine", "vs_k=40", "vs_scaling=none"])
def test_the_shading_is_where_clicks_disagree(link):
    screen = Screen(
        Visit(dict(parse_qsl(f"data=iris&compare=1&{link}"))), Jobs(lambda: None), "distances", {"main": (12, 9)}
    )
    window = screen.world.window((12, 9))

    def contrast():
        rival = World(screen.world.scene.rival)
        return Contrast((screen.world.picture, rival.picture), (screen.world.explanation, rival.explanation))

    shaded = contrast().disagreement(window)
    for i, y in enumerate(grid(screen.world.picture, window)[1]):
        for j, x in enumerate(grid(screen.world.picture, window)[0]):
            screen.change(q=f"{x},{y}")
            assert len({explanation.prediction for explanation in contrast().explanations}) - 1 == shaded[i, j]


def test_a_lesson_never_shows_the_visitors_own_data():
    screen = Screen(Visit({"data": "wine"}), Jobs(lambda: None), "lessons")
    screen.change(k="2")
    assert (screen.world.scene.data, screen.visit.world.scene.k) == ("toy", 5)
