"""Every page, through the messages that a browser sends."""

import base64
import io
import json
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from knnviz.core.metrics import METRICS, Metric
from knnviz.scene import split_link
from knnviz.ui.pages import PAGES
from tests.ui.tab import Tab

TABLES = {
    "two rows": "Leaf.Len,Leaf.Wid,kind\n1,2,a\n3,5,b\n",
    "far apart": "x,y,kind\n0,0,a\n80000,50000,b\n",
    "one feature": "x,region\n1,NA\n2,EU\n3,None\n4,NA\n5,\n",
    "no numbers": "colour,shape,kind\nred,round,a\nred,flat,a\nblue,flat,b\n,round,b\n",
    "timestamps": "t,u,kind\n1700000000.5,1e-9,a\n1700000003.5,3e-9,b\n1700000010.5,2e-9,a\n",
    "huge": "t,u,kind\n1e99,1.5,a\n-1e99,2.5,b\n3,9.5,a\n",
    "tiny": "t,u,kind\n1e-200,1.5e-172,a\n3e-200,2.5e-172,b\n4e-200,9.5e-172,a\n",
    "a curve": "x,price\n1,10.5\n2,11.25\n4,19.5\n7,30.75\n9,,\n",
}


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("metric", METRICS)
def test_every_page_shows_an_awkward_table(table, metric, caplog):
    tab = Tab().upload(TABLES[table]).set(metric=metric)
    if table == "no numbers" and not METRICS[metric].takes_categories:
        assert "is a category" in tab.text
        return
    tab.set(worked=1, mistakes=1, shade=1, compare=1, vs_k=1)
    for page, part in {
        "choose-k": "knn-curve",
        "distances": "knn-ours",
        "data": "knn-columns",
        "explore": "knn-result",
    }.items():
        assert part in tab.go(page).html
    for keys in ({"how": "1"}, {"how": "2"}, {"how": "", "row": "1"}, {"row": "", "tool": "add"}):
        assert "knn-plot" in tab.set(**keys).do("arrow", step=[1, 1], far=False).html
    rows = len(tab.shown.rows)
    assert len(tab.do("enter").shown.rows) == rows + 1
    assert not caplog.records


@pytest.mark.parametrize("scaling", ["none", "minmax", "zscore"])
def test_a_feature_in_tiny_units_takes_clicks(scaling, caplog):
    tab = Tab(f"data=iris&units=petal+length,1e-200&scaling={scaling}")
    (left, right), (bottom, top) = tab.parts["main.frame"]["view"]
    assert (
        "setosa"
        in tab.do("press", x=left + 0.1 * (right - left), y=bottom + 0.1 * (top - bottom)).shown.explanation.labels
    )
    tab.do("press", x=5, y=1)
    assert "knn-result" in tab.html
    assert not caplog.records


WITHOUT_A_HOST = """
import sys, threading
for name in "streamlit pandas pyarrow scipy plotly PIL threadpoolctl orjson psutil".split():
    sys.modules[name] = None
def refuse(_):
    raise RuntimeError("can't start new thread")
threading.Thread.start = refuse

from knnviz.ui.jobs import Scheduler
from knnviz.core.metrics import METRICS, Metric
from knnviz.ui.pages import PAGES
from tests.ui.tab import Tab

scheduler = Scheduler()
def run_one(_tab):
    job = scheduler.choose()
    work, job.work = job.work, None
    scheduler.run(job, work)
Tab.wait_for_news = run_one

def check(tab, part):
    assert part in tab.html and "could not" not in tab.text, tab.text

for link in "data=penguins&mistakes=1&shade=1 data=mpg data=moons&n=5000 data=wine&depth=ash&axes=hue,alcohol".split():
    check(tab := Tab(link, scheduler=scheduler), "data-score")
    assert "<html" in tab.download(what="html") and tab.download(what="csv") and tab.download(what="knnviz")
    check(tab.go("choose-k"), "knn-best")
    check(tab.go("distances"), "knn-distance")
    check(tab.do("compare").do("find"), "knn-ours")
check(tab.go("data").upload("x;kind\\n1,5;a\\n2;a\\n8;b\\n7;?"), "knn-predicted-rows")
for name, lesson in tab.explorer.session.course.lessons.items():
    for step in range(len(lesson.steps)):
        check(tab.go("lessons").do("step", lesson=name, step=step + 1).do("reveal"), "knn-lesson")
"""


