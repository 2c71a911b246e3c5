"""How often the picture follows a drag of the k slider, of the pen, and of the query on the principal plane.

The page itself moves the pointer in every frame. There is no peer: stock Streamlit hears of a drag only when it ends.
"""

import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

from benchmarks import browser as clock
from benchmarks.harness import Result
from tests.browser import rig

# It moves on by a stop in each frame. Each k is new, and a draft does not count.
_SLIDE = """([first, last]) => new Promise(done => {
  const slider = document.querySelector("#k-slider"), [start, before] = [performance.now(), window.regions];
  (function move() {
    const stop = String(first + Math.ceil((performance.now() - start) / 17));
    if (stop > last) return done(1000 * (window.regions - before) / (performance.now() - start));
    if (stop !== slider.value) Object.assign(slider, {value: stop}).dispatchEvent(new Event("input", {bubbles: true}));
    requestAnimationFrame(move);
  })();
})"""
_WRITE = """(frames) => new Promise(done => {
  const pad = document.querySelector("#pad"), box = pad.getBoundingClientRect(), start = performance.now();
  const query = () => pad.dataset.pad;
  let [last, updates, frame] = [query(), 0, 0];
  (function move() {
    updates += last !== (last = query());
    if (++frame > frames) return done(1000 * updates / (performance.now() - start));
    const [angle, radius] = [frame / 5, 0.1 + 0.3 * frame / frames];
    const [x, y] = [0.5 + radius * Math.cos(angle), 0.5 + radius * Math.sin(angle)];
    const place = {clientX: box.x + x * box.width, clientY: box.y + y * box.height};
    pad.dispatchEvent(new PointerEvent("pointermove", {pointerId: 1, bubbles: true, ...place}));
    requestAnimationFrame(move);
  })();
})"""


def _opened(browser: Any, link: str) -> clock._Session:
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    page.add_init_script(clock._WATCH_REGIONS)
    page.goto(link)
    page.wait_for_function("window.regions")
    (session := clock._Session(page, clock._ours(Path()))).settle()
    return session


def _sweeps(session: clock._Session) -> list[float]:
    """Pictures a second, over the small ks and then over the large ones."""
    last, rates = int(session.page.locator("#k-slider").get_attribute("max") or 0), []
    for stops in ([0, 29], [29, last]):
        rates.append(session.page.evaluate(_SLIDE, stops))
        session.settle()
    session.page.close()
    return rates


def _gestures(browser: Any, host: str, address: str, quick: bool) -> Iterator[Result]:
    for rows in [150] if quick else [150, 2_000]:
        sweeps = [
            _sweeps(_opened(browser, f"{address}/?data=blobs&n={rows}&noise=0.4&k=1&draw={draw}")) for draw in range(3)
        ]
        for ks, rates in zip(("1…30", f"30…{rows:,}"), zip(*sweeps, strict=True), strict=True):
            case = f"{rows:,} rows, k = {ks}"
            yield Result(f"{host}: dragging the k slider", case, statistics.median(rates), None, "pictures/s")
    session = _opened(browser, f"{address}/?data=digits")
    yield Result(f"{host}: dragging", "the query among the digits", 1000 / session.drag(), None, "updates/s")
    session.page.locator("#pad").hover()
    session.page.mouse.down()
    yield Result(f"{host}: dragging", "the pen", session.page.evaluate(_WRITE, 120), None, "updates/s")
    session.page.close()


def run(quick: bool) -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = rig.launch(playwright)
        with rig.serve() as (address, _):
            yield from _gestures(browser, "App", address, quick)
        with rig.serve_site(folder) as address:
            yield from _gestures(browser, "Site", address, quick)
