"""The way in: bytes, a path, an open file, a DataFrame or a built-in's name -> Dataset."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from knnviz.errors import InputError
from knnviz.tables.builtin import BUILTINS, load_builtin
from knnviz.tables.dataset import Dataset
from knnviz.tables.formats import read_table
from knnviz.tables.formats.records import read_frame
from knnviz.tables.formats.table import Findings
from knnviz.tables.infer.assemble import assemble
from knnviz.tables.limits import check_bytes, read_within_limit
from knnviz.tables.overrides import GUESS, Overrides


def load(source: Any, **overrides: Any) -> Dataset:
    """A built-in by name, or the table in a path, an open file or a DataFrame. Keywords are `Overrides` fields."""
    settings = Overrides.typed(**overrides)
    if isinstance(source, str) and source in BUILTINS:
        return load_builtin(source, settings)
    if isinstance(source, str | PathLike):
        return read(read_file(source), Path(source).name, settings)
    if hasattr(source, "columns") and hasattr(source, "iloc"):
        return assemble("table", read_frame(source, "DataFrame", Findings()), settings)
    if not hasattr(source, "read"):
        raise InputError(f"Give a built-in's name, a path, an open file or a DataFrame, not a {type(source).__name__}.")
    try:
        content = read_within_limit(source)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read the open file: {error}. Give its path instead.") from None
    if isinstance(content, str):
        content, settings = content.encode(errors="replace"), replace(settings, encoding="utf-8")
    return read(content, Path(str(getattr(source, "name", "table"))).name, settings)


def read_file(path: str | PathLike[str]) -> bytes:
    try:
        with Path(path).open("rb") as file:
            content = read_within_limit(file)
    except FileNotFoundError:
        raise InputError(f"There is no file {str(path)!r}. Give a path, or one of: {', '.join(BUILTINS)}.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {str(path)!r}: {getattr(error, 'strerror', error)}. Check the path.") from None
    check_bytes(len(content))
    return content


def read(content: bytes, name: str, overrides: Overrides = GUESS) -> Dataset:
    """An upload or pasted text. The format is told from the content, and nothing touches the disk."""
    return assemble(name, read_table(content, overrides), overrides)
