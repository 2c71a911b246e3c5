"""These tests fail, and never skip, when there is no browser.

Each runs against the Streamlit app and against the static site, unless it is marked `app_only` or `site_only`.
"""

import io
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.browser import rig

expect.set_options(timeout=20_000)


class App:
    """One tab, driven as a user would."""

    def __init__(self, page, address):
        self.page, self.address, self.errors, self.requests = page, address, [], []
        page.set_default_timeout(120_000)  # a site starts Python afresh in each tab
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("websocket", lambda socket: self.requests.append(socket.url.replace("ws", "http", 1)))
        self.sidebar = page.locator("[data-testid=stSidebar], [data-testid=knn-sidebar]")
        self.refusal = page.locator("[class*=st-key-refusal-], [data-testid=knn-refusal]")
        self.plot = page.locator("[data-plot=main]")
        self.main = page.locator("[data-testid=stMain], .knn-shell > main")
        self.result, self.score, self.notice = (
            page.get_by_test_id(f"knn-{name}") for name in ("result", "score", "notice")
        )

    def _plot(self, plot):
        return self.page.locator(f"[data-plot={plot}]").evaluate(
            "element => ({view: element.plot.view, box: element.plot.box, scale: element.plot.stage.scale})"
        )

    def view(self, plot="main"):
        return self._plot(plot)["view"]

    def open(self, link=""):
        self.page.goto(f"{self.address}/{link}")
        return self.settle()

    def settle(self):
        for _ in range(2):
            self.page.wait_for_selector('[data-test-script-state="notRunning"], .knn-shell', state="attached")
            self.page.wait_for_selector('.knn[data-busy="false"]', state="attached")
            self.page.wait_for_selector("[data-testid=stSpace]", state="detached")  # the sidebar follows the picture
            self.page.wait_for_timeout(80)
        return self

    @property
    def link(self):
        self.settle().page.wait_for_timeout(250)  # the address follows at its own pace
        return dict(parse_qsl(urlsplit(self.page.url).query, keep_blank_values=True))

    @property
    def query(self):
        self.settle()
        return [float(value) for value in self.result.get_attribute("data-query").split(",")]

    def pixel(self, x, y, plot="main"):
        place, known = self.page.locator(f"[data-plot={plot}]").bounding_box(), self._plot(plot)
        box, ((left, right), (bottom, top)) = known["box"], known["view"]
        return (
            place["x"] + known["scale"] * (box["x"] + box["width"] * (x - left) / (right - left)),
            place["y"] + known["scale"] * (box["y"] + box["height"] * (top - y) / (top - bottom)),
        )

    def curve_range(self):
        return self.settle().page.locator("#curve .js-plotly-plot").evaluate("graph => graph.layout.xaxis.range")

    def click_curve_at(self, k):
        (low, high), box = self.curve_range(), self.page.locator("#curve .nsewdrag").bounding_box()
        self.page.mouse.click(box["x"] + box["width"] * (k - low) / (high - low), box["y"] + box["height"] / 2)
        self.settle()

    def click_at(self, x, y, plot="main"):
        self.page.mouse.click(*self.pixel(x, y, plot))
        self.settle()

    def drag(self, start, end, plot="main"):
        self.page.mouse.move(*self.pixel(*start, plot))
        self.page.mouse.down()
        self.page.mouse.move(*self.pixel(*end, plot), steps=6)
        self.page.mouse.up()
        self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settle()

    def menu(self, name):
        summary = self.page.locator(".knn summary", has_text=name)
        if summary.locator("..").get_attribute("open") is None:
            summary.click()

    def choose(self, label, option):
        """From a select box in the sidebar."""
        box = self.sidebar.get_by_role("combobox", name=label)
        if self.page.locator(".knn-shell").count():
            if label == "Features in the model":
                self.sidebar.locator("#control-features-list").evaluate("list => list.open = true")
                self.sidebar.get_by_role("checkbox", name=option, exact=True).click()
            else:
                box.select_option(label=option)
            self.settle()
            return
        self.page.wait_for_function("!document.getAnimations().length")
        box.scroll_into_view_if_needed()
        self.page.wait_for_timeout(100)  # a scroll that ends after the click would close the list
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.page.mouse.click(700, 20)  # closes a list that takes several choices
        self.page.wait_for_timeout(150)
        self.settle()

    def expect_choice(self, label, option):
        box = self.sidebar.get_by_role("combobox", name=label)
        if self.page.locator(".knn-shell").count():
            expect(box.locator("option:checked")).to_have_text(option)
        else:
            expect(box).to_have_value(option)

    def go(self, page):
        self.page.get_by_role("link", name=page, exact=True).click()
        self.page.wait_for_timeout(300)
        self.settle()

    def upload(self, text, name="table.csv", box=None):
        """In the sidebar, or in the page's own box of that name."""
        file = {"name": name, "mimeType": "text/csv", "buffer": text if isinstance(text, bytes) else text.encode()}
        field = self.page.locator(f"#{box}-file") if box else self.sidebar.locator("input[type=file]")
        old = field.element_handle()
        field.set_input_files(file)
        self.page.wait_for_function("old => !old.isConnected || (old.dataset.do && !old.value)", arg=old)
        self.settle()

    def copied(self, name):
        """What a button puts on the clipboard, read by pasting it."""
        self.page.get_by_role("button", name=name).click()
        field = self.page.evaluate_handle("document.body.appendChild(document.createElement('textarea'))")
        field.as_element().focus()
        self.page.keyboard.press("Control+v")
        return field.evaluate("field => (field.remove(), field.value)")

    def download(self, name):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=name).click()
        return started.value.path().read_bytes()

    def picture(self, plot="main"):
        self.settle()
        return np.array(Image.open(io.BytesIO(self.page.locator(f"[data-plot={plot}]").screenshot())).convert("RGB"))

    def colour_at(self, x, y):
        self.settle()
        return Image.open(io.BytesIO(self.page.screenshot())).convert("RGB").getpixel(tuple(map(int, self.pixel(x, y))))


