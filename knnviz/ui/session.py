"""One browser tab's state."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal

from knnviz.errors import InputError
from knnviz.lessons.facts import facts_of
from knnviz.lessons.library import Step
from knnviz.scene import KEYS, SERVED, UPLOAD, File, Resolved, Scene, open_link, read_keys, resolve
from knnviz.scene.budget import NoRoom
from knnviz.scene.carried import carried_file
from knnviz.scene.links import all_keys, edits_fit
from knnviz.scene.scene import FILES, LINKED, exercise_values
from knnviz.scene.spellings import OVERRIDES
from knnviz.tables import GUESS, Ambiguous, Doubt, Overrides
from knnviz.text.phrases import quoted
from knnviz.ui.course import Bookmark, Course, Record
from knnviz.ui.jobs import as_input_errors

_MOST_CLEARED = 5
# For an address that names no scene: Iris, where the neighbours lie well apart and distances are those on the axes.
FIRST_SCENE = {"features": "sepal length,sepal width", "scaling": "none", "q": "5.8,3.65"}
PASTED = "pasted text"  # in place of a file's name
LAYOUT_KEYS = ("bare", "controls")  # of a link; they outlast any change of scene


@dataclass(frozen=True)
class Notice:
    text: str
    beside: str = ""  # the id of the control that caused it


@dataclass(frozen=True)
class Unread:
    """An upload that could not be read, kept so that other reading settings can be tried."""

    file: File
    read: Overrides
    error: InputError

    @property
    def doubt(self) -> Doubt | None:
        """The question whose answer would open it."""
        return self.error.doubt if isinstance(self.error, Ambiguous) else None

    @property
    def pasted(self) -> str:
        return self.file.content.decode(errors="replace") if self.file.name == PASTED else ""


@dataclass(frozen=True)
class SecondTable:
    data: str  # the dataset that it goes with
    features: tuple[str, ...]  # of that dataset
    file: File
    read: Overrides = GUESS


@dataclass(frozen=True)
class Download:
    """A file that is being made. Its text comes from a job."""

    key: tuple[Any, ...]
    write: Callable[..., str]


@dataclass
class Pointer:
    """What the visitor's hand is doing. It starts afresh with each page, dataset and connection."""

    hover: tuple[float, float] | None = None
    grip: Any = None  # what a drag holds on to; only while there is one does the browser report its release
    gesture: Literal["dial", "pen"] | None = None  # what is likely to move next; any other action ends it


