"""Taking lessons: tries, ticks, the last page, and a lesson's own table."""

import json
import re

import pytest

from knnviz.hosts.threads import SCHEDULER
from knnviz.lessons.library import CHARTS, built_in_lessons
from knnviz.ui.controls import controls
from knnviz.ui.course import Course
from knnviz.ui.explorer import Explorer
from knnviz.ui.pages.lessons.summary import right_answer
from knnviz.ui.pages.lessons.views import VIEWS
from tests.ui.tab import Tab

STEPS = [(key, number) for key, lesson in built_in_lessons().items() for number in range(1, len(lesson.steps) + 1)]


def at(lesson, step=1):
    return Tab(f"lesson={lesson}&step={step}", "lessons")


def ticked(tab):
    return [key for each in controls(tab.explorer.session) for key, title in each.choices if "✓" in title]


def test_every_chart_has_a_view():
    assert set(CHARTS) == set(VIEWS)


@pytest.mark.parametrize(("lesson", "number"), STEPS)
def test_no_step_shows_its_answer_before_the_reveal(lesson, number):
    tab, step = at(lesson, number), built_in_lessons()[lesson].steps[number - 1]
    assert not re.search(r'class="ribbon|knn-score|class="near"|knn-(ratios?|by-dimensions|step|typed)"', tab.html)
    assert ("knn-curve" in tab.html) == (step.show == "curve")
    assert not re.search(
        "<input", re.sub(r'<input id="number"|<div id="inert-dial".*?</div>', "", tab.html, flags=re.S)
    )
    assert tab.parts.get("main.mistakes", []) == []
    assert "misclassified" not in json.dumps(tab.parts.get("main.frame"))
    verdict = re.search(r'<section class="verdict".*?</section>', tab.html, re.DOTALL)
    assert bool(verdict) == bool(tab.parts.get("main.regions"))
    if verdict:  # it must be about another scene than the question is, and not hold the answer by chance
        assert step.then or step.score or step.chart != "picture"
        headline = re.sub("<[^>]*>", " ", verdict[0].partition('class="bars"')[0])  # the bars name every class
        assert not re.search(rf"\b{re.escape(right_answer(step))}\b", headline)
    assert right_answer(step) in tab.do("reveal").text


@pytest.mark.parametrize("lesson", ["vote", "flip", "by-hand", "outlier"])
def test_the_ribbon_waits_while_the_next_step_asks_about_another_k(lesson):
    assert 'class="ribbon' not in at(lesson).do("reveal").html
    assert 'class="ribbon' in at(lesson, len(built_in_lessons()[lesson].steps)).do("reveal").html


@pytest.mark.parametrize(
    ("lesson", "number", "action", "fields", "text"),
    [
        ("shapes", 4, "arrow", {"step": [0, 1], "far": False}, "before the turn it was 8"),
        ("curse", 2, "point", {"point": "b", "value": "(5, 5, 5)"}, "= 9"),
        ("cost", 1, "walk", {}, "cuts the cell at y = 4"),
        ("cost", 2, "enter", {}, "The nearest is (2, 3), at 1.803"),
        ("code", 1, "press", {"x": 7, "y": 1}, "returns [2, 1, 3, 4, 0]"),
    ],
)
def test_another_pages_view_is_live_only_after_the_reveal(lesson, number, action, fields, text):
    tab = at(lesson, number)
    asked = tab.shown.scene
    assert tab.do(action, **fields).shown.scene == asked
    assert text in tab.do("reveal").do(action, **fields).text
    assert text not in tab.do("reveal").text


def on_a_phone(lesson, step):
    tab = at(lesson, step)
    tab.sizes["main"] = (300, 300)
    return tab.do("reveal").parts


def test_the_stars_label_gives_way_to_a_neighbour():
    labels = [
        [mark for mark in on_a_phone("vote", step)["main.overlay"] if "new point" in str(mark)] for step in (1, 3)
    ]
    assert [label["offset"][1] > 0 for (label,) in labels] == [True, False]


def test_hatching_has_a_key_only_where_an_area_is_tied():
    regions = [json.dumps(on_a_phone(lesson, 1)["main.regions"]) for lesson in ("outlier", "ties")]
    assert ["tied vote" in each for each in regions] == [False, True]


