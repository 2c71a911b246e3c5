"""A tab's work as texts for its browser to keep, so that it outlives a reload, a lost connection and the server.

The texts last only as long as the tab, so they are no stored format. Whatever cannot be read back is passed over.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import astuple, replace
from weakref import WeakKeyDictionary, WeakValueDictionary

from knnviz.lessons.facts import facts_of
from knnviz.scene import UPLOAD, File, Scene, link_keys, query_string, read_keys, split_link
from knnviz.scene.budget import NoRoom
from knnviz.scene.links import all_keys, edits_fit, stamped
from knnviz.scene.scene import LINKED, OF_THE_ROWS
from knnviz.scene.spellings import OVERRIDES, pack, unpack
from knnviz.ui.course import Bookmark, Course, Record, Try
from knnviz.ui.session import LAYOUT_KEYS, Notice, SecondTable, Session

_MOST_BYTES = 2**24  # of a file that might fit once it is packed
_MOST_CHARACTERS = {UPLOAD: 3_800_000, LINKED: 20_000, "second": 900_000}  # a tab's storage holds about five million
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError)

_PACKED: WeakKeyDictionary[File, str] = WeakKeyDictionary()
_FILES: WeakValueDictionary[str, File] = WeakValueDictionary()  # a reloaded tab may find even a large one still here


def save(session: Session) -> dict[str, str]:
    def link(scene: Scene) -> str:
        return query_string(stamped(all_keys(scene), session.file_for(scene.data)))

    second, own = session.second_table, session.own.scene
    texts = session.unrestored | {
        "scene": query_string(session.awaited) if session.awaited else link(own),
        "left": "\n".join(map(link, [*[own] * bool(session.awaited), *session.left.values()])),
        "cleared": "\n".join(map(link, session.cleared)),
        "replaced": "\n".join(map(query_string, session.replaced.values())),
        "record": json.dumps([session.record.first, sorted(session.record.revealed)]),
        "bookmark": json.dumps(astuple(session.bookmark)),
        "code": "1" * session.shows_code,
    }
    if second:
        texts["second settings"] = json.dumps([second.data, second.features, OVERRIDES.write(second.read)])
    for slot, file in (session.files | ({"second": second.file} if second else {})).items():
        _FILES[file.identity] = file
        texts |= {slot: json.dumps([file.name, file.identity]), f"{slot} content": packed(file, slot)}
    return texts


def restore(course: Course, texts: Mapping[str, str], link: dict[str, str], resumes: bool) -> Session:
    """`resumes` says that the tab itself wrote this link, so the kept scene is the same or newer."""
    session, kept = Session(course), split_link(texts.get("scene", ""))
    session.left = {scene.data: scene for scene in _scenes(session, texts.get("left"), texts.get("scene"))}
    session.cleared = list(_scenes(session, texts.get("cleared")))
    replaced = map(split_link, texts.get("replaced", "").splitlines())
    session.replaced = {keys["file"]: keys for keys in replaced if "file" in keys}
    session.shows_code = bool(texts.get("code"))
    for restore_part in (_restore_files, _restore_record, _restore_bookmark):
        with suppress(*_DAMAGE):
            restore_part(session, texts)
    if resumes and kept:
        link = kept | {key: link[key] for key in LAYOUT_KEYS if key in link}
    elif "lesson" in link:  # it says nothing of the visitor's own scene
        link = kept | link
    elif "table" not in link:
        link = _with_edits(link, session.left.get(link.get("data", "")))
    session.open(link)
    return session


def _restore_files(session: Session, texts: Mapping[str, str]) -> None:
    files = {}
    for slot in _MOST_CHARACTERS.keys() & texts.keys():
        try:
            files[slot] = _file(texts, slot)
        except NoRoom as error:
            session.unrestored |= {name: text for name, text in texts.items() if name.startswith(slot)}
            session.notices.append(Notice(str(error)))
        except _DAMAGE:
            continue
    second = files.pop("second", None)
    session.files = {data: file for data, file in files.items() if file}
    if second:
        data, features, read = json.loads(texts["second settings"])
        session.second_table = SecondTable(data, tuple(features), second, OVERRIDES.read(read))


def _restore_record(session: Session, texts: Mapping[str, str]) -> None:
    first, revealed = json.loads(texts["record"])
    session.record = Record({name: Try(*each) for name, each in first.items()}, set(revealed))


def _restore_bookmark(session: Session, texts: Mapping[str, str]) -> None:
    *place, tried, placed = json.loads(texts["bookmark"])
    mark = session.course.bookmark(Bookmark(*place).keys())
    mark = replace(mark, tried=tried and Try(*tried), placed=tuple(placed))
    step = session.course.lessons[mark.lesson].steps[mark.step - 1]
    facts_of(step, mark.placed)  # the lesson may have changed since
    if step.click and not mark.revealed:  # the advice was on a place that is not kept
        mark = replace(mark, tried=None)
    session.turn_to(mark)


def _with_edits(link: dict[str, str], kept: Scene | None) -> dict[str, str]:
    """A link to the same table gets the kept edits, if they are ones that no link could have carried."""
    if kept and kept.edits and "edits" not in (carried := link_keys(kept)) | link:
        is_same_table = all(link.get(key) == carried.get(key) for key in OF_THE_ROWS)
        return link | {"edits": all_keys(kept)["edits"]} if is_same_table else link
    return link


def packed(file: File, slot: str) -> str:
    """Empty if the file is too large to keep."""
    if file not in _PACKED:
        text = pack(file.content, 3) if len(file.content) <= _MOST_BYTES else ""
        _PACKED[file] = text if len(text) <= _MOST_CHARACTERS[slot] else ""
    return _PACKED[file]


def _file(texts: Mapping[str, str], slot: str) -> File | None:
    name, identity = json.loads(texts[slot])
    if (file := _FILES.get(identity)) or not (content := texts.get(f"{slot} content")):
        return file
    return File(str(name), unpack(content, _MOST_BYTES))


def _scenes(session: Session, *texts: str | None) -> Iterator[Scene]:
    """From links, one to a line."""
    for link in "\n".join(filter(None, texts)).splitlines():
        with suppress(*_DAMAGE):
            values = read_keys(keys := split_link(link))
            if (file := session.file_for(values["data"])) and not edits_fit(keys, file):
                del values["edits"]
            yield replace(Scene.opening(values["data"]), **values)
