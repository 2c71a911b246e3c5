"""Where a scene's rows come from: a built-in, a generator, a file, or a table in memory."""

import secrets
import weakref
import zlib
from collections.abc import Hashable
from dataclasses import dataclass

from knnviz import tables
from knnviz.errors import InputError
from knnviz.lazy import lazy
from knnviz.scene.budget import BUDGET, Reservation
from knnviz.scene.cache import CACHE
from knnviz.scene.scene import BLANK, FILES, SERVED, Scene
from knnviz.tables import BUILTINS, Dataset, generators
from knnviz.tables.generators import GENERATORS

_BYTES_TO_READ_ONE = 8  # at the peak of reading a file
_MOST_KEPT_POINTS = 5_000  # a larger generated table goes with its last visitor


class File:
    """A table's bytes, in memory only. Its `identity` is a secret between the server and the tab that sent it."""

    def __init__(self, name: str, content: bytes) -> None:
        self.name, self.content, self.identity = name, content, secrets.token_hex()
        self._reservation = BUDGET.reserve(self.identity, len(content))
        weakref.finalize(self, CACHE.forget, self.identity)

    @lazy
    def checksum(self) -> str:
        """Tells whether a file that is given again is the same."""
        return f"{zlib.crc32(self.content):x}"


class GivenTable(File):
    """A table in memory, in the place of a file. It is taken as it is, since there is nothing to read."""

    def __init__(self, dataset: Dataset) -> None:
        super().__init__(dataset.name, b"")
        self.dataset = dataset


@dataclass(frozen=True, eq=False)
class Source:
    """A table as it was read. Whatever was computed from it leaves the cache when its last holder lets go."""

    key: Hashable
    dataset: Dataset
    given: File | None  # what `source_of` needs to make it again

    def __post_init__(self) -> None:
        weakref.finalize(self, CACHE.forget, self.key)

    @property
    def file(self) -> File | None:
        """The file that was read, and so can be read another way."""
        return None if isinstance(self.given, GivenTable) else self.given


def source_of(scene: Scene, file: File | None, replacing: Reservation | None = None) -> Source:
    recipe = (scene.data, scene.n, scene.noise, scene.imbalance, scene.draw)
    key = recipe if scene.data in GENERATORS else (file.identity if file else scene.data, scene.read)

    def load() -> Dataset:
        if isinstance(file, GivenTable):
            return file.dataset
        if file:
            _room = BUDGET.reserve(key, _BYTES_TO_READ_ONE * len(file.content), replacing)
            return tables.read(file.content, file.name, scene.read)
        if scene.data in FILES:
            raise InputError("The link needs a file that is not here.")
        if scene.data in GENERATORS:
            return generators.generate(*recipe)
        return generators.blank() if scene.data == BLANK else tables.load_builtin(scene.data, scene.read)

    keep = scene.data in (*BUILTINS, SERVED) or (scene.data in GENERATORS and scene.n <= _MOST_KEPT_POINTS)
    return CACHE.get((None, key), lambda: Source(key, load(), file), keep)
