"""A teacher's table, settings and lessons, checked before any student sees them."""

import os
from collections.abc import Mapping
from pathlib import Path

from knnviz import tables
from knnviz.errors import InputError
from knnviz.lessons.check import read_lessons
from knnviz.lessons.library import built_in_lessons
from knnviz.scene import SERVED, File, open_link
from knnviz.scene.scene import exercise_values
from knnviz.scene.spellings import OVERRIDES
from knnviz.tables import BUILTINS, GUESS, Overrides
from knnviz.ui.course import Course


def make_course(
    data: str | File | None = None, read: Overrides = GUESS, keys: Mapping[str, str] = {}, lessons: Path | None = None
) -> Course:
    """`data` is a built-in's name, a path or a file, and `keys` are those of the link to open on."""
    start, file = dict(keys), None
    if data or keys or read != GUESS:
        if isinstance(data, File):
            start["data"], file = SERVED, data
        elif not data or data in BUILTINS:
            start.setdefault("data", data or "iris")
        else:
            name = os.fsencode(Path(data).name).decode(errors="replace")
            start["data"], file = SERVED, File(name, tables.read_file(data))
        if read != GUESS:
            start["read"] = OVERRIDES.write(read)
        problems: list[str] = []
        rows = len(open_link(start, file, problems).rows)
        start = {key: str(value) for key, value in exercise_values(rows).items() if file} | start
        if problems:
            raise InputError(problems[0])
    return Course(start, file, built_in_lessons() | (read_lessons(lessons) if lessons else {}))
