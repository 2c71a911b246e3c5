"""A tab's work outlives reloads, restarts and slips."""

import gc
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from knnviz.hosts.courses import make_course
from knnviz.scene import File, query_string
from knnviz.scene.budget import BUDGET
from knnviz.scene.carried import carried_file, carrying_keys
from knnviz.ui import storage
from tests.ui.tab import Tab

TABLE = "size,mass,grade,kind\n1.5,4,low,a\n2.5,3,high,a\n9.5,8,mid,b\n8.5,9,low,b\n7.5,7,mid,b\n"
OTHER = "height,tree\n1.5,elm\n2.5,elm\n9.5,oak\n"


def draw(tab, points):
    tab.send(*({"do": "press", "x": 0.37 * n**1.7 % 10, "y": 0.731 * n**1.3 % 10} for n in range(points)))
    return tab.settle()


def restarted(tab, link=None):
    gc.collect()
    tab.kept = {name: text.replace('", "', '", "gone') if name == "upload" else text for name, text in tab.kept.items()}
    return tab.reloaded(link)


def test_an_upload_with_its_corrections_edits_and_second_table_survives_a_restart():
    tab = Tab("", "data").upload(TABLE).do("role", column="grade", value="ordered").upload(TABLE, "q.csv", "second")
    tab.go("explore").set(k=2, tool="add").do("enter")
    scene, picture = tab.shown.scene, tab.parts["main.regions"]
    tab = restarted(tab)
    assert (tab.shown.scene, tab.parts["main.regions"], len(tab.shown.rows)) == (scene, picture, 6)
    assert "q.csv : 5 rows, predicted" in tab.go("data").text


def test_a_file_too_large_to_keep_is_asked_for_again_and_only_it_gets_the_edits(monkeypatch):
    monkeypatch.setattr(storage, "packed", lambda *_: "")
    for again, rows in ((TABLE, 6), (TABLE.replace("1.5", "1.6"), 5)):
        tab = restarted(Tab().upload(TABLE).set(tool="add").do("enter"))
        assert "needs its file" in tab.text
        assert "edits" not in tab.link
        assert len(tab.reloaded().upload(again).shown.rows) == rows


def test_a_link_that_waits_for_a_file_takes_a_different_one():
    link = Tab().upload(TABLE).control("target", "grade").set(features="size,mass").parts["link"]
    assert Tab(link).upload(OTHER).shown.rows.features == ["height"]


@pytest.mark.parametrize("points", [5, 680])
def test_a_drawing_survives_another_dataset_and_a_reload(points):
    tab = Tab("data=blank")
    tab.sizes = {"main": (700, 500)}
    draw(tab, points)
    assert ("edits" in tab.link) == (points == 5)
    link, tab = tab.parts["link"], tab.reloaded()
    assert len(tab.shown.rows) == points
    tab = tab.control("data", "iris").reloaded()
    assert len(tab.control("data", "blank").shown.rows) == points
    assert len(tab.control("data", "toy").reloaded(link).shown.rows) == points


def test_cleared_edits_come_back_by_undo_even_after_a_reload_and_redo_goes_forward():
    tab = draw(Tab("data=blank"), 4).do("clear").reloaded()
    assert [len(tab.do(step).shown.rows) for step in ("undo", "undo", "redo", "redo", "undo")] == [4, 3, 4, 0, 4]


def test_edits_that_a_link_or_a_lesson_replaces_come_back_by_undo():
    tab = Tab("data=toy&tool=add").do("enter").go("lessons").do("explore")
    assert len(tab.shown.rows) == 8
    assert len(tab.set(tool="add").do("undo").shown.rows) == 9


def test_undo_does_nothing_once_editing_is_done():
    assert len(draw(Tab("data=blank"), 3).set(tool="").do("undo").shown.rows) == 3


def test_the_lesson_step_and_the_own_scene_outlast_each_other():
    tab = Tab("data=wine&k=11", "lessons").do("step", lesson="ties", step=2).do("reveal", choice=1).reloaded()
    assert tab.link == {"lesson": "ties", "step": "2", "revealed": "1"}
    tab = tab.go("explore").reloaded()
    assert (tab.link["data"], tab.link["k"], tab.go("lessons").link["step"]) == ("wine", "11", "2")


def test_a_message_that_is_sent_again_acts_once():
    tab = Tab("data=blank")
    for _ in range(2):
        tab.send({"do": "press", "x": 1, "y": 1}, id="the same")
    assert len(tab.shown.rows) == 1


@pytest.mark.parametrize("name", ["scene", "left", "cleared", "record", "bookmark", "upload", "upload content"])
@pytest.mark.parametrize("damage", ["", "{", "[1]", "data=nothing", "null"])
def test_damaged_storage_is_passed_over(name, damage):
    tab = Tab().upload(TABLE)
    tab.kept[name] = damage
    assert restarted(tab, "data=toy").link["data"] == "toy"


@pytest.mark.parametrize("name", ["left", "cleared", "record", "bookmark"])
def test_damage_to_one_kept_text_costs_no_other(name):
    tab = Tab().upload(TABLE).set(k=2)
    tab.kept[name] = "{"
    assert (restarted(tab).shown.k, tab.link["data"]) == (2, "upload")


def test_a_mistyped_link_leaves_the_earlier_scene():
    tab = restarted(Tab("data=iris&k=17"), "data=irs")
    assert tab.notices
    assert restarted(tab).shown.k == 17


