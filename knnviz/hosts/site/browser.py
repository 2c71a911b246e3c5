"""What runs only under Pyodide: starting the tab, and fetching files when they are first needed."""

import io
import pickle
import sys
from collections.abc import Callable
from importlib import invalidate_caches
from pathlib import Path, PosixPath
from zipfile import ZipFile

from jinja2 import FileSystemBytecodeCache

from knnviz.errors import InputError
from knnviz.hosts.site.limits import lower_limits
from knnviz.hosts.site.tab import Pause, Tab
from knnviz.tables import builtin
from knnviz.ui.markup import TEMPLATES

_PACKAGES = Path(__file__).parents[3]
COURSE = "course.pickle"

Fetch = Callable[[str], bytes | None]  # a file of the site, or None if it did not come


def start(fetch: Fetch, later: list[str], post: Callable[[list[str]], object], pause: Pause) -> Tab:
    """The packages named in `later` are archives of the site."""

    class Served(PosixPath):
        def read_bytes(self) -> bytes:
            if (content := fetch(str(self))) is None:
                raise InputError(
                    f"{self.name} could not be fetched from the site. Check the connection, and try again."
                )
            return content

    class Installer:
        def find_spec(self, name: str, *_: object) -> None:
            if name in later:
                ZipFile(io.BytesIO(Served(f"{name}.zip").read_bytes())).extractall(_PACKAGES)
                invalidate_caches()

    builtin.HOME = Served()  # type: ignore[attr-defined]
    sys.meta_path.insert(0, Installer())
    lower_limits()
    (compiled := _PACKAGES / "templates").mkdir(exist_ok=True)
    TEMPLATES.bytecode_cache = FileSystemBytecodeCache(str(compiled))
    return Tab(pickle.loads((_PACKAGES / COURSE).read_bytes()), post, pause)
