"""The way in: bytes, a path or a built-in's name -> Dataset."""

import re
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from knnviz.errors import InputError
from knnviz.tables.assemble import assemble
from knnviz.tables.builtin import BUILTINS, load_builtin
from knnviz.tables.dataset import Dataset
from knnviz.tables.declared import read_arff, read_orange
from knnviz.tables.delimited import read_delimited
from knnviz.tables.limits import MAX_BYTES, check_bytes
from knnviz.tables.overrides import GUESS, Overrides
from knnviz.tables.table import Findings, Table
from knnviz.tables.text import decode
from knnviz.tables.workbook import is_workbook, read_workbook

_MARKUP = re.compile(rb'(?i)\s*(?:<(?:!doctype|html|\?xml|table)|\[?\s*\{\s*"|\[\s*\[|\{\\rtf|%PDF-)')


def load(source: str | PathLike[str], **overrides: Any) -> Dataset:
    """A built-in dataset by name, or the table in a file. The keywords are the fields of `Overrides`."""
    settings = Overrides.of(**overrides)
    if isinstance(source, str) and source in BUILTINS:
        return load_builtin(source, settings)
    return read(read_file(source), Path(source).name, settings)


def read_file(path: str | PathLike[str]) -> bytes:
    try:
        check_bytes(Path(path).stat().st_size)
        with Path(path).open("rb") as file:
            return file.read(MAX_BYTES + 1)  # a pipe has no size to check
    except FileNotFoundError:
        raise InputError(f"There is no file {str(path)!r}. Give a path, or one of: {', '.join(BUILTINS)}.") from None
    except (OSError, ValueError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(f"Cannot read {str(path)!r}: {getattr(error, 'strerror', error)}. Check the path.") from None


def read(content: bytes, name: str, overrides: Overrides = GUESS) -> Dataset:
    """An upload or pasted text. The format is told from the content, and nothing touches the disk."""
    return assemble(name, read_table(content, overrides), overrides)


def read_table(content: bytes, overrides: Overrides) -> Table:
    check_bytes(len(content))
    findings = Findings()
    if is_workbook(content):
        return read_workbook(content, overrides, findings)
    text, encoding = decode(content, overrides.encoding, findings)
    if _MARKUP.match(text[:200]):
        raise InputError("The file is a web page, a document or JSON, not a table. Save the table as CSV or xlsx.")
    table = read_arff(text, findings) or read_orange(text, findings) or read_delimited(text, overrides, findings)
    return replace(table, reading=replace(table.reading, encoding=encoding))