def test_every_page_renders_with_no_host_no_threads_and_only_what_a_browser_has():
    done = subprocess.run([sys.executable, "-c", WITHOUT_A_HOST], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_moving_k_within_the_usual_range_keeps_the_score_at_hand():
    tab = Tab("data=wine")
    tab.sizes = {}
    tab.send({"do": "set", "keys": {"k": "50"}})
    assert 'data-k="50" data-score=' in tab.html
    assert not tab.explorer.jobs.awaited


def test_the_steps_beside_k_are_painted_ahead_once_the_slider_is_reached():
    tab = Tab("data=moons&draw=771&k=9").do("reach")
    scheduler = tab.explorer.jobs.scheduler
    with scheduler.lock:
        assert scheduler.lock.wait_for(lambda: not scheduler.chosen, 60)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scheduler, "wait_briefly", lambda *_: pytest.fail("something had to be computed"))
        tab.send({"do": "set", "keys": {"k": "10"}})
    assert tab.parts["main.regions"] == Tab("data=moons&draw=771&k=10").parts["main.regions"]


@pytest.mark.parametrize("link", ["vs_metric=hamming", "metric=hamming&vs_metric=cosine", "vs_k=40", "vs_scaling=none"])
def test_the_shading_is_where_clicks_disagree(link):
    tab = Tab(f"data=iris&compare=1&{link}", "distances")
    tab.sizes = {"main": (12, 9)}
    (left, right), (bottom, top) = tab.do("reach").parts["main.frame"]["view"]
    source = tab.parts["main.regions"][0]["source"].split(",")[1]
    shaded = np.array(Image.open(io.BytesIO(base64.b64decode(source))).convert("RGBA"))[::-1, :, 3] > 0
    for i, j in np.ndindex(9, 12):
        x, y = left + (j + 0.5) * (right - left) / 12, bottom + (i + 0.5) * (top - bottom) / 9
        tab.set(q=f"{x},{y}")
        assert len(set(re.findall(r'data-prediction="(\w+)"', tab.html))) - 1 == shaded[i, j]


def test_a_lesson_never_shows_the_visitors_own_data():
    tab = Tab("data=wine", "lessons").set(k=2)
    assert (tab.shown.scene.data, tab.go("explore").shown.scene.k) == ("toy", 5)


def test_automatic_folds_forget_the_seed_and_a_links_seed_is_shown():
    tab = Tab("data=wine", "choose-k").do("split", value="shuffled").set(seed=7)
    assert "Best: k = 33" in tab.text
    assert "Best: k = 23" in tab.do("split", value="auto").text
    assert 'name="seed" min="0" value="7"' in Tab("data=wine&seed=7", "choose-k").html


def test_choose_k_is_about_all_rows_during_a_replay_which_can_be_ended():
    tab = Tab("data=wine&row=74&replay=1")
    assert "End the replay" in tab.text
    assert "k = 178, all rows" in tab.go("choose-k").text
    assert len(tab.go("explore").set(row="").shown.model) == 178


def test_a_hold_out_shows_its_own_share():
    tab = Tab("data=iris&holdout=0.2", "choose-k")
    assert "80/20" in tab.text
    assert "67/33" not in tab.text
    assert tab.do("holdout", value="25").link["holdout"] == "0.25"
    assert tab.do("holdout", value="0").notices == [
        "The percentage that is held out must be a number from 1 to 99, not “0”."
    ]


