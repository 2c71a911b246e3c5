"""From bytes to text. Text is kept as UTF-8 bytes with plain newlines, which pyarrow parses without a copy."""

import io

import numpy as np

from knnviz.errors import InputError
from knnviz.tables.dataset import Doubt
from knnviz.tables.table import Findings, Indices

_CHUNK = 2**22
_END_OF_FILE = b"\x1a\0"  # DOS programs sign off with these
# A table has too few words to tell apart the many encodings that resemble these.
_DETECTED = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251", "cp1253")
_DETECTED += ("gb18030", "big5", "cp932", "cp949")
_OFFERED = {"cp1252": "Western", "cp1250": "Central European", "cp1251": "Cyrillic", "cp1254": "Turkish"}
_OFFERED |= {"gb18030": "Chinese", "cp932": "Japanese", "cp949": "Korean", "mac-roman": "old Mac"}
_NOT_A_TABLE = "The file is not a table. Save it as CSV or as a workbook, and unpack it first if it is an archive."


def decode(content: bytes, encoding: str | None, findings: Findings) -> tuple[bytes, str]:
    """The text, and the encoding that it had."""
    encoding = encoding or _detect(content, findings)
    stream = io.TextIOWrapper(io.BytesIO(content), encoding=encoding)
    try:
        text = b"".join(chunk.encode() for chunk in iter(lambda: stream.read(_CHUNK), ""))
    except UnicodeError:
        raise InputError(f"The file is not valid {encoding} text. Save it as UTF-8, or set the encoding.") from None
    text = text.removeprefix("\ufeff".encode()).rstrip(_END_OF_FILE)
    if b"\0" in text[:_CHUNK]:
        raise InputError(_NOT_A_TABLE)
    if not text or text.isspace():
        raise InputError("The file is empty. Choose one that holds a table.")
    return text, encoding


def _detect(content: bytes, findings: Findings) -> str:
    if content.isascii() and b"\0" not in content[:100]:
        return "utf-8"
    import chardet

    # The first special character may come late, beyond the part that chardet looks at.
    first_special = int(np.argmax(np.frombuffer(content, np.uint8) > 127))
    start = 0 if b"\0" in content[:100] else max(0, first_special - 1_000)
    sample = content[start : start + 250_000].removesuffix(b"\x1a")
    detected = chardet.detect(sample, include_encodings=_DETECTED, compat_names=False)["encoding"]
    if detected is None:
        raise InputError(_NOT_A_TABLE)
    if not detected.startswith("utf"):
        findings.notes.append(f"The text is read as {detected}.")
        others = [(f"{script} ({name})", name) for name, script in _OFFERED.items() if name != detected]
        question = "The file does not state its encoding. If letters look wrong, which is it?"
        findings.doubts.append(Doubt(question, "encoding", ((detected, detected), *others)))
    return detected


def line_starts(text: bytes) -> Indices:
    """The offset of each line, and then of the end. Line n is `text[starts[n - 1] : starts[n]]`."""
    codes = np.frombuffer(text, np.uint8)
    breaks = [np.flatnonzero(codes[at : at + _CHUNK] == 10) + at + 1 for at in range(0, len(text), _CHUNK)]
    return np.concatenate([[0], *breaks, np.arange(len(text), len(text) + (not text.endswith(b"\n")))]).astype(np.int64)
