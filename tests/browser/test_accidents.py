"""Reloads, Back, lost connections and slips of the hand lose nothing."""

import re
import time
from random import Random

import numpy as np
import pytest
from playwright.sync_api import expect

TABLE = "size,mass,grade,kind\n1.5,4,low,a\n2.5,3,high,a\n9.5,8,mid,b\n8.5,9,low,b\n7.5,7,mid,b\n3,3.5,low,a\n"
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def test_a_pasted_table_with_its_edits_outlives_a_reload_and_leaves_nothing_behind(app):
    app.open("data").page.locator("#paste-text").fill(TABLE)
    app.press("Open this table")
    app.go("Explore")
    app.menu("View")
    app.press("Edit the points")
    app.click_at(5, 5)
    picture, address = app.picture(), app.page.url
    app.page.reload()
    assert np.array_equal(app.picture(), picture)
    assert app.page.evaluate("[localStorage, document.cookie].map(JSON.stringify).join()").count("knnviz") == 0
    next_person = app.page.context.new_page()
    next_person.goto(address)
    expect(next_person.get_by_test_id("knn-awaiting")).to_be_visible()


def test_a_drawing_outlives_another_dataset_a_reload_and_back(app):
    app.open("?data=blank")
    for position in [(2, 2), (8, 3), (4, 7)]:
        app.click_at(*position)
    drawing = app.link["edits"]
    app.choose("Dataset", "Iris")
    assert app.link["data"] == "iris"
    app.page.reload()
    app.settle().choose("Dataset", "Blank canvas")
    assert app.link["edits"] == drawing
    app.page.go_back()
    expect(app.page.locator(".hint")).to_contain_text("flowers")
    app.page.go_forward()
    expect(app.page.locator("#edit-bar")).to_be_visible()
    assert app.link["edits"] == drawing
    undo = app.page.locator("#undo").bounding_box()
    app.press("Clear edits")
    assert app.page.locator("#undo").bounding_box() == undo
    app.press("Undo")
    assert app.link["edits"] == drawing


def test_back_returns_to_the_lessons_step_even_after_a_reload(app):
    app.open("lessons?lesson=ties&step=1").press("Show me")
    app.page.get_by_role("button", name="Next", exact=True).dblclick(delay=60)
    assert app.link == {"lesson": "ties", "step": "2"}
    app.page.go_back()
    assert app.link == {"lesson": "ties", "step": "1", "revealed": "1"}
    app.page.go_forward()
    app.settle().press("Open in Explore")
    expect(app.page.locator("#explore-bar")).to_be_visible()
    assert app.link["q"] == "4.7,1.7"
    app.page.reload()
    assert app.link["q"] == "4.7,1.7"
    app.page.go_back()
    expect(app.page.get_by_test_id("knn-lesson")).to_be_visible()
    assert app.link == {"lesson": "ties", "step": "2"}


def test_back_from_another_page_keeps_what_was_changed_there(app):
    app.open("?data=wine").go("Choose k")
    app.press("k = 1")
    app.page.go_back()
    expect(app.result).to_have_attribute("data-k", "1")
    assert app.link["k"] == "1"


def test_quick_backs_keep_the_history_and_a_button_adds_one_entry(app):
    app.open("?data=toy")
    entries = app.page.evaluate("history.length")
    app.press("Start lesson 1")
    assert (app.link["lesson"], app.page.evaluate("history.length")) == ("vote", entries + 1)
    for page in ("Choose k", "Data"):
        app.go(page)
    app.page.evaluate("[0, 170, 340].forEach((pause) => setTimeout(() => history.back(), pause))")
    expect(app.page.locator("#explore-bar")).to_be_visible()
    app.settle().page.evaluate("history.go(3)")
    expect(app.page.get_by_test_id("knn-columns")).to_be_visible()


def test_an_emptied_k_box_changes_nothing(app):
    box = app.open("?data=wine&k=21").page.get_by_label("k, typed")
    box.fill("")
    box.press("Enter")
    assert (app.link["k"], box.input_value()) == ("21", "21")


