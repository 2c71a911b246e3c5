"""Input to paint in headless Chromium, beside the baseline app on the same file.

The clock runs inside the page, from the input event to the first task after the frame that shows the new state.
Figures are medians. Every k and metric is new to the server. knnviz paints a step's regions ahead when the
slider is reached or moved, so steps with and without the time for that are timed apart.
"""

import math
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import Result
from knnviz.tables.generators import generate
from tests.browser import rig

# It asks for no frame until the state has changed: one that is due after an input makes Chromium hold messages back.
_TIME_IT = """([type, state, patience]) => {
  const read = new Function(`return ${state}`), before = read();
  window.timing = new Promise(done => addEventListener(type, event => {
    const probe = document.createElement("div"), channel = new MessageChannel();
    probe.style.cssText = "position: fixed; contain: strict; width: 1px; height: 1px";
    channel.port1.onmessage = () => finish(performance.now() - event.timeStamp);
    // A ResizeObserver runs after every animation callback of a frame, so it marks the frame that shows the change.
    const nextFrame = new ResizeObserver(() => channel.port2.postMessage(0));
    const changes = new MutationObserver(() => {
      if (!read() || read() === before) return;
      changes.disconnect();
      nextFrame.observe(document.body.appendChild(probe));
    });
    changes.observe(document, {subtree: true, childList: true, attributes: true});
    const finish = (time) => [changes.disconnect(), nextFrame.disconnect(), probe.remove(), done(time)];
    setTimeout(() => finish(null), patience);
  }, {once: true, capture: true}));
}"""
# Remembers the last regions that were drawn at full resolution; a draft does not count.
_WATCH_REGIONS = """const drawImage = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (image, ...place) {
  if (image.width > 400 && !image.counted) {
    document.documentElement.dataset.regions = window.regions = image.counted = (window.regions ?? 0) + 1;
  }
  return drawImage.call(this, image, ...place);
}"""
# Playwright sends a move only once the last one is handled, so the page itself moves the pressed pointer in each frame.
_DRAG = """([x, y, frames]) => new Promise(done => {
  const plot = document.querySelector('[data-testid=knn-plot]'), start = performance.now();
  const query = () => document.querySelector('[data-testid=knn-result]').dataset.query;
  let [last, updates, frame] = [query(), 0, 0];
  (function move() {
    updates += last !== (last = query());
    if (++frame > frames) return done((performance.now() - start) / updates);
    const place = {clientX: x + (250 * frame) / frames, clientY: y - (90 * frame) / frames};
    plot.dispatchEvent(new PointerEvent("pointermove", {pointerId: 1, ...place}));
    requestAnimationFrame(move);
  })();
})"""
# As behind a proxy that passes only Streamlit's own socket.
_REFUSE_OUR_SOCKET = """window.WebSocket = class extends WebSocket {
  constructor(address, ...more) { super(String(address).replace("_knnviz/stage", "_knnviz/none"), ...more); }
}"""
# So that nothing is painted ahead.
_FOCUS_UNHEARD = """(slider) => {
  const muffle = (event) => event.stopPropagation();
  addEventListener("focusin", muffle, true);
  slider.focus();
  removeEventListener("focusin", muffle, true);
}"""
_BASELINE = "JSON.stringify(document.querySelector('.st-key-plot .js-plotly-plot')?._fullLayout?.meta)"
_IDLE = "document.querySelector('.knn')?.dataset.busy === 'false'"


@dataclass(frozen=True)
class Contender:
    """How to start an app, and JavaScript expressions that change once something new is on screen."""

    command: list[Any]
    plot: str
    click_event: str
    query: str
    regions: str
    regions_and_score: str
    idle: str


def _ours(file: Path) -> Contender:
    return Contender(
        [*rig.KNNVIZ, file, "--scaling", "none"],
        "[data-testid=knn-plot]",
        "pointerdown",
        "document.querySelector('[data-testid=knn-result]')?.dataset.query",
        "window.regions",
        f"{_IDLE} && document.querySelector('[data-testid=knn-score]').dataset.k",
        _IDLE,
    )


def _baseline() -> Contender:
    flags = "--server.port {port} --server.address 127.0.0.1 --server.headless true --browser.gatherUsageStats false"
    command = [sys.executable, "-m", "streamlit", "run", "app.py", *flags.split()]
    return Contender(command, ".st-key-plot .nsewdrag", "pointerup", _BASELINE, _BASELINE, _BASELINE, "true")


def _median(times: list[float]) -> float:
    """The baseline misses a click now and then, and knnviz ignores those on its close-up."""
    return statistics.median(time for time in times if not math.isnan(time))


