import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.strokes import DIGITS, drawn
from tests.tables import test_images as files

PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


def on_pad(app, digit):
    box = app.page.locator("#pad").bounding_box()
    return [
        (stroke * box["width"] + (box["x"], box["y"])).tolist() for stroke in drawn(DIGITS[digit][0], 0.7, 0.1, 0.15)
    ]


def trace(app, stroke):
    app.page.mouse.move(*stroke[0])
    app.page.mouse.down()
    for place in stroke[1:]:
        app.page.mouse.move(*place)


def reads(app, digit):
    expect(app.settle().result).to_have_attribute("data-prediction", str(digit))


def test_the_neighbours_follow_the_mouse_and_the_ink_goes_with_its_query(app):
    pad = app.open("?data=digits").page.locator("#pad")
    trace(app, on_pad(app, 2)[0])
    reads(app, 2)  # while the button is still down
    expect(app.page.get_by_test_id("knn-thumbnails").get_by_role("button")).to_have_text(["2"] * 3)
    app.page.mouse.up()
    app.press("Shift one pixel right")
    expect(pad).to_have_attribute("data-inked", "")
    app.press("Clear")
    assert not any(app.query)
    trace(app, on_pad(app, 0)[0])
    app.page.mouse.up()
    reads(app, 0)
    app.press("Example")
    expect(pad).not_to_have_attribute("data-inked", "")
    assert app.query == files.DIGITS.data[0].tolist()


def test_the_ink_outlasts_another_page_and_a_reload(app):
    trace(app.open("?data=digits"), on_pad(app, 2)[0])
    app.page.mouse.up()
    reads(app, 2)
    app.go("Data")
    app.go("Explore")
    expect(app.page.locator("#pad")).to_have_attribute("data-inked", "")
    app.page.reload()
    expect(app.settle().page.locator("#pad")).to_have_attribute("data-inked", "")


def test_a_finger_draws_without_scrolling(new_app):
    app = new_app(**PHONE).open("?data=digits")
    touch, before = app.page.context.new_cdp_session(app.page), app.page.locator("#pad").bounding_box()
    for place, (x, y) in enumerate(on_pad(app, 6)[0]):
        event = {"type": "touchMove" if place else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        touch.send("Input.dispatchTouchEvent", event)
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    reads(app, 6)
    assert app.page.locator("#pad").bounding_box() == before
    expect(app.page.get_by_test_id("knn-thumbnails")).to_be_in_viewport()


def test_the_keyboard_draws(app):
    app.open("?data=digits").page.locator("#pad").focus()
    for key in ["Space", *["ArrowRight"] * 6, *["ArrowDown+ArrowLeft"] * 5, "Space"]:
        app.page.keyboard.press(key)
    expect(app.page.locator("#pad-keys")).to_be_visible()
    reads(app, 7)
    app.page.keyboard.press("Delete")
    assert not any(app.query)


def test_a_shift_and_a_worked_distance(app):
    before = np.reshape(app.open("?data=digits").query, (8, 8))
    app.press("Shift one pixel right")
    assert np.array_equal(np.reshape(app.query, (8, 8))[:, 1:], before[:, :-1]) and app.link["shift"] == "1,0"
    app.press("Shift it back")
    assert app.query == before.ravel().tolist()
    app.page.get_by_test_id("knn-thumbnails").get_by_role("button").nth(1).click()
    expect(app.page.get_by_test_id("knn-worked").locator("img")).to_have_count(3)


def test_a_drag_morphs_the_digit_and_the_sidebar_leaves_the_plane(app):
    image = app.open("?data=digits").page.locator("#seen img")
    before = image.get_attribute("src")
    app.drag((0, 0), (20, 5))
    assert image.get_attribute("src") != before
    app.choose("Across", "r4c4")
    assert app.link["axes"].startswith("r4c4,")
    app.choose("Across", "Principal component 1")
    assert app.link["axes"] == "component 1,component 2"


def test_a_mistake_is_an_image_and_replays(app):
    rows = app.open("choose-k?data=digits").page.get_by_test_id("knn-mistakes").locator("tbody tr")
    expect(rows.locator("img")).to_have_count(21)
    source = rows.first.locator("img").get_attribute("src")
    rows.first.get_by_role("button").click()
    expect(app.page.locator("#seen img")).to_have_attribute("src", source)


def test_an_upload_is_drawn_on_and_overruled(app):
    app.open().upload(files.csv(np.column_stack([files.DIGITS.target[:400], files.large(400)])))
    trace(app, on_pad(app, 2)[0])
    app.page.mouse.up()
    reads(app, 2)
    app.go("Data")
    expect(app.page.get_by_test_id("knn-samples").locator("img")).to_have_count(12)
    app.page.get_by_label("Each row is").select_option("0")
    expect(app.page.get_by_test_id("knn-samples")).to_have_count(0)


@pytest.mark.parametrize("options", [{}, {"color_scheme": "dark", **PHONE}])
def test_nothing_serious_for_axe_and_nothing_too_wide(new_app, options):
    app = new_app(**options)
    for link in ("?data=digits&worked=1&shift=1,0", "data?data=digits"):
        found = Axe().run(app.open(link).page, context=".knn").response["violations"]
        assert not [each["id"] for each in found if each["impact"] in ("serious", "critical")]
        assert app.page.locator(".knn").evaluate("root => root.scrollWidth <= root.clientWidth + 1")


def test_the_pad_outlives_a_stroke_that_the_presenter_view_interrupts(app):
    trace(app.open("?data=digits"), on_pad(app, 2)[0])
    app.page.keyboard.press("f")
    app.settle().page.mouse.up()
    app.settle().page.keyboard.press("f")
    app.settle().press("Clear")
    trace(app, on_pad(app, 0)[0])
    app.page.mouse.up()
    reads(app, 0)
    assert app.plot.evaluate("({plot}) => plot.layers.regions.length && !plot.stale.has('regions')")
