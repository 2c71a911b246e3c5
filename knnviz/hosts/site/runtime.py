"""The Python that a site ships: laid out in a working folder, rehearsed there, and packed.

pyodide/    Pyodide's own files
packages/   what the browser needs at the start, at the path that it has there
later/      the packages that it fetches when they are imported
licences/
"""

import pickle
import re
import shutil
import subprocess
import tarfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from knnviz.errors import InputError
from knnviz.hosts.site.browser import COURSE
from knnviz.hosts.site.downloads import AT_START, PYODIDE, WHEN_NEEDED, archive, program
from knnviz.paths import HOME
from knnviz.tables import BUILTINS
from knnviz.ui.course import Course

_HERE = Path(__file__).parent
_LIBRARY = "python_stdlib.zip"
_PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", _LIBRARY)
_UNUSED = re.compile(
    r"/(tests|include)/|^numpy/(f2py|fft|polynomial|testing)/|lapack_lite|\.(pyi|pxd|pyx|a|c)$|-linux-gnu\.so$|\.dist-info/"
)
_UNUSED_LIBRARY = ("_pyrepl/", "multiprocessing/", "sqlite3/", "unittest/", "wsgiref/", "xmlrpc/", "doctest", "pdb")
_REHEARSAL = """
from pathlib import Path
from knnviz.hosts.site.rehearsal import rehearse
rehearse(Path("/site"), Path("/site/results"))
"""


def lay_out(work: Path, course: Course) -> None:
    with tarfile.open(archive(PYODIDE)) as package:
        for name in _PYODIDE_FILES:
            content = package.extractfile(f"package/{name}")
            assert content
            write(work / "pyodide" / name, content.read())
    for pin in (*AT_START, *WHEN_NEEDED):
        with ZipFile(archive(pin)) as wheel:
            used = [name for name in wheel.namelist() if not _UNUSED.search(name)]
            wheel.extractall(work / ("packages" if pin in AT_START else "later"), used)
            for name in wheel.namelist():
                if licence := re.search(r"\.dist-info/(?:licenses/|(?=LICENSE))(.*[^/])$", name):
                    write(work / "licences" / pin.name / licence[1], wheel.read(name))
    unused = shutil.ignore_patterns("__pycache__", "home", "streamlit", "notebook", "licences")
    shutil.copytree(_HERE.parents[1], work / "packages" / "knnviz", ignore=unused, copy_function=shutil.copyfile)
    write(work / "packages" / COURSE, pickle.dumps(course))
    for builtin in BUILTINS.values():
        write(work / "data" / builtin.file, (HOME / "data" / builtin.file).read_bytes())


def run(work: Path, code: str) -> subprocess.CompletedProcess[str]:
    """Under Pyodide, which sees the working folder as /site."""
    command = [program("node"), str(_HERE / "web" / "node.mjs"), str(work), code]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")


def rehearse(work: Path) -> Path:
    """Returns the folder of its results."""
    (results := work / "results").mkdir()
    if (ran := run(work, _REHEARSAL)).returncode:
        kind, _, reason = ran.stderr.strip().rpartition("\n")[2].partition(": ")
        raise InputError(
            reason if kind.startswith("knnviz.") else f"Pyodide did not run on this Node.js: {kind} {reason}"
        )
    return results


def pack(work: Path, assets: Path) -> list[Path]:
    """Returns the files that a browser fetches before Python starts."""
    bytecode, pyodide = work / "results", assets / f"pyodide-{PYODIDE.version}"
    shutil.copytree(work / "pyodide", pyodide, ignore=shutil.ignore_patterns(_LIBRARY))
    shutil.copytree(work / "data", assets / "data")
    with ZipFile(work / "pyodide" / _LIBRARY) as library:
        modules = [(name, library.read(name)) for name in library.namelist() if not name.startswith(_UNUSED_LIBRARY)]
    _zip(assets / _LIBRARY, _compiled(modules, next(bytecode.glob("lib/*.zip"))))
    _zip(assets / "packages.zip", _compiled(_files(work / "packages", "**/*"), bytecode / "site" / "packages"))
    for pin in WHEN_NEEDED:
        _zip(assets / f"{pin.name}.zip", _files(work / "later", f"{pin.name}/**/*"))
    return [pyodide / "pyodide.asm.wasm", pyodide / "pyodide-lock.json", assets / _LIBRARY, assets / "packages.zip"]


def write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _files(folder: Path, pattern: str) -> Iterator[tuple[str, bytes]]:
    for path in sorted(folder.glob(pattern)):
        if path.is_file() and "__pycache__" not in path.parts:
            yield path.relative_to(folder).as_posix(), path.read_bytes()


def _compiled(files: Iterable[tuple[str, bytes]], bytecode: Path) -> Iterator[tuple[str, bytes]]:
    """Bytecode, where there is any, takes the place of a module's source. knnviz keeps its own, which it shows."""
    for name, content in files:
        if not (compiled := bytecode / f"{name}c").is_file():
            yield name, content
        elif name.startswith("knnviz/"):
            yield name, content
            yield f"{name.rpartition('/')[0]}/__pycache__/{compiled.stem}.cpython-314.pyc", compiled.read_bytes()
        else:
            yield f"{name}c", compiled.read_bytes()


def _zip(path: Path, files: Iterable[tuple[str, bytes]]) -> None:
    with ZipFile(path, "w") as packed:
        for name, content in files:
            packed.writestr(ZipInfo(name), content, ZIP_DEFLATED)
