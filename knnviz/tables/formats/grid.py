"""Splitting the whole text into columns of cells, each row with its line number."""

import io
import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from knnviz.errors import InputError
from knnviz.tables.formats.cells import INNER_BREAK, INNER_DELIMITER, PADDING, Indices, Rows, TextCells, cell_texts
from knnviz.tables.formats.dialect import COMMENT, Dialect, Row
from knnviz.tables.formats.table import Findings
from knnviz.tables.formats.text import line_offset
from knnviz.tables.limits import MAX_UNEVEN_CELLS, SPARE_LINES, check_cells, check_shape
from knnviz.tables.reasons import LeftOut
from knnviz.tables.spelling import is_number, is_word
from knnviz.text.phrases import counted, on_lines

_BLOCK_BYTES = 2**18
_Attempt = tuple[Row, list[str], str]  # a row, and what `_mend` makes of it


class Grid(NamedTuple):
    columns: list[TextCells]
    lines: Indices

    def take(self, rows: Rows) -> "Grid":
        return Grid(_side_by_side(self.columns[0][rows], len(self.columns)), self.lines[rows])

    def row(self, at: int) -> list[str]:
        return [cells[at : at + 1].texts()[0] for cells in self.columns]


def _side_by_side(first: TextCells, width: int) -> list[TextCells]:
    return [TextCells(first.text, first.edges[at:], first.rows, first.delimiter, first.quote) for at in range(width)]


def parse(
    text: str, skip: int, dialect: Dialect, width: int, findings: Findings, kept: Collection[int], above: list[Row]
) -> Grid:
    """What follows the first `skip` lines, and the rows from `above` them.

    Rows of another width are mended, or else left out, unless their lines are to be `kept`.
    """
    body = _body(dialect.tidy(text), skip, dialect)
    edges, firsts, widths = _split(body, dialect.delimiter)
    starts, ends = edges[firsts] + 1, edges[firsts + widths]
    lines = np.arange(len(firsts)) + skip + 1
    if INNER_BREAK in body:
        lines += np.searchsorted(np.flatnonzero(np.frombuffer(body, np.uint8) == INNER_BREAK[0]), starts)
    check_shape(int(np.count_nonzero(ends > starts)), width, SPARE_LINES)

    uneven = np.flatnonzero((widths != width) & (ends > starts))
    if np.maximum(widths[uneven], max(width, 10)).sum() > MAX_UNEVEN_CELLS:
        raise InputError(
            f"Too many rows do not have {width} cells, from line {lines[uneven[0]]} on. "
            "Give every row the same number of cells, or set the delimiter."
        )
    delimiter, quote = dialect.delimiter, dialect.quote
    records = ((int(lines[at]), body[starts[at] : ends[at]].split(delimiter.encode())) for at in uneven)
    rows = [Row(line, cell_texts(cells, delimiter, quote)) for line, cells in records]
    rows = [row for row in rows if row.cells != [""]]  # a line of spaces is a blank line
    firsts, lines = firsts[widths == width], lines[widths == width]
    lasts = _side_by_side(TextCells(body, edges, firsts[-5:], delimiter, quote), width)[-1].texts() if rows else []
    ends_in_words = any(lasts) and all(map(is_word, lasts))
    attempts = [(row, *_mend(row, width, dialect, ends_in_words)) for row in [*above, *rows]]
    if mended := _accepted(attempts, kept, findings, delimiter):
        extra = b"".join(_record(row, dialect) for row in mended) + PADDING
        more_edges, more_firsts, _ = _split(extra, delimiter)
        firsts = np.concatenate([firsts, more_firsts + len(edges)])
        lines = np.concatenate([lines, [row.line for row in mended]])
        order = np.argsort(lines, kind="stable")
        body, edges = body + extra, np.concatenate([edges, more_edges + len(body)])
        firsts, lines = firsts[order], lines[order]
    return Grid(_side_by_side(TextCells(body, edges, firsts, delimiter, quote), width), lines)


def _body(text: str, skip: int, dialect: Dialect) -> bytes:
    """Encoded piece by piece where it can be, as each copy of a huge text takes as long as splitting it."""
    start, body = line_offset(text, skip), io.BytesIO()
    if text.find(dialect.quote, start) >= 0:
        body.write(_hide_quoted(text[start:].encode(), dialect, skip))
    else:
        body.writelines(text[at : at + _BLOCK_BYTES].encode() for at in range(start, len(text), _BLOCK_BYTES))
    body.write(b"\n" + PADDING)
    return body.getvalue()


def _hidden(cell: bytes, dialect: Dialect) -> bytes:
    return cell.replace(dialect.delimiter.encode(), INNER_DELIMITER).replace(b"\n", INNER_BREAK)


def _record(row: Row, dialect: Dialect) -> bytes:
    quote = dialect.quote
    cells = (_hidden(f"{quote}{cell.replace(quote, quote * 2)}{quote}".encode(), dialect) for cell in row.cells)
    return dialect.delimiter.encode().join(cells) + b"\n"


