"""From bytes to text. Text stays UTF-8 bytes whose lines end in LF or CRLF, which pyarrow parses without a copy."""

import io
import re

import numpy as np

from knnviz.errors import InputError
from knnviz.tables.dataset import Doubt
from knnviz.tables.table import Findings

_CHUNK = 2**18
_END_OF_FILE = b"\x1a"  # DOS programs sign off with this
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x1a]")
# A table has too few words to tell apart the many encodings that resemble these.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_DETECTED = (*_UNICODE, "cp1252", "cp1251", "cp1253", "gb18030", "big5", "cp932", "cp949")
_OFFERED = {"cp1252": "Western", "cp1250": "Central European", "cp1251": "Cyrillic", "cp1254": "Turkish"}
_OFFERED |= {"gb18030": "Chinese", "cp932": "Japanese", "cp949": "Korean", "mac-roman": "old Mac"}
_NOT_A_TABLE = "The file is not a table. Save it as CSV or as a workbook, and unpack it first if it is an archive."


def decode(content: bytes, encoding: str | None, findings: Findings) -> tuple[bytes, str]:
    """The text, and the encoding that it had."""
    is_plain = encoding is None and content.isascii() and not _is_wide(content)
    encoding = "utf-8" if is_plain else encoding or _detect(content, findings)
    text = content if is_plain and not _has_bare_returns(content) else _recode(content, encoding)
    text = text.removeprefix("\ufeff".encode()).rstrip(_END_OF_FILE)
    text = text.replace(b"\0", b"") if b"\0" in text else text  # padding from fixed-width exports
    if len(_CONTROL.findall(text[:1000])) > len(text[:1000]) / 10:
        raise InputError(_NOT_A_TABLE)
    if not text or text.isspace():
        raise InputError("The file is empty. Choose one that holds a table.")
    return text, encoding


def _is_wide(content: bytes) -> bool:
    """UTF-16 and UTF-32 are full of zero bytes."""
    return content[:400].count(0) * 10 > len(content[:400])


def _has_bare_returns(content: bytes) -> bool:
    if b"\r" not in content:
        return False
    codes = np.frombuffer(content, np.uint8)
    chunks = (codes[at : at + _CHUNK + 1] for at in range(0, len(codes), _CHUNK))
    return content.endswith(b"\r") or any(((chunk[:-1] == 13) & (chunk[1:] != 10)).any() for chunk in chunks)


def _recode(content: bytes, encoding: str) -> bytes:
    stream = io.TextIOWrapper(io.BytesIO(content), encoding=encoding)
    text = io.BytesIO()
    try:
        while chunk := stream.read(_CHUNK):
            text.write(chunk.encode())
    except UnicodeError:
        raise InputError(f"The file is not valid {encoding} text. Save it as UTF-8, or set the encoding.") from None
    return text.getvalue()


def _detect(content: bytes, findings: Findings) -> str:
    import chardet

    # The first special character may come late, beyond the part that chardet looks at.
    first_special = int(np.argmax(np.frombuffer(content, np.uint8) > 127))
    start = 0 if _is_wide(content) else max(0, first_special - 1_000)
    sample = content[start : start + 250_000].removesuffix(_END_OF_FILE)
    detected = chardet.detect(sample, include_encodings=_DETECTED, compat_names=False)["encoding"]
    if detected is None:
        raise InputError(_NOT_A_TABLE)
    if detected not in _UNICODE:
        findings.notes.append(f"The text is read as {detected}.")
        others = [(f"{script} ({name})", name) for name, script in _OFFERED.items() if name != detected]
        question = "The file does not state its encoding. If letters look wrong, which is it?"
        findings.doubts.append(Doubt(question, "encoding", ((detected, detected), *others)))
    return detected


def line_offset(text: bytes, lines: int, start: int = 0) -> int:
    """Where the text goes on after passing over some lines from `start`."""
    for _ in range(lines):
        if not (start := text.find(b"\n", start) + 1):
            return len(text)
    return start


def count_lines(text: bytes) -> int:
    codes = np.frombuffer(text, np.uint8)
    breaks = sum(int(np.count_nonzero(codes[at : at + _CHUNK] == 10)) for at in range(0, len(text), _CHUNK))
    return breaks + (not text.endswith(b"\n"))