def pytest_configure(config):
    config.addinivalue_line("markers", "app_only: it concerns the Streamlit app alone")
    config.addinivalue_line("markers", "site_only: it concerns the static site alone")


def pytest_generate_tests(metafunc):
    if "host" in metafunc.fixturenames:
        only = [host for host in ("app", "site") if metafunc.definition.get_closest_marker(f"{host}_only")]
        metafunc.parametrize("host", only or ["app", "site"])


@pytest.fixture(scope="session")
def browser(playwright):
    return rig.launch(playwright, "--disable-webgl", "--disable-3d-apis")  # all but the 3-D view draws without it


@pytest.fixture
def webgl_browser(playwright):
    return rig.launch(playwright, "--use-angle=swiftshader", "--enable-unsafe-swiftshader")


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    log = tmp_path_factory.mktemp("server") / "log"
    with log.open("w") as file, rig.serve(stderr=file) as (address, _):
        yield address
    assert "Traceback" not in log.read_text()


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    with rig.serve_site(tmp_path_factory.mktemp("site")) as address:
        yield address


@pytest.fixture
def address(request, host):
    return request.getfixturevalue("site" if host == "site" else "server")


@pytest.fixture
def new_app(browser, address):
    apps = []

    def new(address=address, browser=browser, **options):
        context = browser.new_context(**{"viewport": {"width": 1366, "height": 768}} | options)
        apps.append(App(context.new_page(), address))
        return apps[-1]

    yield new
    for app in apps:
        app.page.context.close()
    for app in apps:
        assert not app.errors
        origin = "/".join(app.address.split("/")[:3])
        assert not [url for url in app.requests if not url.startswith((origin, "data:", "blob:", "file:"))]


@pytest.fixture
def app(new_app):
    return new_app()