def _hide_quoted(body: bytes, dialect: Dialect, skip: int) -> bytes:
    """Hide the delimiters and line breaks inside quotes. Most quoted cells have none, and the pattern passes them."""
    quote, ends = dialect.quote, re.escape(dialect.delimiter) + r"\n"
    opening = rf"{quote}(?<![^{ends}]{quote})(?![^{quote}{ends}]*{quote}[{ends}])"
    pattern = rf"{opening}[^{quote}]*(?:{quote}{quote}[^{quote}]*)*({quote}(?=[ \t]*(?:[{ends}]|\Z)))?"

    def hide(cell: re.Match[bytes]) -> bytes:
        if not cell[1] and b"\n" in cell[0]:  # it would swallow the rows below
            line = skip + 1 + body.count(b"\n", 0, cell.start())
            raise InputError(f"A quote on line {line} is not closed where its cell ends. Close or remove it.")
        return _hidden(cell[0], dialect)

    return re.sub(pattern.encode(), hide, body)


def _split(body: bytes, delimiter: str) -> tuple[NDArray[np.int32], Indices, Indices]:
    """Where the cells end, after a first edge at -1; and each row's first edge and number of cells."""
    codes = np.frombuffer(body, np.uint8)
    edges, row_ends, count, rows = [np.array([-1], np.int32)], [np.zeros(1, np.intp)], 1, 0
    for at in range(0, len(codes), _BLOCK_BYTES):
        block = codes[at : at + _BLOCK_BYTES]
        found = np.flatnonzero((block == ord(delimiter)) | (block == ord("\n")))
        edges.append(found.astype(np.int32) + at)
        row_ends.append(np.flatnonzero(block[found] == ord("\n")) + count)
        count, rows = count + len(found), rows + len(row_ends[-1])
        check_shape(rows - 1, 0, SPARE_LINES)
        check_cells(count // 2)  # the rest may be empty ones, past the table's edge
    bounds = np.concatenate(row_ends)
    return np.concatenate(edges), bounds[:-1], np.diff(bounds)


def _accepted(attempts: list[_Attempt], kept: Collection[int], findings: Findings, delimiter: str) -> list[Row]:
    """The rows that could be mended or are to be kept all the same. The user is told of each."""
    mended, repairs = [], defaultdict(list)
    for row, cells, how in attempts:
        if isinstance(how, LeftOut):
            if row.line not in kept:
                findings.skip(row.line, how, row.cells, delimiter)
                continue
            how = f"cut or filled to {len(cells)} cells" if len(row.cells) != len(cells) else ""
        mended.append(Row(row.line, cells))
        repairs[how].append(row.line)
    repairs.pop("", None)
    findings.notes += [f"{counted(len(at), 'row')} mended ({on_lines(at)}): {how}." for how, at in repairs.items()]
    return mended


def _mend(row: Row, width: int, dialect: Dialect, ends_in_words: bool) -> tuple[list[str], str | LeftOut]:
    """The row at the right width, and what that took or why it is not to be trusted."""
    cells = row.cells
    padded = (cells + [""] * width)[:width]
    if row.reach == width or not row.filled or (row.reach < width < len(cells)):
        return padded, ""
    if re.match(COMMENT, dialect.delimiter.join(cells) if dialect.gap else cells[0]):
        return padded, LeftOut.COMMENT
    if row.filled == width:
        return [cell for cell in cells if cell], "a doubled delimiter is read as one"
    numbers = sum(map(is_number, cells[: width - 1]))
    is_label_next = dialect.gap and ends_in_words and numbers * 2 > width - 1  # after a row's worth of aligned numbers
    if len(cells) > width:
        if is_label_next and all(map(is_word, cells[width - 1 :])):
            return [*cells[: width - 1], " ".join(cells[width - 1 :])], "the last words are read as one value"
        return padded, LeftOut.TOO_LONG
    parts = [part for cell in cells for part in _run_together(cell, is_whole_row=len(cells) == 1)]
    if len(parts) == width:
        return parts, "a space or another mark between numbers is read as a delimiter"
    if not numbers and row.filled <= width / 2:
        return padded, LeftOut.NOTE
    if dialect.gap and not (is_label_next and len(cells) == width - 1 and is_number(cells[-1])):
        return padded, LeftOut.TOO_SHORT
    return padded, "too few cells, so the last ones count as missing"


def _run_together(cell: str, is_whole_row: bool) -> list[str]:
    """The values in a cell, where the wrong delimiter was typed between numbers."""
    parts = re.split(r"\s*[;,]\s*|\s+" if is_whole_row else r"\s*;\s*|\s+", cell)
    return parts if not is_number(cell) and sum(map(is_number, parts)) * 2 > len(parts) else [cell]