@pytest.mark.parametrize(("typed", "cell"), [("4,2", "4.2"), (" −3 ", "-3"), ("1,234.5", "1234.5"), ("2.500", "2.5")])
def test_a_query_value_is_read_as_people_type_it(typed, cell):
    assert Tab("data=iris").do("value", feature=0, value=typed).link["q"] == f"{cell},1.05"


def test_an_unclear_or_empty_query_value_is_said_to_be():
    assert "could be 1.234 or 1234" in Tab("data=iris").do("value", feature=0, value="1,234").text
    assert (
        "petal length is empty, so its median, 4.35, is used" in Tab("data=iris").do("value", feature=0, value="").text
    )


def test_each_cell_of_the_grid_gives_the_score_and_the_best_k_that_it_shows():
    tab = Tab("data=moons&n=3500&noise=0.8&grid=1", "choose-k")
    keys, score, k = re.search(r'data-set="([^"]+)"[^>]*>\s*<b>★ (\S+)</b> <span>k = (\d+)', tab.html).groups()
    assert f"k = {k} scores best, at {score}" in tab.do("set", keys=split_link(keys)).text


def test_compare_stays_open_across_datasets_and_has_a_way_out_of_an_empty_canvas():
    tab = Tab("", "distances").do("compare").control("data", "wine")
    assert "knn-ours" in tab.html
    assert "Draw some" in tab.control("data", "blank").text
    assert "knn-ours" in tab.control("data", "toy").html


def test_a_dragged_point_stays_in_view():
    tab = Tab("", "distances").do("press", x=5, y=1).do("drag", x=500, y=-500).do("release")
    for _ in range(30):
        tab.do("arrow", step=[0, -1], far=False)
    (left, right), (bottom, top) = tab.parts["pair.frame"]["view"]
    assert left < tab.shown.scene.pair[2] < right
    assert bottom < tab.shown.scene.pair[3] < top


def test_the_close_up_is_never_there_while_editing_and_can_be_closed():
    def has_inset(tab):
        tab.sizes = {"main": (700, 500)}
        return "Loupe" in json.dumps(tab.do("reach").parts["main.overlay"])

    assert [has_inset(Tab(f"data=iris&q=1.45,0.25&{more}")) for more in ("", "tool=add", "inset=0")] == [
        True,
        False,
        False,
    ]


def test_the_heading_says_median_for_a_median():
    assert "give their median" in Tab("data=mpg&aggregate=median").text


def test_the_third_axis_moves_aside_when_another_takes_its_feature():
    tab = Tab("data=iris").do("three-d").control("across", "sepal length")
    assert (tab.link["axes"], tab.link["depth"]) == ("sepal length,petal width", "petal length")


@pytest.mark.parametrize("page", PAGES)
def test_a_new_metric_needs_only_its_entry(page, monkeypatch):
    monkeypatch.setitem(METRICS, "trial", Metric("Trial", "a trial", "blob", "{term}", "{terms}", p=4))
    tab = Tab("data=toy&k=3&q=0.33,0.42&metric=trial&ruler=trial")
    assert "(gaps**4)" in tab.download(what="numpy")
    assert not tab.go(page).explorer.session.notices and tab.explorer.session.own.scene.metric == "trial"
    assert "could not work this out" not in tab.parts["html"]


@pytest.mark.parametrize(
    "change", [lambda tab: tab.control("data", "penguins"), lambda tab: tab.set(axes="petal width,petal length")]
)
def test_a_click_that_was_aimed_at_an_earlier_picture_is_ignored(change):
    tab = Tab("data=iris")
    aimed_at, query = tab.reply["subject"], change(tab).shown.query
    assert np.array_equal(tab.do("press", x=6.3, y=3.1, within=aimed_at).shown.query, query)
    assert not np.array_equal(tab.do("press", x=6.3, y=3.1, within=tab.reply["subject"]).shown.query, query)
