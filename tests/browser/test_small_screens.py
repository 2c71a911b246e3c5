"""What matters is in sight in a slide's frame, on a small laptop and on a phone."""

import pytest
from playwright.sync_api import expect


def sized(new_app, width, height):
    return new_app(viewport={"width": width, "height": height})


@pytest.mark.parametrize(
    ("link", "parts"),
    [
        ("lessons?lesson=units&step=1&revealed=1", ["#main", "#k-slider", "#next"]),
        ("lessons?lesson=splits&step=1&revealed=1", ["#study-chart", "#k-slider", "#next"]),
        ("choose-k?data=iris", ["#curve", "#k-slider", "#best"]),
        ("?data=digits", ["#pad", ".cards", "#k-slider", "#verdict"]),
    ],
)
def test_a_bare_page_fits_the_smallest_frame(new_app, link, parts):
    page = sized(new_app, 480, 320).open(f"{link}&bare=1").page
    for part in parts:
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert page.locator(parts[0]).bounding_box()["height"] > (140 if "digits" in link else 270)


def test_the_trees_controls_fit_the_smallest_frame(new_app):
    page = sized(new_app, 480, 320).open("distances?bare=1&topic=tree").page
    for control in (page.get_by_role("button", name="Result"), page.locator("#tree-k")):
        expect(control).to_be_in_viewport(ratio=0.99)


def test_the_digits_leave_the_plot_room_on_a_small_laptop(new_app):
    page = sized(new_app, 1024, 650).open("?data=digits").page
    for part in ("#pad", ".cards", "#main", "#k-slider", "#verdict"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)
    assert min(page.locator("#main").evaluate("({plot}) => [plot.box.width, plot.box.height]")) > 230


def test_a_phone_shows_the_answer_for_ones_own_table_without_scrolling(app):
    app.open().upload("size,mass,age,kind\n1,2,3,a\n2,1,4,a\n8,9,5,b\n9,7,1,b\n7,7,2,b\n3,3,6,a\n4,4,4,\n")
    app.page.set_viewport_size({"width": 390, "height": 664})
    expect(app.settle().result.locator(".prediction")).to_be_in_viewport(ratio=1)