def test_a_wrong_number_gets_advice_and_only_the_first_answer_counts():
    tab = at("by-hand").do("number", value="root two")
    assert tab.notices == ["Type a number, such as 2.5, not “root two”."]
    assert "2 is too high. Row 5 differs" in tab.do("number", value="2").text
    assert "Close, but it must be within 0.02" in tab.do("number", value="1.45").text
    tab = tab.reloaded().do("number", value="1,41")
    assert "✓ Right: 1.414" in tab.text
    tab.do("step", lesson="by-hand", step=2).do("number", value="1.7").do("step", lesson="by-hand", step=3).do("reveal")
    tab.do("step", lesson="by-hand", step=3).do("reveal", choice=1)  # after seeing the answer
    text = tab.control("summary", "summary").reloaded().text
    assert "from the star? 2 Not quite. The answer: 1.414" in text
    assert "1.7 ✓ Right" in text
    assert "– Not answered. The answer: Red" in text
    assert "Right at the first try: 1 of 2" in text


def test_the_last_page_keeps_an_open_questions_answer_to_itself():
    assert "1.414" not in at("by-hand").do("number", value="2").control("summary", "summary").html


def test_a_click_is_judged_where_the_star_is_and_stays_there():
    tab = at("shapes", 3).do("enter")
    assert tab.notices[0].startswith("Move the star first")
    tab.do("press", x=8, y=6).do("enter")
    assert "Not here: the prediction with Euclidean is B and the prediction with Manhattan is B." in tab.text
    assert (tab.shown.scene.q, "knn-result" in tab.html) == (("8", "6"), False)
    tab = tab.do("press", x=3, y=9).do("enter").reloaded()
    assert "✓ Right: that is such a place Euclidean says B and Manhattan says A" in tab.text
    assert tab.do("press", x=1, y=1).do("reveal").shown.scene.q == ("3", "9")
    assert "(8, 6) Not quite" in tab.control("summary", "summary").text


def test_a_lesson_is_ticked_once_every_step_is_done_and_until_it_is_forgotten():
    tab = at("outlier").do("reveal", choice=0).do("step", lesson="outlier", step=2).do("number", value="2")
    assert ticked(tab) == []
    tab = tab.do("number", value="3").reloaded()
    assert (ticked(tab), ticked(at("outlier"))) == (["outlier"], [])
    assert ticked(tab.control("summary", "summary").do("forget").reloaded()) == []


def test_a_lessons_table_opens_in_explore_beside_the_upload_and_survives_a_reload():
    tab = Tab().upload("a,b,c\n1,2,x\n3,4,y\n5,7,x\n").go("lessons").do("step", lesson="by-hand", step=3).do("explore")
    tab = tab.set(k=1).reloaded()
    assert (tab.link["data"], tab.shown.explanation.prediction) == ("lesson:by-hand", "Green")
    assert Tab(tab.parts["link"]).shown.explanation.radius == pytest.approx(2**0.5)
    assert all("knn-refusal" not in tab.go(page).html for page in ("data", "choose-k", "distances", "explore"))
    assert tab.control("data", "upload").shown.rows.features == ["a", "b"]
    assert Tab("data=lesson:gone").notices == ["There is no lesson “gone” with a table here."]


def test_the_shell_lists_the_lectures_with_one_lesson_chosen():
    explorer = Explorer(Course(), SCHEDULER, shell=True)
    explorer.session.open({"lesson": "units"})
    message = {"id": "1", "page": "lessons", "sizes": {}, "actions": []}
    shell = json.loads(explorer.turn([json.dumps(message)]))["parts"]["shell"]
    assert re.findall("<legend>(.*?)<", shell) == ["First lecture", "Second lecture", "At the end"]
    assert re.findall(r'value="(\w+)"[^>]* checked', shell) == ["units"]


def test_a_named_number_counts_and_a_pair_costs_no_try():
    tab = Tab("lesson=cost&step=1", "lessons").do("number", value="(7,2)")
    assert "Type a number" in tab.text and not tab.explorer.session.record.first
    assert tab.do("number", value="x = 7").link["revealed"] == "1"


def test_opening_a_lesson_in_explore_names_the_settings_that_it_replaces():
    tab = Tab("data=iris&k=17&metric=manhattan", "lessons").do("step", lesson="underfitting", step=3)
    assert "k = 17 and Manhattan" in tab.do("explore").text