class _Session:
    def __init__(self, page: Page, app: Contender) -> None:
        self.page, self.app, self.rng = page, app, random.Random(0)

    def settle(self) -> None:
        self.page.wait_for_timeout(100)
        self.page.wait_for_selector('[data-test-script-state="notRunning"], .knn-shell')
        self.page.wait_for_function(self.app.idle)
        self.page.wait_for_timeout(200)

    def timed(self, event: str, state: str, act: Callable[[], object], may_miss: bool = False) -> float:
        """Milliseconds from the `event` that `act` causes, until `state` has changed on screen."""
        self.page.evaluate(_TIME_IT, [event, state, 4_000 if may_miss else 60_000])
        time.sleep(self.rng.uniform(0, 1 / 60))  # or else every input would come at the same moment of a frame
        act()
        elapsed = self.page.evaluate("window.timing")
        assert may_miss or elapsed is not None, f"{state} never changed"
        self.settle()
        return math.nan if elapsed is None else float(elapsed)

    def somewhere(self) -> tuple[float, float]:
        box, rng = self.page.locator(self.app.plot).bounding_box(), self.rng
        assert box
        return box["x"] + box["width"] * rng.uniform(0.2, 0.85), box["y"] + box["height"] * rng.uniform(0.15, 0.8)

    def click(self) -> float:
        x, y = self.somewhere()
        self.page.mouse.move(x, y)
        self.page.wait_for_timeout(150)  # Plotly resolves a click from its throttled hover state

        def press() -> None:
            self.page.mouse.down()
            time.sleep(0.06)  # as briefly as a finger can
            self.page.mouse.up()

        return self.timed(self.app.click_event, self.app.query, press, may_miss=True)

    def clicks(self, count: int) -> float:
        self.click()
        return _median([self.click() for _ in range(count)])

    def relayed_clicks(self) -> float:
        self.page.add_init_script(_REFUSE_OUR_SOCKET)
        self.page.reload()
        self.settle()
        return self.clicks(11)

    def step_k(self, pause: int = 0) -> float:
        """`pause` is the milliseconds between reaching the slider and moving it."""
        self.page.get_by_role("slider").first.evaluate("(slider) => slider.focus()" if pause else _FOCUS_UNHEARD)
        self.page.wait_for_timeout(pause)
        return self.timed("keydown", self.app.regions_and_score, lambda: self.page.keyboard.press("ArrowRight"))

    def choose_metric(self, metric: str) -> float:
        self.page.get_by_role("combobox", name="Metric").click()
        return self.timed("pointerup", self.app.regions, self.page.get_by_role("option", name=metric).click)

    def measure(self, quick: bool) -> dict[str, float]:
        clicks, first_steps, metrics = self.clicks(5 if quick else 11), [self.step_k()], []
        for metric in ("manhattan", "chebyshev", "euclidean", "manhattan", "chebyshev")[: 2 if quick else 5]:
            self.click()  # ends the run of steps, so that nothing is painted ahead
            metrics.append(self.choose_metric(metric))
            first_steps.append(self.step_k())
        further_steps, reached_steps = [self.step_k() for _ in range(7)], []
        for metric in ("euclidean", "manhattan", "chebyshev"):
            self.choose_metric(metric)  # a picture of which nothing is painted ahead
            reached_steps.append(self.step_k(pause=400))
        return {
            "Click to paint": clicks,
            "A new k, to regions and score": _median(first_steps),
            "A further step of k": _median(further_steps),
            "A first step of k, after 0.4 s": _median(reached_steps),
            "A new metric, to regions": _median(metrics),
        }

    def drag(self) -> float:
        """Milliseconds per new answer on screen, while the pointer moves in every frame."""
        self.rng.seed(1)  # a place with room to its right
        x, y = self.somewhere()
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        interval = self.page.evaluate(_DRAG, [x, y, 180])
        self.page.mouse.up()
        self.settle()
        return float(interval)


@contextmanager
def _started(browser: Any, app: Contender, file: Path) -> Iterator[tuple[_Session, float]]:
    """Yields the milliseconds from launching the server to the first picture, too."""
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    page.set_default_timeout(180_000)
    page.add_init_script(_WATCH_REGIONS)
    start = time.perf_counter()
    # Away from the checkout's .streamlit folder, so that the baseline runs on stock settings.
    place = {"cwd": Path(__file__).parent / "baseline", "env": os.environ | {"KNN_DATA": str(file)}}
    with rig.serve(app.command, **place) as (address, _):
        page.goto(address, wait_until="commit")
        page.wait_for_function(app.regions)
        launch, session = 1000 * (time.perf_counter() - start), _Session(page, app)
        session.settle()
        yield session, launch
        page.close()


def click_to_paint(page: Page, file: Path, settle: bool = True) -> float:
    """Unless they `settle`, clicks do not wait for background work."""
    return _Session(page, _ours(file) if settle else replace(_ours(file), idle="true")).clicks(11)


def _blobs_file(folder: str, rows: int) -> Path:
    data, path = generate("blobs", rows, 0.4, 0, 0), Path(folder) / f"{rows}.csv"
    pd.concat([data.X, data.y], axis=1).to_csv(path, index=False)
    return path


def run(quick: bool) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = rig.launch(playwright)
        for rows in [150] if quick else [150, 10_000, 100_000]:
            file, figures = _blobs_file(folder, rows), []
            for app in (_baseline(), _ours(file)):
                with _started(browser, app, file) as (session, launch):
                    figures.append({"Launch to first picture": launch, **session.measure(quick)})
                    frame, relayed = (session.drag(), session.relayed_clicks()) if app.idle == _IDLE else (0.0, 0.0)
            for work, peer in figures[0].items():
                yield Result(work, f"{rows:,} rows", figures[1][work], peer)
            yield Result("Click, on Streamlit's channel", f"{rows:,} rows", relayed, figures[0]["Click to paint"])
            yield Result("Dragging", f"{rows:,} rows", 1000 / frame, None, "updates/s")
