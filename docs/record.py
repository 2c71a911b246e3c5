"""Remakes docs/images from the real app. Run it from the top of the checkout, after `make test`."""

import io
import sys
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.browser import rig
from tests.browser.conftest import App

IMAGES = Path(__file__).parent / "images"
WINDOW = {"width": 1366, "height": 768}
SIZE = (1024, 576)  # of the recording


def record(app):
    frames, pauses = [], []

    def shoot(pause):
        frames.append(Image.open(io.BytesIO(app.settle().page.screenshot())).convert("RGB").resize(SIZE, Image.LANCZOS))
        pauses.append(pause)

    shoot(1600)
    app.page.mouse.move(*app.pixel(5.7, 1.05))
    app.page.mouse.down()
    for start, end in [((5.7, 1.05), (4.9, 1.65)), ((4.9, 1.65), (3.3, 1.9)), ((3.3, 1.9), (5.7, 1.2))]:
        for step, position in enumerate(np.linspace(start, end, 9)[1:], 1):
            app.page.mouse.move(*app.pixel(*position))
            shoot(900 if step == 8 else 80)
    app.page.mouse.up()
    for stop in (1, 0, 4, 8, 14, 20):
        app.page.get_by_role("slider", name="k").fill(str(stop))
        shoot(450)
    for metric in ("Manhattan", "Chebyshev"):
        app.choose("Metric", metric)
        shoot(1300)
    strip = Image.fromarray(np.vstack(frames)).quantize(255, dither=Image.NONE)  # one palette, so nothing flickers
    frames = [strip.crop((0, top, SIZE[0], top + SIZE[1])) for top in range(0, strip.height, SIZE[1])]
    frames[0].save(IMAGES / "explore.gif", save_all=True, append_images=frames[1:], duration=pauses, loop=0)


with sync_playwright() as playwright, rig.serve() as (address, _):
    browser = rig.launch(playwright)
    IMAGES.mkdir(exist_ok=True)
    record(App(browser.new_page(viewport=WINDOW), address).open())
    App(browser.new_page(viewport=WINDOW, color_scheme="dark"), address).open("?q=4.9,1.65").page.screenshot(
        path=IMAGES / "dark.png"
    )