def test_an_upload_that_finds_no_room_on_reload_is_there_on_the_next(monkeypatch):
    tab = Tab().upload(TABLE).set(k=2)
    with monkeypatch.context() as patch:
        patch.setattr("knnviz.scene.budget._SMALL", 0)
        patch.setattr(BUDGET, "limit", 0)
        tab = restarted(tab)
        assert BUDGET.refusal in tab.notices
    assert restarted(tab).shown.k == 2


def test_the_same_file_again_keeps_its_settings_and_edits():
    tab = Tab().upload(TABLE).set(k=2, tool="add").do("enter").control("data", "wine").upload(TABLE)
    assert (tab.shown.k, len(tab.shown.rows)) == (2, 6)


def test_a_table_from_a_link_leaves_the_upload_and_keeps_its_edits_in_the_link():
    link = query_string(carrying_keys(Tab().upload(OTHER).shown))
    tab = restarted(Tab().upload(TABLE).set(k=2), link).set(tool="add").do("enter")
    assert len(Tab(tab.parts["link"]).shown.rows) == len(restarted(tab).shown.rows) == 4
    tab = Tab(kept=tab.kept, resumes=True).control("data", "upload")
    assert (tab.shown.k, len(tab.shown.rows)) == (2, 5)


def test_a_second_table_stays_with_its_dataset():
    tab = Tab("", "data").upload(TABLE).upload(TABLE, "q.csv", "second")
    assert "q.csv" not in tab.control("data", "wine").text
    assert "q.csv" in tab.control("data", "upload").text


def test_pasted_text_that_is_refused_can_be_mended():
    assert "one lonely line</textarea>" in Tab("", "data").do("paste", value="one lonely line").html


def test_two_downloads_at_once_both_arrive():
    tab = Tab()
    tab.send({"do": "download", "what": "csv"}, {"do": "download", "what": "knnviz"})
    assert len(tab.settle().downloads) == 2


def test_a_shared_table_has_no_row_that_was_deleted():
    tab = Tab().upload(TABLE).set(q="9.5,8,mid", tool="delete").do("enter")
    keys = carrying_keys(tab.shown)
    assert b"9.5" not in carried_file(keys["table"]).content
    assert len(Tab(query_string(keys)).shown.rows) == 4


def test_a_broken_table_link_leaves_the_earlier_one_and_back_returns_to_it():
    first, second = (carrying_keys(Tab().upload(table).shown) for table in (OTHER, TABLE))
    tab = Tab(query_string(first)).set(tool="add").do("enter")
    link = tab.parts["link"]
    tab = restarted(tab, query_string(second | {"read": "{"})).control("data", "linked")
    assert len(tab.shown.rows) == 4
    tab = restarted(tab, query_string(second))
    assert (len(tab.shown.rows), len(tab.do("back", link=link).shown.rows)) == (5, 4)


def test_a_second_table_outlasts_a_corrected_upload_but_not_an_unrelated_one():
    tab = Tab("", "data").upload(TABLE).upload(TABLE, "q.csv", "second")
    assert "q.csv" in tab.upload(TABLE + "3.5,2,low,a\n").text
    assert "q.csv" not in tab.upload(OTHER).text


def test_the_clicker_reveals_nothing_from_the_summary():
    assert Tab("lesson=vote&step=summary", "lessons").do("clicker", step=1).link["step"] == "summary"


def test_an_upload_that_was_replaced_comes_back_as_it_was():
    tab = Tab().upload(TABLE).set(k=2, tool="add").do("enter").upload(OTHER, "other.csv")
    assert tab.notices == ["This replaces t.csv. Upload that again to have it back as it was."]
    tab = restarted(tab).upload(TABLE)
    assert (tab.shown.k, len(tab.shown.rows)) == (2, 6)


@pytest.mark.parametrize("leaves", [False, True])
def test_edits_do_not_land_on_other_rows_of_a_teachers_changed_table(leaves):
    before, after = (make_course(File("t.csv", t.encode())) for t in (TABLE, TABLE.replace("1.5,4", "0.5,4")))
    tab = Tab(course=before).set(tool="delete").do("enter")
    link, kept = tab.parts["link"], (tab.control("data", "iris") if leaves else tab).kept
    for course, rows in [(before, 4), (after, 5)]:
        assert len(Tab(link, course=course).shown.rows) == rows
        assert len(Tab(kept=kept, resumes=True, course=course).control("data", "served").shown.rows) == rows


def test_a_slide_of_an_upload_carries_its_table():
    button = re.search(r"""data-local="embed"[^>]*data-with='([^']*)'""", Tab().upload(TABLE).html)
    assert len(Tab(query_string(json.loads(button[1]))).shown.rows) == 5


def test_a_mistyped_control_is_named():
    assert "no control “Metric”" in Tab("bare=1&controls=scaling,Metric").text


def test_a_click_that_waited_for_a_restart_still_counts():
    """It was aimed at a picture that another process made."""
    code = "from tests.ui.tab import Tab; print(Tab('data=toy').reply['subject'])"
    earlier = subprocess.check_output([sys.executable, "-c", code], text=True, cwd=Path(__file__).parents[2]).strip()
    assert Tab("data=toy").do("press", x=0.5, y=0.25, within=earlier).link["q"] == "0.5,0.25"
