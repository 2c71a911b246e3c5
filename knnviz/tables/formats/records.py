"""Formats with no layout to find: JSON, LIBSVM, Parquet and DataFrames."""

import io
import json
import re
from dataclasses import replace
from typing import Any

import numpy as np

from knnviz.errors import InputError
from knnviz.tables.dataset import Reading
from knnviz.tables.formats.cells import Cells, NumberCells, TextCells
from knnviz.tables.formats.table import Declared, Findings, Table, columns_of, to_table
from knnviz.tables.limits import UNPACKED, check_bytes, check_shape
from knnviz.tables.spelling import is_word

_JSON = re.compile(r'\s*(?:\[?\s*\{\s*"|\[\s*\[)')
_LIBSVM_ROW = r"[-+]?[\d.]+(?:[eE][-+]?\d+)?(?:\s+(?:\d+|qid):[-+]?[\d.]+(?:[eE][-+]?\d+)?)*"
_DEEPEST = 100
_NO_RECORDS = 'The JSON holds no table. Save it as a list of records, such as [{"x": 1, "kind": "a"}, …].'


def read_json(text: str, findings: Findings) -> Table | None:
    """Records, in a list or one to a line; or rows or columns as lists. A row's line is its place in the list."""
    if not _JSON.match(text[:1000]):
        return None
    # Under Pyodide, deep recursion stops Python instead of raising. Brackets within strings do not count.
    if _depth(text) > _DEEPEST and _depth(re.sub(r'"[^"\\]*(?:\\.[^"\\]*)*"', "", text)) > _DEEPEST:
        raise InputError(_NO_RECORDS)
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)  # numbers stay as written
    documents, at, space = [], 0, re.compile(r"[\s,]*")
    try:
        while (at := space.match(text, at).end()) < len(text):  # type: ignore[union-attr]
            document, at = decoder.raw_decode(text, at)
            documents.append(document)
        names, rows = _json_rows(documents[0] if len(documents) == 1 else documents)
    except json.JSONDecodeError as error:
        raise InputError(f"The JSON is broken on line {error.lineno}: {error.msg}. Correct it.") from None
    columns = columns_of([[_json_text(value) for value in row] for row in rows], len(rows[0]))
    reading = Reading("JSON", header=names is not None)
    return to_table(columns, names, np.arange(len(rows)) + 1, reading, findings)


def _depth(text: str) -> int:
    """Of the most deeply nested bracket."""
    others = bytes(set(range(256)) - set(b"[]{}"))
    steps = text.encode(errors="replace").translate(bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff"), others)
    return int(np.frombuffer(steps, np.int8).cumsum(dtype=np.int32).max(initial=0))


def _json_rows(data: Any) -> tuple[list[str] | None, list[list[Any]]]:
    if isinstance(data, dict):
        parts = list(data.values())
        if isinstance(data.get("columns"), list) and isinstance(data.get("data"), list):
            names, rows = _json_rows(data["data"])
            return (list(map(str, data["columns"])) if len(data["columns"]) == len(rows[0]) else names), rows
        if tables := [part for part in parts if isinstance(part, list) and part and isinstance(part[0], dict)]:
            return _json_rows(max(tables, key=len))
        if all(isinstance(part, dict) for part in parts):  # pandas writes each column as {row: value}
            if all(name.isdecimal() for name in data):
                return _json_rows(parts)
            return list(data), [list(row) for row in zip(*_json_rows(parts)[1], strict=True)]
        if all(isinstance(part, list) and len(part) == len(parts[0]) > 0 for part in parts):
            return list(data), [list(row) for row in zip(*parts, strict=True)]
        data = [data]
    if data and all(isinstance(row, dict) for row in data):
        records = [_flattened(row) for row in data]
        names = list(dict.fromkeys(name for record in records for name in record))
        check_shape(len(records), 0 if len(records) <= 2000 < len(names) else len(names))
        if names:
            return names, [[record.get(name) for name in names] for record in records]
    elif data and all(isinstance(row, list) and len(row) == len(data[0]) > 0 for row in data):
        top, second = (all(is_word(_json_text(value)) for value in row) for row in (data[0], data[-1]))
        return (list(map(str, data[0])), data[1:]) if top and not second else (None, data)
    raise InputError(_NO_RECORDS)


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """{"size": {"x": 1}} gives size.x, and a list gives a column for each place."""
    flat: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict | list):
            inner = value if isinstance(value, dict) else {str(at): item for at, item in enumerate(value, 1)}
            flat |= {f"{name}.{key}": item for key, item in _flattened(inner).items()}
        else:
            flat[name] = value
    return flat


