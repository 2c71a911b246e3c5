"""Where a scene's rows come from: a built-in, a generator or a file, and then its edits."""

import json
import os
import secrets
import weakref
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from knnviz import tables
from knnviz.app.cache import CACHE, Key
from knnviz.errors import InputError
from knnviz.scene import BLANK, SERVED, UPLOAD, Scene
from knnviz.tables import Dataset, edits, generators


@dataclass(frozen=True, eq=False)
class File:
    """A table's bytes, in memory only. What was computed from them leaves the cache when the last holder lets go."""

    name: str
    content: bytes = field(repr=False)
    identity: str = field(default_factory=secrets.token_hex)

    def __post_init__(self) -> None:
        weakref.finalize(self, CACHE.forget, self.identity)


def starting_keys() -> dict[str, str]:
    """The link that the `knnviz` command asked the app to open on."""
    keys: dict[str, str] = json.loads(os.environ.get("KNNVIZ_START", "{}"))
    return keys


@cache
def served_file() -> File | None:
    """The file that the `knnviz` command named. It is the only path of a table that the server reads."""
    path = os.environ.get("KNNVIZ_FILE")
    return File(os.fsencode(Path(path).name).decode(errors="replace"), tables.read_file(path)) if path else None


def original_key(scene: Scene, file: File | None) -> Key:
    if scene.data in generators.SHAPES:
        return (scene.data, scene.n, scene.noise, scene.imbalance, scene.draw)
    return (file.identity if file else scene.data, scene.read)


def original(scene: Scene, file: File | None) -> Dataset:
    """The rows before any edit."""

    def load() -> Dataset:
        if file:
            return tables.read(file.content, file.name, scene.read)
        if scene.data in (UPLOAD, SERVED):
            raise InputError("The link needs a file that this server does not have.")
        if scene.data in generators.SHAPES:
            return generators.generate(scene.data, scene.n, scene.noise, scene.imbalance, scene.draw)
        return generators.blank() if scene.data == BLANK else tables.load_builtin(scene.data, scene.read)

    return CACHE.get(original_key(scene, file), load)


def altered(scene: Scene, dataset: Dataset) -> Dataset:
    if scene.junk * len(dataset.X) > 10**7:
        raise InputError("The table is too long to add that many noise features. Add fewer.")
    if scene.junk:
        dataset = edits.add_noise(dataset, scene.junk)
    if scene.edits:
        dataset = edits.apply_edits(dataset, scene.edits)
    return replace(dataset, X=edits.stretched(dataset.X, *scene.units)) if scene.units else dataset
