"""Pyodide and the wheels that run on it: pinned, fetched by npm and pip, checked by hash, and cached."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from knnviz.errors import InputError

_PIP = "-m pip download --quiet --no-deps --only-binary=:all: --python-version 3.14 --retries 1 --platform"


@dataclass(frozen=True)
class Pin:
    name: str
    version: str
    sha256: str
    platform: str = "pyemscripten_2026_0_wasm32"

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


PYODIDE = Pin("pyodide", "314.0.8", "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb")
# Each wheel is named as it is imported.
AT_START = (
    Pin("numpy", "2.6.0", "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc"),
    Pin("jinja2", "3.1.6", "85ece4451f492d0c13c5dd7c13a64681a86afae63a5f347908daf103ce6d2f67"),
    Pin("cachetools", "8.0.5", "bfde872a3964b249d4d8ff61a426010e44b2fa95c1984685831f84ceb678dca6"),
    # It has no wheel for the browser, and works without its compiled part.
    Pin(
        "markupsafe",
        "3.0.4",
        "a8e9f292fcda89b324f2f5c91d13f1424a153e40fc2756f38ee23b15835ff300",
        "manylinux2014_x86_64",
    ),
)
WHEN_NEEDED = (
    Pin("chardet", "7.8.0", "e3cb7e2dd1522269dc1ac66be97f7c15275d302d08038e43d1cf605fbc63bd11"),
    Pin("xlrd", "2.0.2", "ea762c3d29f4cca48d82df517b6d89fbce4db3107f9d78713e48cd321d5c9aa9"),
)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "knnviz"


def program(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise InputError(f"Building a site needs {name}, which was not found. Install Node.js, which brings it.")


def archive(pin: Pin) -> Path:
    """A cached file that fails the check is fetched again."""
    cached = cache_folder() / f"{pin.name}-{pin.version}.{'tgz' if pin == PYODIDE else 'whl'}"
    if not (cached.exists() and _is_genuine(cached, pin)):
        cached.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cached.parent) as folder:
            _download(pin, Path(folder)).replace(cached)
    return cached


def _is_genuine(file: Path, pin: Pin) -> bool:
    return hashlib.sha256(file.read_bytes()).hexdigest() == pin.sha256


def _download(pin: Pin, folder: Path) -> Path:
    if pin == PYODIDE:
        tool, command = "npm", [program("npm"), "pack", "--fetch-retries=0", f"{pin.name}@{pin.version}"]
    else:
        tool, command = "pip", [sys.executable, *_PIP.split(), pin.platform, f"{pin.name}=={pin.version}"]
    if subprocess.run(command, cwd=folder, capture_output=True).returncode:
        raise InputError(f"{tool} could not download {pin}. The first build needs {tool} and the network.")
    for file in folder.iterdir():
        if _is_genuine(file, pin):
            return file
    raise InputError(f"What {tool} gave for {pin} does not have the expected hash, so it was not used.")