def _json_text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def read_libsvm(text: str, findings: Findings) -> Table | None:
    """A label, then place:value for each feature that is not 0. The label is column 1."""
    head = [line.partition("#")[0].strip() for line in text[:50_000].split("\n", 20)[:20]]
    head = [line for line in head[: -1 if len(head) > 1 and len(text) > 50_000 else None] if line]
    if not any(":" in line for line in head) or not all(re.fullmatch(_LIBSVM_ROW, line) for line in head[:-1] or head):
        return None
    if all(re.fullmatch(r"\S+\s+\d\d?:\d\d", line) for line in head):  # a time of day
        return None
    labels, lines, counts, pairs = [], [], [], []
    for number, line in enumerate(text.split("\n"), 1):
        if words := re.sub(r"qid:\d+", "", line.partition("#")[0]).replace(":", " ").split():
            try:
                pairs.append(np.array(words[1:], float).reshape(-1, 2))
            except ValueError:
                raise InputError(f"Line {number} is not a label and place:value pairs. Correct it.") from None
            labels.append(words[0])
            lines.append(number)
            counts.append(len(pairs[-1]))
    places, values = np.concatenate(pairs).T
    if not len(places) or not ((places >= 0) & (places < 1e9)).all():
        raise InputError("The LIBSVM file needs pairs whose places are whole numbers from 0 up. Correct it.")
    places = places.astype(np.intp) - (places.min() > 0)
    check_shape(len(lines), places.max() + 2)
    dense = np.zeros((places.max() + 1, len(lines)))
    dense[places, np.repeat(np.arange(len(lines)), counts)] = values
    columns: list[Cells] = [TextCells.of(labels), *map(NumberCells, dense)]
    table = to_table(columns, None, np.array(lines), Reading("LIBSVM", header=False), findings)
    return replace(table, declared=Declared("column 1"))


def read_parquet(content: bytes, findings: Findings) -> Table:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError("Parquet cannot be read here, as it needs pandas and pyarrow. Save it as CSV.") from None
    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(content))
        about = file.metadata
        check_shape(about.num_rows, about.num_columns)
        check_bytes(sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups)), UNPACKED)
        texts = [column.path for column in file.schema if column.physical_type == "BYTE_ARRAY"]
        frame = pyarrow.parquet.read_table(io.BytesIO(content), read_dictionary=texts).to_pandas()
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError, LookupError):
        raise InputError("The Parquet file is damaged. Save the table again.") from None
    return read_frame(frame, "Parquet", findings)


def read_frame(frame: Any, format: str, findings: Findings) -> Table:
    """A DataFrame's columns, and an index that has a name. A row's line is its position, from 1."""
    import pandas as pd

    check_shape(*frame.shape)
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    columns: list[Cells] = []
    orders = []
    for _, values in frame.items():
        is_ordered = isinstance(values.dtype, pd.CategoricalDtype) and values.dtype.ordered
        orders.append(tuple(str(level).strip() for level in values.cat.categories) if is_ordered else ())
        if values.dtype.kind in "iuf":
            columns.append(NumberCells(values.to_numpy(float, na_value=np.nan)))
        else:
            codes, found = pd.factorize(values.map(str, na_action="ignore") if values.dtype == object else values)
            columns.append(TextCells.of([*map(str, found), ""])[codes])
    names = list(map(str, frame.columns))
    table = to_table(columns, names, np.arange(len(frame)) + 1, Reading(format), findings)
    ordered = {name: order for name, order in zip(table.columns, orders, strict=False) if order}
    return replace(table, declared=table.declared._replace(orders=ordered))
