"""Reading lesson files. docs/teaching.md describes the format."""

import logging
import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path
from typing import Any, Self

from knnviz.errors import InputError

FORMAT = 1


@dataclass(frozen=True)
class Step:
    scene: str
    ask: str
    reveal: str
    say: str = ""
    choices: list[str] = field(default_factory=list)
    answer: str = ""
    then: str = ""  # link keys that change on revealing
    show: str = "points"
    chart: str = "picture"
    score: bool = False
    claims: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        for part in fields(self):
            value = getattr(self, part.name)
            kind = list if part.name in ("choices", "claims") else bool if part.name == "score" else str
            if not isinstance(value, kind) or (
                isinstance(value, list) and not all(isinstance(item, str) for item in value)
            ):
                raise InputError(f"{part.name} must be {_KINDS[kind]}")
        if self.show not in ("points", "neighbours", "everything") or self.chart not in ("picture", "curve"):
            raise InputError("show must be points, neighbours or everything, and chart must be picture or curve")


_KINDS: dict[type, str] = {list: "a list of texts in quotes", bool: "true or false", str: "text in quotes"}


@dataclass(frozen=True)
class Lesson:
    title: str
    steps: tuple[Step, ...]

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            table: dict[str, Any] = tomllib.loads(path.read_text("utf-8-sig"))
            if table.get("format", FORMAT) != FORMAT or not table.get("title") or not table.get("step"):
                raise InputError(f"it needs format = {FORMAT}, a title and at least one [[step]]")
            return cls(str(table["title"]), tuple(Step(**step) for step in table["step"]))
        except (OSError, TypeError, ValueError) as error:
            raise InputError(
                f"The lesson {path.name} cannot be read: {str(error).replace('.__init__()', '')}."
            ) from None


def lesson_files(folder: Path) -> dict[str, Path]:
    """By name: the file's, without the number that orders it."""
    return {path.stem.lstrip("0123456789").lstrip("-") or path.stem: path for path in sorted(folder.glob("*.toml"))}


@cache
def library() -> dict[str, Lesson]:
    """A file that cannot be read is left out, with a line in the server's log."""
    lessons = {}
    for folder in filter(None, [Path(__file__).parent, os.environ.get("KNNVIZ_LESSONS")]):
        for name, path in lesson_files(Path(folder)).items():
            try:
                lessons[name] = Lesson.read(path)
            except InputError as error:
                logging.getLogger("knnviz").warning("%s", error)
    return lessons


@dataclass(frozen=True)
class Bookmark:
    lesson: str = "vote"
    step: int = 1
    revealed: bool = False
    choice: int | None = None

    @classmethod
    def from_link(cls, link: Mapping[str, str]) -> Self:
        if "lesson" not in link:
            return cls()
        name, step = link["lesson"], link.get("step", "1")
        if name not in library():
            raise InputError(f"There is no lesson {name[:40]!r} on this server.")
        if step not in map(str, range(1, len(library()[name].steps) + 1)):
            raise InputError(f"The lesson {name!r} has no step {step[:10]!r}.")
        return cls(name, int(step), link.get("revealed") == "1")

    @property
    def current(self) -> Step:
        return library()[self.lesson].steps[self.step - 1]

    def keys(self) -> dict[str, str]:
        return {"lesson": self.lesson, "step": str(self.step)} | ({"revealed": "1"} if self.revealed else {})
