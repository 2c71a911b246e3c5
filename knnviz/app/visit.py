"""One browser tab's state, shared by the Streamlit script and the stage."""

import secrets
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from operator import attrgetter
from weakref import WeakValueDictionary

from knnviz.app import memory, sources
from knnviz.app.jobs import Jobs
from knnviz.app.lessons.facts import worlds
from knnviz.app.lessons.library import Bookmark
from knnviz.app.opening import open_link
from knnviz.app.sources import File
from knnviz.app.world import World
from knnviz.core.virtual import MOST_HELD
from knnviz.errors import InputError
from knnviz.scene import KEYS, SERVED, UPLOAD, Scene

VISITS: "WeakValueDictionary[str, Visit]" = WeakValueDictionary()
_MIRRORED = attrgetter(
    "data", "read", "features", "axes", "metric", "p", "scaling", "weights", "aggregate", "junk", "units", "compare"
)


@dataclass(frozen=True)
class Unread:
    """An upload that could not be read, kept so that other reading settings can be tried."""

    file: File
    keys: dict[str, str]
    error: InputError


class Visit:
    """A change either succeeds whole, or leaves the scene as it was and a notice that says why."""

    def __init__(self, link: Mapping[str, str]) -> None:
        self.token = secrets.token_urlsafe(24)  # the stage's only way in
        self.lock = threading.RLock()
        self.notices: list[str] = []
        self.upload: File | None = None
        self.unread: Unread | None = None
        self.queries: File | None = None  # a second table, to be predicted
        self.awaited: dict[str, str] | None = None  # the link to an upload, until the file arrives
        self.destination: str | None = None  # a page that the stage wants opened
        self.bookmark = Bookmark()
        self.lesson_world: World | None = None
        self.rival: World | None = None  # keeps a compared model alive, should it be too large for the cache
        self.stages: list[Jobs] = []  # the background work of each open socket
        self._left: dict[str, Scene] = {}  # how each dataset was left
        self.world = World(Scene.opening("iris"))
        with self.changing():
            keys = {key: text for key, text in link.items() if key in KEYS}
            self._open(keys if "data" in keys else sources.starting_keys() | keys)
            self.bookmark = Bookmark.from_link(link)
        self.world = World.of(self.world.scene, self.world.file)
        VISITS[self.token] = self

    @contextmanager
    def changing(self) -> Iterator[None]:
        with self.lock:
            self.notices = []
            try:
                yield
            except InputError as error:
                self.notices.append(str(error))

    def in_lesson(self) -> World:
        """The lesson's world: the step's own, until the student changes it."""
        return self.lesson_world or self.bookmark_world()

    def bookmark_world(self) -> World:
        return worlds(self.bookmark.current)[self.bookmark.revealed]

    def seen_by_script(self) -> tuple[object, ...]:
        """What the Streamlit script shows or acts on. When the stage changes it, the script must run again."""
        return (_MIRRORED(self.world.scene), self.upload, self.unread, self.destination, self.bookmark.lesson)

    def announce(self) -> None:
        """Tell the stage that the script has changed something."""
        for jobs in list(self.stages):
            jobs.on_news()

    def changed(self, keys: Mapping[str, str]) -> World:
        """`World.changed`, with room made for it."""
        self.make_room(World(self.world.scene.changed(keys), self.world.file))
        return self.world.changed(keys)

    def make_room(self, successor: World) -> None:
        """A huge table's model, and the work on it, go before the next model comes. Both would not fit."""
        if not self.world.is_huge or successor.model_key == self.world.model_key:
            return
        if successor.settings_key != self.world.settings_key:  # otherwise the score still holds
            for jobs in list(self.stages):
                jobs.stop()
        self.world.unload(successor)
        self.rival = None

    def show(self, world: World) -> None:
        self._left[self.world.scene.data] = self.world.scene
        self.world, self.awaited = world, None

    def pick(self, data: str) -> None:
        """Switch to a dataset, as it was left."""
        scene, file = self._left.get(data) or Scene.opening(data), self._file_for(data)
        self.make_room(World(scene, file))
        self.show(World.of(scene, file))
        self.unread = None

    def take_file(self, file: File, keys: dict[str, str] | None = None) -> None:
        """Open an upload, with the settings of the link that was waiting for it."""
        keys = (self.awaited or {}) if keys is None else keys
        if len(file.content) > MOST_HELD:
            self.make_room(World(Scene(UPLOAD), file))
        try:
            self._open(keys | {"data": UPLOAD}, file)
        except InputError as error:
            self.unread = Unread(file, keys, error.with_traceback(None))
        else:
            self.upload, self.unread = file, None
        memory.release_soon()

    def reread(self, settings: str) -> None:
        """Read the latest file with other settings, spelt as the `read` key of a link."""
        if self.unread:
            self.take_file(self.unread.file, self.unread.keys | {"read": settings})
        else:
            self.world = self.changed({"read": settings})

    def leave(self) -> None:
        """Let go of the upload. Should the tab come back, its link asks for the file again."""
        with self.lock:
            if self.world.scene.data == UPLOAD:
                self.awaited, self.world = self.world.scene.keys(), World.of(Scene.opening("iris"))
            self.upload = self.unread = self.queries = self.rival = None
        memory.release_soon()

    def _file_for(self, data: str) -> File | None:
        return self.upload if data == UPLOAD else sources.served_file() if data == SERVED else None

    def _open(self, keys: dict[str, str], file: File | None = None) -> None:
        data = Scene().with_keys({"data": keys.get("data", "")}).data
        file = file or self._file_for(data)
        if data in (UPLOAD, SERVED) and not file:
            self.awaited = keys
        else:
            problems: list[str] = []
            self.show(open_link(keys | {"data": data}, file, problems))
            self.notices += [f"Part of the link was not used: {problem}" for problem in problems]
