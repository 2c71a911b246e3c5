"""A small table that travels in its link, as the key `table`."""

import csv
import io

from knnviz import tables
from knnviz.errors import InputError
from knnviz.scene.query import cell_of
from knnviz.scene.resolved import Resolved
from knnviz.scene.scene import LINKED
from knnviz.scene.sources import File
from knnviz.scene.spellings import OVERRIDES, pack, unpack
from knnviz.tables import Overrides
from knnviz.tables.edits import apply_edits

_NAME = "table from the link"
MOST_CELLS = 600
_MOST_BYTES = 2**16  # unpacked
_MOST_CHARACTERS = 6_000


def carrying_keys(shown: Resolved) -> dict[str, str] | None:
    """The keys that put the table into a link, if it fits: as edited, and with no column that is set aside."""
    scene, original = shown.scene, shown.source.dataset
    needs_more = (scene.edits and scene.junk) or (scene.test and scene.test[0] not in original.features)
    if needs_more or (len(shown.rows) + original.unlabelled) * (len(original.features) + 1) > MOST_CELLS:
        return None
    dataset = apply_edits(original, scene.edits) if scene.edits else original
    columns = [*dataset.features.values(), dataset.target]
    rows = list(zip(*(column.cells() for column in columns), strict=True))
    if original.unlabelled:
        queries = tables.unlabelled_queries(original, list(dataset.features)).features
        rows += [(*row, None) for row in zip(*(queries[name].cells() for name in dataset.features), strict=True)]
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [[column.name for column in columns], *(map(cell_of, row) for row in rows)]
    )
    read = Overrides.of(  # nothing is left to guess
        target=dataset.target.name, task=dataset.task, features=list(dataset.features), missing=[],
        kinds={column.name: column.kind for column in columns if column.kind != "ordered"},
        orders={column.name: list(map(str, column.levels)) for column in columns if column.kind == "ordered"},
        header=True, skip=0, delimiter=",", decimal=".", encoding="utf-8",
    )  # fmt: skip
    content = text.getvalue().encode()
    if skipped := [row.line for row in tables.read(content, _NAME, read).skipped if row.line <= len(dataset) + 1]:
        read = tables.corrections.with_lines(read, skipped)
    keys = {"data": LINKED, "table": pack(content), "read": OVERRIDES.write(read), "edits": ""}
    return keys if len(content) <= _MOST_BYTES and sum(map(len, keys.values())) <= _MOST_CHARACTERS else None


def carried_file(text: str) -> File:
    try:
        return File(_NAME, unpack(text, _MOST_BYTES))
    except ValueError:
        raise InputError("The table in this link is cut short or too large. Ask for the link again.") from None
