"""Bytes -> a Table of cells. The format is told from the content.

Text goes through: text (decoding) -> dialect (delimiter, quote) -> layout (titles, header) -> grid (splitting, mending)
-> non_data (comments, totals). Workbooks, Markdown and LaTeX are rewritten as text and take the same way.
"""

import io
import re
import zlib
from dataclasses import replace

from knnviz.errors import InputError
from knnviz.tables.formats.declared import read_arff, read_orange
from knnviz.tables.formats.delimited import read_delimited
from knnviz.tables.formats.markup import from_latex, from_markdown, from_points
from knnviz.tables.formats.records import read_json, read_libsvm, read_parquet
from knnviz.tables.formats.table import Findings, Table
from knnviz.tables.formats.text import decode
from knnviz.tables.limits import UNPACKED, check_bytes, read_within_limit
from knnviz.tables.overrides import Overrides
from knnviz.text.phrases import listed, quoted

_GZIP, _ZIP, _OLE, _PARQUET = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_DOCUMENT = re.compile(r"(?i)\s*(?:<(?:!doctype|html|\?xml|table)|\{\\rtf|%PDF-)")
_PAPERWORK = r"(?i)(?:^|/)(?:\.|__MACOSX|readme|licen[sc]e|index$)|(?:/|\.(?:names|info|pdf|docx?|html|png|jpe?g))$"


def read_table(content: bytes, overrides: Overrides, every_row: bool = False) -> Table:
    """With `every_row`, no row that could be data is taken for a total or a note."""
    check_bytes(len(content))
    findings = Findings()
    if content.startswith(_GZIP) or (content.startswith(_ZIP) and not _workbook_format(content)):
        content = _unpacked(content, findings)
    if format := _workbook_format(content):
        from knnviz.tables.formats.workbook import read_workbook

        return read_workbook(content, format, overrides, findings, every_row)
    if content.startswith(_PARQUET) and (content.endswith(_PARQUET) or b"\0" in content[:100]):
        return read_parquet(content, findings)
    if content.startswith((_GZIP, _ZIP)):
        raise InputError("The archive holds another archive. Unpack it first.")
    text, encoding = decode(content, overrides.encoding, findings)
    table = _read_text(text, overrides, findings, every_row)
    return replace(table, reading=replace(table.reading, encoding=encoding))


def _read_text(text: str, overrides: Overrides, findings: Findings, every_row: bool) -> Table:
    if _DOCUMENT.match(text[:200]):
        raise InputError("The file is a web page or a document, not a table. Save the table as CSV or xlsx.")
    table = read_json(text, findings) or read_arff(text, overrides, findings) or read_libsvm(text, findings)
    if table := table or read_orange(text, overrides, findings):
        return table
    for format, rewrite in (("Markdown", from_markdown), ("LaTeX", from_latex)):
        if (rewritten := rewrite(text)) is not None:
            table = read_delimited(rewritten, replace(overrides, delimiter="\t"), findings, every_row)
            if len(table.columns) == 1:  # its rules have become blank lines, which look like empty cells
                findings.empty_lines.clear()
            return replace(table, reading=replace(table.reading, format=format, delimiter=None))
    return read_delimited((not overrides.delimiter and from_points(text)) or text, overrides, findings, every_row)


def _members(content: bytes) -> dict[str, int]:
    """A zip's files, and their sizes once unpacked."""
    import zipfile

    try:
        members = {member.filename: member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()}
    except (zipfile.BadZipFile, OSError, ValueError, RuntimeError):
        raise InputError("The workbook or archive is damaged. Save the table again.") from None
    check_bytes(sum(members.values()), UNPACKED)
    return members


def _workbook_format(content: bytes) -> str | None:
    if not content.startswith(_ZIP):
        return "xls" if content.startswith(_OLE) else None
    members = _members(content)
    return "xlsx" if "xl/workbook.xml" in members else "ods" if "content.xml" in members else None


def _unpacked(content: bytes, findings: Findings) -> bytes:
    """A gzip's content, or the one table in a zip."""
    import gzip
    import zipfile

    is_zip = content.startswith(_ZIP)
    names = [name for name in _members(content) if not re.search(_PAPERWORK, name)] if is_zip else []
    if is_zip and len(names) != 1:
        held = listed(names) if names else "no table"
        raise InputError(f"The archive holds {held}. Unpack it, and choose the one file with the table.")
    findings.notes += [f"{quoted(name)} is read from the archive." for name in names]
    try:
        with zipfile.ZipFile(io.BytesIO(content)).open(names[0]) if names else gzip.open(io.BytesIO(content)) as stream:
            unpacked = read_within_limit(stream)
    except (zipfile.BadZipFile, zlib.error, OSError, EOFError, RuntimeError, ValueError):
        raise InputError("The archive is damaged or has a password. Unpack it first.") from None
    check_bytes(len(unpacked), UNPACKED)
    return unpacked