def test_a_sweep_stops_at_a_change_of_dataset_and_one_menu_closes_the_others(app):
    app.open("?data=wine&k=1").page.locator(".play").click()
    expect(app.result).not_to_have_attribute("data-k", "1")
    app.choose("Dataset", "Iris")
    app.page.wait_for_timeout(900)
    assert (app.link["data"], app.link["k"]) == ("iris", "5")
    for name in ("View", "Share"):
        app.page.locator(".knn summary", has_text=name).press("Enter")
    expect(app.page.locator("details.menu[open]")).to_have_id("share-menu")


def test_the_close_up_ignores_clicks_and_closes_at_its_cross(app):
    app.open("?data=iris&q=1.45,0.25")
    plot = app.page.get_by_test_id("knn-plot")
    inset = plot.evaluate("element => element.plot.inset")
    plot.click(position={"x": inset["x"] + 40, "y": inset["y"] + 90})
    assert app.query == [1.45, 0.25]
    plot.click(position={"x": inset["x"] + inset["width"] - 13, "y": inset["y"] + 13})
    assert (app.link["inset"], app.query) == ("0", [1.45, 0.25])


def test_a_refusal_far_down_the_page_stands_beside_its_control(app):
    app.open("data?data=adult").page.get_by_label("Role of native-country").select_option("Number")
    expect(app.page.get_by_role("row", name="native-country").get_by_test_id("knn-notice")).to_be_in_viewport()
    expect(app.page.get_by_label("Role of native-country")).to_have_value("category")


def test_on_a_phone_a_lessons_picture_lets_the_page_scroll(new_app):
    app = new_app(**PHONE).open("lessons?lesson=vote&step=1&revealed=1")
    plot, query = app.page.get_by_test_id("knn-plot"), app.query
    before = plot.bounding_box()
    touch = app.page.context.new_cdp_session(app.page)
    for kind, rise in [("touchStart", 0), *(("touchMove", 15 * n) for n in range(1, 9)), ("touchEnd", None)]:
        points = [] if rise is None else [{"x": 200, "y": before["y"] + 200 - rise}]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert app.query == query
    assert plot.bounding_box()["y"] < before["y"] - 50


@pytest.mark.app_only
def test_on_a_phone_a_refusal_shows_in_the_open_sidebar(new_app):
    app = new_app(**PHONE).open("?data=toy")
    app.page.get_by_test_id("stExpandSidebarButton").click()
    app.upload("x,kind\n1,a\n")
    expect(app.refusal).to_be_in_viewport()
    expect(app.refusal).to_contain_text("only one row")


def test_the_plot_draws_without_the_canvas_reset_that_older_safari_lacks(new_app):
    old, new = new_app(), new_app()
    old.page.add_init_script("delete CanvasRenderingContext2D.prototype.reset")
    old.open("?data=toy").click_at(0.5, 0.5)
    assert np.array_equal(old.picture(), new.open("?data=toy&q=" + old.link["q"]).picture())


def test_the_plot_follows_a_change_of_theme_at_once(app):
    ink = "({plot}) => plot.stage.theme.ink"
    light = app.open().plot.evaluate(ink)
    app.page.emulate_media(color_scheme="dark")
    app.page.wait_for_function(f"(element) => ({ink})(element) !== {light!r}", arg=app.plot.element_handle())
    assert app.plot.evaluate(ink) == "#eceef5"


def test_however_quick_back_and_forward_are_the_sidebar_and_the_history_hold(app):
    """Each hop interrupts the work on the one before."""
    hop = """async (hops) => {
        for (const [entries, pause] of hops) {
            await new Promise((arrive) => (addEventListener("popstate", arrive, { once: true }), history.go(entries)));
            await new Promise((go) => setTimeout(go, pause));
        }
    }"""
    datasets, place, random = [("iris", "Iris"), ("wine", "Wine"), ("penguins", "Palmer Penguins")], 2, Random(1)
    app.open().choose("Dataset", "Wine")
    app.choose("Dataset", "Palmer Penguins")
    app.page.wait_for_url("**data=penguins*")
    for _ in range(8):
        hops = []
        for _ in range(3):
            to = random.choice([other for other in range(3) if other != place])
            hops.append((to - place, random.choice([0, 20, 40, 60, 100, 200, 450])))
            place = to
        app.page.evaluate(hop, hops)
        app.settle().expect_choice("Dataset", datasets[place][1])
        assert app.link["data"] == datasets[place][0]