class Session:
    """A change either succeeds whole, or leaves all as it was and a notice that says why."""

    def __init__(self, course: Course) -> None:
        self.course = course
        # The visitor's work, which `storage` keeps in the browser
        self.own = resolve(Scene.opening("iris"))
        self.left: dict[str, Scene] = {}  # how each other dataset was left
        self.cleared: list[Scene] = []  # scenes whose edits were dropped all at once, for Undo
        self.files: dict[str, File] = {}  # by dataset: UPLOAD and LINKED
        self.replaced: dict[str, dict[str, str]] = {}  # how earlier uploads were left, by their checksums
        self.second_table: SecondTable | None = None
        self.unrestored: dict[str, str] = {}  # kept texts that there was no room for, and that must not be lost
        self.bookmark = Bookmark()
        self.record = Record()
        self.shows_code = False  # in "How it works"
        # What passes
        self.notices: list[Notice] = []
        self.undone: list[Scene] = []  # for Redo
        self.unread: Unread | None = None
        self.awaited: dict[str, str] | None = None  # the link to a file, until the file arrives
        self.altered: Resolved | None = None  # a lesson's picture, once the student has changed it
        self.rival: Resolved | None = None  # keeps a compared model alive, should it be too large for the cache
        self.downloads: dict[str, Download] = {}  # by file name
        self.destination: str | None = None  # a page that the host is to open
        # The browser's state
        self.page = "explore"
        self.layout: dict[str, str] = {}  # the values of LAYOUT_KEYS
        self.scale: float | None = None  # how much the presenter view enlarges the page, while it is on
        self.sizes: dict[str, tuple[int, int]] = {}  # of each plot's inside, in pixels
        self.pointer = Pointer()

    @contextmanager
    def changing(self, control: str = "") -> Iterator[None]:
        try:
            with as_input_errors():
                yield
        except InputError as error:
            self.notices.append(Notice(str(error), control))

    @property
    def is_bare(self) -> bool:
        return self.layout.get("bare") == "1" or self.scale is not None

    @property
    def place(self) -> str:
        """What Back returns to: a lesson's step, or a dataset."""
        if self.page == "lessons":
            return self.bookmark.name
        return self.awaited["data"] if self.awaited else self.own.scene.data

    @property
    def subject(self) -> str:
        """What the plot is of, in the same words after a restart. A gesture aimed at an earlier subject is void."""
        return self.place if self.page == "lessons" else f"{self.place} {self.own.scene.subject}"

    @property
    def second(self) -> SecondTable | None:
        table = self.second_table
        return table if table and table.data == self.shown.scene.data else None

    @property
    def step(self) -> Step:
        """On the summary, the lesson's last."""
        return self.course.lessons[self.bookmark.lesson].steps[self.bookmark.step - 1]

    @property
    def shown(self) -> Resolved:
        """What the page is about: the visitor's own scene, or the lesson's."""
        if self.page == "lessons":
            return self.altered or facts_of(self.step, self.bookmark.placed)[self.bookmark.revealed].shown
        return self.own

    @shown.setter
    def shown(self, shown: Resolved) -> None:
        if self.page == "lessons":
            self.altered = shown
        else:
            self.own = shown

    def change(self, **values: Any) -> None:
        self.shown = self.shown.changed(**values)

    def size(self, plot: str) -> tuple[int, int]:
        """A stand-in serves until the browser has measured the plot."""
        return self.sizes.get(plot, (700, 500))

    def turn_to(self, bookmark: Bookmark) -> None:
        self.bookmark, self.altered = bookmark, None
        self.record.note(bookmark)

    def open(self, link: Mapping[str, str]) -> None:
        """As much of a link as makes sense, with a notice on the rest."""
        self.layout = {key: link[key] for key in LAYOUT_KEYS if link.get(key)}
        if unknown := {*map(str.strip, self.layout.get("controls", "").split(","))} - {*KEYS, "across", "up", ""}:
            self.notices.append(Notice(f"Part of the link was not used: there is no control {quoted(min(unknown))}."))
        with self.changing():
            link = {**link, "data": LINKED} if "table" in link else link
            start = self.course.start or ({} if link.keys() & KEYS else FIRST_SCENE)
            keys = {"data": "iris", **({} if "data" in link else start), **link}
            data = read_keys({"data": keys["data"]})["data"]
            file = self.file_for(data)
            if "table" in link and not self._holds(LINKED, carried := carried_file(link["table"])):
                file = carried
            if data in FILES and not file:
                self.awaited = keys
            else:
                problems: list[str] = []
                if file and not edits_fit(keys, file):
                    keys["edits"] = ""
                    problems.append("its edits were made on another version of the table.")
                self.show(open_link(keys, file, problems))
                if file and file is not self.file_for(data):
                    self._keep_in_place_of_the_earlier(file)
                self.notices += [Notice(f"Part of the link was not used: {problem}") for problem in problems]
        if not self.awaited and self.own.scene.data in self.left:  # the link failed, but there is earlier work
            with self.changing():
                self.pick(self.own.scene.data)
        with self.changing():
            if "lesson" in link:
                self.turn_to(self.course.bookmark(link))

    def _holds(self, data: str, file: File) -> bool:
        return data in self.files and self.files[data].content == file.content

    def _keep_in_place_of_the_earlier(self, file: File) -> None:
        """The file that is now shown. The earlier one's edits go, and so does a second table with other columns."""
        data, features = self.own.scene.data, tuple(self.own.source.dataset.features)
        if data == LINKED and any(scene.data == data for scene in self.cleared):
            self.notices.append(Notice("This table replaces the one from the earlier link. Back returns to that one."))
        self.files[data], self.cleared = file, [scene for scene in self.cleared if scene.data != data]
        if (second := self.second_table) and second.data == data and second.features != features:
            self.second_table = None

    def show(self, shown: Resolved) -> None:
        """Put another scene in place of the visitor's own. Edits that it lacks can be had back by Undo."""
        self.left.setdefault(self.own.scene.data, self.own.scene)
        earlier = self.left.pop(shown.scene.data, None)
        if earlier and shown.scene.edits[: len(earlier.edits)] != earlier.edits:
            self.cleared = [*self.cleared, earlier][-_MOST_CLEARED:]
        self.own, self.undone = shown, []
        self.awaited = self.unread = self.rival = None
        self.pointer = Pointer()

    def pick(self, data: str) -> None:
        """Switch to a dataset, as it was left."""
        file, scene = self.file_for(data), self.left.get(data) or self.scene_of(data) or Scene.opening(data)
        scene = replace(scene, **self.own.scene.across_datasets)
        try:
            self.show(resolve(scene, file))
        except InputError:
            self.show(open_link(all_keys(scene), file, []))

    def take_file(self, file: File, read: Overrides | None = None) -> None:
        """Open an upload. One that cannot be read leaves the earlier one as it is, and so does the same one again."""
        if self._holds(UPLOAD, file) and not (read or self.awaited):
            self.files[UPLOAD].name = file.name
            self.pick(UPLOAD)
            return
        try:
            keys = self.awaited or self.replaced.get(file.checksum)
            shown = (keys and self._as_linked(keys, file, read)) or self._afresh(file, read or GUESS)
        except NoRoom:
            raise
        except InputError as error:
            self.unread = Unread(file, read or GUESS, error.with_traceback(None))
            return
        self._remember_the_upload()
        self.show(shown if self.awaited else shown.changed(**self.own.scene.across_datasets))
        self._keep_in_place_of_the_earlier(file)

    def _afresh(self, file: File, read: Overrides) -> Resolved:
        shown = resolve(Scene(UPLOAD, read), file)
        return shown.changed(**exercise_values(len(shown.rows)))

    def _remember_the_upload(self) -> None:
        """Before another replaces it."""
        if (scene := self.scene_of(UPLOAD)) and (file := self.files.get(UPLOAD)):
            self.replaced.pop(file.checksum, None)
            self.replaced[file.checksum] = all_keys(scene) | {"file": file.checksum}
            self.replaced = dict(list(self.replaced.items())[-_MOST_CLEARED:])
            if scene.edits or scene.test_table or scene.read != GUESS:
                self.notices.append(Notice(f"This replaces {file.name}. Upload that again to have it back as it was."))

    def _as_linked(self, keys: dict[str, str], file: File, read: Overrides | None) -> Resolved | None:
        """The file with the settings that were waiting for it, if they fit."""
        problems: list[str] = []
        keys = keys | {"data": UPLOAD}
        keys |= {} if keys.get("file") == file.checksum else {"edits": ""}
        keys |= {"read": OVERRIDES.write(read)} if read else {}
        try:
            shown = open_link(keys, file, problems)
        except NoRoom:
            raise
        except InputError:
            return None
        return None if problems else shown

    def reread(self, read: Overrides) -> None:
        """Read the latest file with other settings."""
        if self.unread:
            self.take_file(self.unread.file, read)
        else:
            self.own = self.own.changed(read=read)

    def scene_of(self, data: str) -> Scene | None:
        """The visitor's latest on a dataset."""
        return self.own.scene if self.own.scene.data == data else self.left.get(data)

    def file_for(self, data: str) -> File | None:
        return self.course.file if data == SERVED else self.files.get(data) or self.course.table(data)
