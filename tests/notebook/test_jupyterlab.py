"""The example notebook in JupyterLab. The tests share its two widgets: 0 is `widget`, and 1 is a regression."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

EXAMPLE = Path(__file__).parents[2] / "examples" / "explore.ipynb"
BROWSER_STATE = "[location.href, history.length, Object.keys(sessionStorage), Object.keys(localStorage)]"


def result(widget):
    return widget.get_by_test_id("knn-result")


def set_k(widget, k):
    field = widget.locator(".k input")
    field.fill(str(k))
    field.press("Enter")


def click(widget, x, y):
    plot = widget.locator("[data-plot=main]")
    box, ((left, right), (bottom, top)) = plot.evaluate("({ plot }) => [plot.box, plot.view]")
    across, down = (x - left) / (right - left), (top - y) / (top - bottom)
    plot.click(position={"x": box["x"] + box["width"] * across, "y": box["y"] + box["height"] * down})


def test_the_example_runs_and_stores_no_outputs(lab):
    expect(lab.page.locator(".jp-OutputArea-output")).to_have_count(3)
    expect(lab.page.locator(".jp-OutputArea-output").nth(1)).to_contain_text("Adelie")
    assert not any(cell.get("outputs") for cell in json.loads(EXAMPLE.read_text("utf-8"))["cells"])


def test_python_follows_the_controls_and_the_other_widget_does_not(lab):
    widget, other, state = lab.settled(0), result(lab.settled(1)).inner_text(), lab.page.evaluate(BROWSER_STATE)
    click(widget, 54, 188)
    widget.locator("#control-metric").select_option("manhattan")
    set_k(widget, 11)
    expect(result(lab.settled(0))).to_contain_text("Chinstrap")
    answer = lab.python("model = widget.model; print(model.k, model.metric, *model.predict(widget.query))")
    assert answer == "11 manhattan Chinstrap"
    assert json.loads(lab.python("print(list(widget.query))")) == pytest.approx([54, 188], abs=0.5)
    assert result(lab.settled(1)).inner_text() == other
    lab.widgets.nth(1).get_by_text("Metric", exact=True).click()
    expect(lab.widgets.nth(1).locator("#control-metric")).to_be_focused()
    assert lab.page.evaluate(BROWSER_STATE) == state


def test_each_widget_draws_its_chart_and_keeps_its_lesson(lab):
    for number in (0, 1):
        expect(lab.go(number, "Choose k").locator("#curve .scatterlayer .trace").first).to_be_attached()
    for number in (0, 1):
        lab.go(number, "Lessons").get_by_role("radio").nth(number + 1).check()
    for number in (0, 1):
        expect(lab.settled(number).get_by_role("radio").nth(number + 1)).to_be_checked()
    for number in (0, 1):
        lab.go(number, "Explore")


def test_keys_belong_to_whatever_has_the_focus(lab):
    page, widget, cells = lab.page, lab.settled(0), lab.page.locator(".jp-Notebook .jp-Cell")
    cells.first.click()
    page.keyboard.press("f")
    expect(page.locator(".presenting")).to_have_count(0)
    click(widget, 45, 190)
    before = result(lab.settled(0)).get_attribute("data-query")
    for key in ("a", "b", "d", "d", "x", "ArrowDown"):
        page.keyboard.press(key)
    expect(result(widget)).not_to_have_attribute("data-query", before)
    expect(cells).to_have_count(6)
    page.keyboard.press("f")
    expect(widget.locator("[data-bare]")).to_be_attached()
    for corner in ("5, 5", "innerWidth - 5, innerHeight - 5"):
        assert page.evaluate(f"document.elementFromPoint({corner}).matches('.presenting, .presenting *')")
    page.keyboard.press("f")
    expect(widget.locator("#explore-bar")).to_be_visible()


def press(lab, name):
    lab.widgets.first.get_by_role("button", name=name).first.click()
    return lab.settled(0)


def open_lesson(lab, title):
    lab.go(0, "Lessons").get_by_role("radio", name=title).check()
    return lab.settled(0)


def is_whole(element):
    return element.evaluate("each => each.scrollWidth <= each.clientWidth && each.scrollHeight <= each.clientHeight")


def test_ctrl_s_in_the_widget_saves_the_notebook(lab):
    click(lab.settled(0), 45, 195)
    with lab.page.expect_request(lambda request: request.method == "PUT" and "explore.ipynb" in request.url):
        lab.page.keyboard.press("Control+s")


def test_the_keys_stay_in_the_widget_when_the_pressed_button_goes(lab):
    lab.go(0, "Choose k")
    widget = press(lab, "Replay")
    expect(widget.locator("#explore")).to_be_visible()
    lab.page.keyboard.press("f")
    expect(widget.locator("[data-bare]")).to_be_attached()
    lab.page.keyboard.press("f")
    expect(widget.locator("#explore-bar")).to_be_visible()


def test_nothing_is_cut_off_at_the_default_size(lab):
    assert is_whole(lab.go(0, "Choose k").get_by_role("region", name="Confusion matrix"))
    lab.go(0, "Distances")
    assert is_whole(press(lab, "k-d tree").locator("#phases"))
    for menu in press(lab, "Compare").locator("#other select").all():
        width = menu.bounding_box()["width"]
        assert width >= menu.evaluate("menu => { menu.style.flex = 'none'; return menu.offsetWidth - 1 }")
    open_lesson(lab, "Pictures as points")
    assert is_whole(press(lab, "Show me").locator(".cards"))
    open_lesson(lab, "Many features")
    widget = press(lab, "Show me")
    button, plot = (widget.locator(each).bounding_box() for each in ("#fit", "#main"))
    assert abs(button["x"] + button["width"] / 2 - plot["x"] - plot["width"] / 2) > 150  # the axis's title is between
    lab.go(0, "Explore")
    lab.python("widget.height = 400")
    expect(widget).to_have_css("height", "400px")
    assert lab.settled(0).locator("#main").evaluate("({ plot }) => plot.box.height") > 170
    lab.python("widget.height = 640")


@pytest.mark.parametrize(("row", "says"), [("long,190", "needs numbers"), ("40,190", "predicted with")])
def test_what_comes_of_a_second_table_is_in_sight(lab, row, says):
    widget = lab.go(0, "Data")
    widget.locator("#second-input").evaluate("box => box.scrollIntoView({ block: 'end' })")
    content = f"bill length,flipper length\n{row}".encode()
    widget.locator("#second-file").set_input_files({"name": "new.csv", "mimeType": "text/csv", "buffer": content})
    expect(widget.get_by_text(says)).to_be_in_viewport(ratio=1)
    press(lab, "Remove this table")
    lab.go(0, "Explore")


def test_the_answers_are_printed(lab):
    summary = open_lesson(lab, "Your first answers").get_by_test_id("knn-summary")
    lab.page.emulate_media(media="print")
    expect(summary).to_be_in_viewport(ratio=1)
    lab.page.emulate_media(media="screen")
    lab.go(0, "Explore")


def test_it_follows_the_theme(lab):
    for theme in ("Dark", "Light"):
        lab.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        expect(lab.widgets.first.locator(".knn-shell")).to_have_css("color-scheme", theme.lower())
        expect(lab.page.locator("#jupyterlab-splash")).to_have_count(0)


def test_a_file_too_large_for_one_message_arrives(lab, tmp_path):
    text = "a,b,kind\n" + "".join(f"{row},{row % 7}{' ' * 9_000},{'uv'[row % 2]}\n" for row in range(1_000))
    (file := tmp_path / "large.csv").write_text(text)
    lab.settled(1).locator("#control-upload").set_input_files(file)
    expect(lab.widgets.nth(1).get_by_test_id("knn-headline")).to_contain_text("1,000 rows")


def test_a_reloaded_page_shows_the_work_so_far(lab):
    set_k(lab.settled(0), 13)
    before = result(lab.settled(0)).get_attribute("data-query")
    lab.command("docmanager:save")
    lab.page.reload()
    expect(result(lab.settled(0))).to_have_attribute("data-query", before)
    expect(lab.widgets.first.locator(".k input")).to_have_value("13")
    expect(lab.widgets.nth(1).get_by_test_id("knn-headline")).to_contain_text("1,000 rows")


def test_two_views_follow_each_other_and_close_together(lab):
    lab.settled(0).get_by_text("knnviz", exact=True).click()
    lab.command("notebook:create-output-view")
    expect(lab.widgets).to_have_count(3)
    first, second = lab.settled(0), lab.settled(2)
    for changed, following, k in ((first, second, 3), (second, first, 9)):
        set_k(changed, k)
        expect(following.locator(".k input")).to_have_value(str(k))
        assert lab.python("print(widget.model.k)") == str(k)
    lab.settled(0), lab.settled(2)
    lab.python("widget.close()")
    expect(lab.widgets).to_have_count(1)


def test_it_says_when_the_kernel_has_gone(lab):
    lab.page.evaluate("[...jupyterapp.shell.widgets('main')][0].sessionContext.shutdown()")
    lab.widgets.last.locator("[data-plot=main]").click()
    assert "Python does not answer" in lab.widgets.last.locator(".knn.offline").get_attribute("data-offline")