def test_the_keyboard_carries_on_in_the_page_when_its_button_has_gone(app):
    app.open("?data=iris&how=4").page.get_by_role("button", name="Done").press("Enter")
    expect(app.page.locator("#explore-bar")).to_be_visible()
    expect(app.page.locator(".knn button:focus")).to_be_visible()


def test_a_second_upload_renames_the_dataset(app):
    app.open().upload(TABLE, "first.csv")
    app.expect_choice("Dataset", "Your file: first.csv")
    app.upload(TABLE + "4,4,low,a\n", "second.csv")
    app.expect_choice("Dataset", "Your file: second.csv")


def test_a_number_out_of_range_is_put_back_with_the_reason(app):
    box = app.open("?data=toy&metric=minkowski&p=3").sidebar.get_by_role("spinbutton", name="p", exact=True)
    box.fill("0")
    box.press("Enter")
    expect(app.refusal).to_be_visible()
    box.blur()
    expect(box).to_have_value(re.compile(r"^3(\.0+)?$"))


@pytest.mark.app_only
def test_on_a_phone_the_tap_that_closes_the_sidebar_leaves_the_query(new_app):
    app = new_app(**PHONE).open("?data=toy")
    query, plot = app.query, app.plot.bounding_box()
    place = (plot["x"] + plot["width"] - 20, plot["y"] + plot["height"] / 2)
    app.page.get_by_test_id("stExpandSidebarButton").tap()
    expect(app.sidebar).to_have_attribute("data-collapsed", "false")
    app.page.touchscreen.tap(*place)
    expect(app.sidebar).to_have_attribute("data-collapsed", "true")
    assert app.query == query
    app.page.wait_for_function("!document.getAnimations().length")
    app.page.touchscreen.tap(*place)
    assert app.query != query


def test_a_half_typed_table_outlives_other_pages_and_a_reload(app):
    box = app.open("data").page.locator("#paste-text")
    box.fill(TABLE[:30])
    for page in ("Explore", "Data"):
        app.go(page)
    expect(box).to_have_value(TABLE[:30])
    for _ in range(2):
        app.page.reload()
        app.settle()
        expect(box).to_have_value(TABLE[:30])


def test_typed_test_rows_can_be_mended(app):
    box = app.open("choose-k?data=toy&test_table=1").page.locator("#paste-second-text")
    box.fill(rows := "x,y,class\n1,2,A\n2,oops,B\n0,0,A")
    app.press("Test on these rows")
    expect(box).to_have_count(0)
    app.press("Use another")
    expect(box).to_have_value(rows)


def test_the_keyboard_carries_on_in_the_page_that_a_button_opens(app):
    app.open("?data=toy").page.get_by_role("button", name="Start lesson 1").press("Enter")
    expect(app.page.get_by_test_id("knn-lesson")).to_be_visible()
    app.settle().page.wait_for_timeout(500)  # Streamlit follows with its own change of page
    expect(app.page.locator(".knn button:focus")).to_be_visible()


def test_a_slow_reload_keeps_the_change_that_had_yet_to_reach_the_address(app):
    box = app.open("?data=wine&k=9").page.get_by_label("k, typed")
    app.page.route(lambda url: "data=wine" in url, lambda route: (time.sleep(0.8), route.continue_()), times=1)
    box.press("ArrowUp")
    earlier = app.page.wait_for_function("location.search.includes('k=10') && location.href").json_value()
    box.press("ArrowUp")
    app.page.wait_for_selector('[data-k="11"]')
    app.page.reload()
    assert app.link["k"] == "11"
    app.page.goto(earlier)  # opened as a link, it means what it says
    assert app.link["k"] == "10"
