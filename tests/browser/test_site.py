"""What only the static site does."""

import gzip
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import rig

pytestmark = pytest.mark.site_only
ROOT = Path(__file__).parents[2]
LESSON = 'title = "Our fruit"\n[[step]]\nscene = "data=toy"\nask = "Which is it?"\nreveal = "That one."\n'


def hold_python(app):
    """Returns what lets it start."""
    app.page.add_init_script("""
        const post = Worker.prototype.postMessage;
        Worker.prototype.postMessage = function (setup) {
            Worker.prototype.postMessage = post;
            window.release = () => this.postMessage(setup);
        };""")
    return lambda: app.page.evaluate("release()")


def test_the_opening_picture_needs_no_python_and_an_early_click_counts(app):
    release = hold_python(app)
    app.page.goto(f"{app.address}/")
    expect(app.result).to_have_attribute("data-prediction", "setosa")
    expect(app.page.get_by_role("progressbar", name="Starting Python")).to_be_visible()
    app.page.mouse.click(*app.pixel(7.5, 3))
    release()
    assert app.query == pytest.approx([7.5, 3], abs=0.02)
    expect(app.result).to_have_attribute("data-prediction", "virginica")
    expect(app.page.get_by_test_id("knn-loading")).to_have_count(0)


@pytest.mark.parametrize("link", ["?data=wine", "?k=1", "lessons"])
def test_another_link_shows_no_picture_until_it_has_its_own(app, link):
    hold_python(app)
    app.page.goto(f"{app.address}/{link}")
    expect(app.page.get_by_test_id("knn-loading")).to_be_visible()
    expect(app.page.locator(".knn")).to_be_empty()


def test_little_is_fetched_at_first_and_the_rest_when_it_is_needed(app):
    def fetched():
        return {url.split("?")[0].rpartition("/")[2] for url in app.requests}

    app.open()
    sizes = [len(gzip.compress(app.page.request.get(url).body(), 6)) for url in set(app.requests) if url[:4] == "http"]
    assert 8e6 < sum(sizes) < 12e6
    later = {"plotly.js", "chardet.zip", "xlrd.zip", "wine.csv"}
    assert not fetched() & later
    app.page.context.set_offline(True)
    app.choose("Dataset", "Wine")
    expect(app.refusal).to_contain_text("wine.csv could not be fetched")
    app.page.context.set_offline(False)
    app.choose("Dataset", "Wine")
    app.upload("größe,art\n1,Bär\n2,Bär\n3,Bär\n9,Löwe\n".encode("utf-16"))
    expect(app.result).to_have_attribute("data-prediction", "Bär")
    app.upload((ROOT / "tests/tables/clean.xls").read_bytes(), "clean.xls")
    app.expect_choice("Dataset", "Your file: clean.xls")
    app.go("Choose k")
    assert fetched() >= later


def test_a_table_past_the_limits_is_pointed_to_the_app(app):
    app.open("?data=toy")
    for content, reason in [
        (b"1,a\n" * 5_300_000, "over the limit of 20 MB. Keep fewer rows or columns. The knnviz app"),
        (b"x,kind\n" + b"1.5,a\n2.5,b\n" * 50_001, "more than 100,000 rows"),
        (b"PAR1\0\0\0\0PAR1", "Parquet cannot be read here"),
    ]:
        app.upload(content)
        expect(app.notice).to_contain_text(reason)
    assert app.link["data"] == "toy"


def test_jobs_finish_in_a_browser_that_cannot_suspend_them(app):
    def without(route):
        source = "delete WebAssembly.Suspending; delete WebAssembly.promising;" + route.fetch().text()
        route.fulfill(body=source, content_type="text/javascript")

    app.page.context.route("**/worker.js*", without)
    app.open("?data=iris").click_at(1.5, 0.3)
    assert app.page.workers[0].evaluate("typeof WebAssembly.Suspending") == "undefined"
    expect(app.result).to_have_attribute("data-prediction", "setosa")
    expect(app.score).to_contain_text("145 of 150")


@pytest.mark.parametrize("missing", ["packages.zip", "pyodide.asm.wasm", "python_stdlib.zip"])
def test_a_failed_start_is_said(app, missing):
    app.page.context.route(f"**/{missing}*", lambda route: route.fulfill(status=404))
    app.page.goto(f"{app.address}/")
    expect(app.page.locator(".knn.offline")).to_have_attribute("data-offline", re.compile("could not start"))
    app.errors.clear()


def test_a_wheel_builds_a_teachers_site_under_a_path_that_ends_in_a_pages_name(new_app, tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "installed", "zip")
    (tmp_path / "fruit.csv").write_text("mass,width,kind\n1,2,</script>\n2,1,</script>\n8,9,fig\n9,8,fig\n")
    (tmp_path / "own").mkdir()
    (tmp_path / "own/fruit.toml").write_text(LESSON)
    here = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(tmp_path / "installed")}}
    words = ["fruit.csv", "-k", "3", "--lessons", "own"]
    with rig.serve_site(tmp_path / "www", *words, base="/my%20course/lessons", **here) as address:
        app = new_app(address).open()
        expect(app.result).to_have_attribute("data-k", "3")
        app.click_at(8, 7)
        expect(app.result).to_have_attribute("data-prediction", "fig")
        app.go("Lessons")
        app.sidebar.get_by_text("Our fruit").click()
        assert app.link["lesson"] == "fruit"
        app.page.reload()
        expect(app.page.get_by_test_id("knn-lesson")).to_contain_text("Which is it?")
