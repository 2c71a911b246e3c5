"""Run under Pyodide while a site is built: it opens every page, and leaves what each browser would else work out.

That is the opening picture, the compiled templates, and the bytecode of every module that was imported.
"""

import json
import marshal
import sys
import time
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from typing import Any

from knnviz.hosts.site.browser import start
from knnviz.scene import open_link
from knnviz.ui.pages import PAGES

_SIZES = ((656, 504), (1060, 740), (800, 460), (302, 312))  # the plot on a laptop, monitor, low window and phone
_MOST_SECONDS = 4  # for each; what takes longer is left to the browser
_UNCHECKED = (1).to_bytes(4, "little") + bytes(8)  # a header that asks for no source file (PEP 552)


def rehearse(assets: Path, results: Path) -> None:
    replies: list[str] = []
    deadline = 0.0

    def pause(_seconds: float) -> None:
        if time.monotonic() > deadline:
            tab.explorer.jobs.drop_all()

    def parts(page: str, size: tuple[int, int], seconds: float) -> dict[str, Any]:
        nonlocal deadline
        deadline, replies[:], hello = time.monotonic() + seconds, [], {"link": "", "resumes": False, "kept": {}}
        tab.hear(json.dumps({"id": page, "page": page, "sizes": {"main": size}, "actions": [], "hello": hello}))
        while tab.work():
            pass
        return {name: part for reply in replies for name, part in json.loads(reply)["parts"].items()}

    tab = start(lambda name: (assets / name).read_bytes(), [], replies.extend, pause)
    course = tab.explorer.session.course
    open_link({"data": "iris", **course.start}, course.file, [])  # refuses a table that is past the site's limits
    for number, size in enumerate(_SIZES):
        (results / f"opening-{number}.json").write_text(json.dumps([size, parts("explore", size, _MOST_SECONDS)]))
    for page in PAGES:
        parts(page, _SIZES[0], 0.1)
    _leave_bytecode(results)


def _leave_bytecode(results: Path) -> None:
    """Each goes to its source's path, below `results`."""
    for module in list(sys.modules.values()):
        spec = getattr(module, "__spec__", None)
        if spec and str(spec.origin).endswith(".py"):
            target = results / f"{spec.origin.lstrip('/')}c"
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(MAGIC_NUMBER + _UNCHECKED + marshal.dumps(spec.loader.get_code(spec.name)))
