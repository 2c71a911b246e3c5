"""The bare view, the presenter view, and what is handed out."""

import io
import re
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image
from playwright.sync_api import expect

SMALLEST_TEXT = """() => {
    const root = document.querySelector(".knn");
    const scale = root.getBoundingClientRect().height / root.offsetHeight;
    const hasText = (node) => [...node.childNodes].some((child) => child.nodeType === 3 && child.data.trim());
    const texts = [...root.querySelectorAll("*")].filter((node) => node.checkVisibility() && hasText(node));
    const sizes = texts.map((node) => parseFloat(getComputedStyle(node).fontSize) * scale);
    return Math.min(...sizes, ...window.fonts) / innerHeight;
}"""
NOTE_FONTS = """
    window.fonts = [];
    const fillText = CanvasRenderingContext2D.prototype.fillText;
    CanvasRenderingContext2D.prototype.fillText = function (...given) {
        const { a, b } = this.getTransform();
        window.fonts.push(parseFloat(this.font.match(/[\\d.]+px/)) * Math.hypot(a, b));
        return fillText.apply(this, given);
    };
"""


@pytest.mark.parametrize("size", [(480, 320), (900, 520)])
def test_a_bare_link_fills_its_frame_with_the_picture_k_the_vote_and_chosen_controls(new_app, size):
    app = new_app(viewport=dict(zip(("width", "height"), size, strict=True))).open("?data=toy&bare=1&controls=metric")
    for part in (app.result, app.page.get_by_test_id("knn-plot"), app.page.get_by_role("slider", name="k")):
        expect(part).to_be_in_viewport(ratio=1)
    expect(app.sidebar).to_be_hidden()
    app.page.locator("#bare").get_by_label("Metric").select_option("Manhattan")
    app.click_at(0.1, 0.1)
    expect(app.result).to_have_attribute("data-prediction", "A")
    assert {"metric": "manhattan", "bare": "1", "controls": "metric"}.items() <= app.link.items()


@contextmanager
def on_another_site(app, folder, html):
    """Yields the frame."""
    (folder / "index.html").write_text(html)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as slides:
        threading.Thread(target=slides.serve_forever, daemon=True).start()
        page = app.page.context.new_page()
        page.goto(f"http://localhost:{slides.server_port}/")
        try:
            yield page.frame_locator("iframe")
        finally:
            slides.shutdown()


def test_the_code_for_a_slide_works_in_a_frame_on_another_site(app, tmp_path):
    app.open("?data=toy&k=1").menu("Share")
    with on_another_site(app, tmp_path, app.copied("Copy the code for a slide")) as frame:
        expect(frame.locator("#bare [data-testid=knn-result]")).to_have_attribute("data-k", "1")


def test_the_sidebar_takes_a_file_in_a_frame_on_another_site(app, tmp_path):
    (tmp_path / "sides.csv").write_text("x,kind\n1,left\n2,left\n3,left\n8,right\n")
    with on_another_site(app, tmp_path, f'<iframe src="{app.address}/" width="1300" height="740"></iframe>') as frame:
        frame.locator('.knn[data-busy="false"]').wait_for(timeout=120_000)
        frame.get_by_label("Or upload a table").set_input_files(tmp_path / "sides.csv")
        expect(frame.get_by_test_id("knn-result")).to_have_attribute("data-prediction", "left")
        expect(frame.get_by_role("combobox", name="Predict")).to_be_visible()


def test_one_key_presents_with_large_type_and_exact_clicks(new_app):
    app = new_app(viewport={"width": 1920, "height": 1080})
    app.page.add_init_script(NOTE_FONTS)
    app.open("?data=iris").page.keyboard.press("f")
    expect(app.page.locator("#bare")).to_be_visible()
    app.settle().page.evaluate("window.fonts = []")
    app.page.keyboard.press("PageDown")
    app.click_at(4.87, 1.63)
    assert (app.query, app.link["k"]) == (pytest.approx([4.87, 1.63], abs=0.02), "6")
    assert app.page.evaluate(SMALLEST_TEXT) >= 0.025
    app.page.keyboard.press("f")
    expect(app.page.locator("#explore-bar")).to_be_visible()


def test_the_presenter_view_fits_the_screen_and_a_typed_k_keeps_the_clicker(app):
    app.open("?data=iris").page.keyboard.press("f")
    app.settle().page.get_by_role("spinbutton", name="k, typed").fill("9")
    app.page.keyboard.press("Enter")
    expect(app.result).to_have_attribute("data-k", "9")
    app.page.keyboard.press("PageDown")
    expect(app.result).to_have_attribute("data-k", "10")
    box, (width, height) = app.page.locator(".knn").bounding_box(), app.page.evaluate("[innerWidth, innerHeight]")
    assert (box["width"], box["height"]) == pytest.approx((width, height), abs=1)


def test_a_clicker_steps_through_a_lesson(app):
    app.open("lessons?lesson=vote&step=1").page.keyboard.press("f")
    app.settle()
    for key, step, revealed in [("PageDown", "1", "1"), ("PageDown", "2", None), ("PageUp", "1", "1")]:
        app.page.keyboard.press(key)
        assert (app.link["step"], app.link.get("revealed")) == (step, revealed)


def test_a_small_table_travels_in_its_link_only_when_asked(app, new_app):
    app.open().upload("name,size,mass,kind\nAda,1,2,01\nBo,2,1,01\nCy,8,9,02\nDi,9,7,02\nEd,7,7,02\nFay,3,3,01\n")
    app.click_at(7.5, 6)
    app.menu("Share")
    assert "table=" not in app.copied("Copy link")
    student = new_app().open("?" + app.copied("Share with the data").split("?")[1])
    assert student.query == app.query
    assert student.result.inner_text() == app.result.inner_text()
    student.go("Data")
    expect(student.page.get_by_test_id("knn-preview")).not_to_contain_text("Ada")


def test_the_png_and_the_saved_page_state_the_query_and_the_settings(app):
    app.page.add_init_script(NOTE_FONTS.replace("window.fonts.push(", "window.fonts.push(given[0], "))
    app.open("?data=iris&q=5,1.6&metric=manhattan&mistakes=1&units=petal width,10").menu("Share")
    assert Image.open(io.BytesIO(app.download("Picture as PNG"))).format == "PNG"
    written = " ".join(map(str, app.page.evaluate("window.fonts")))
    page = re.sub(r"\\u(....)", lambda code: chr(int(code[1], 16)), app.download("Web page").decode())
    for text in (written, page):
        assert all(part in text for part in ("petal length = 5, petal width = 1.6", "Manhattan", "petal width × 10"))
    assert '"shape":"x"' in page
