"""Values as people write them: 1,234.5 and 1.234,5, $12, 40 %, (7) and 5 cm; dates; gaps; names and labels."""

import math
import re
from unicodedata import normalize

UNKNOWN = ("?", "??", "???", "????", "？", "？？")  # how homework marks the label that is to be found
MISSING_WORDS = ("NA", "N/A", "n/a", "NaN", "nan", "NULL", "null")  # each could also be a label
_SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!")
MISSING = (*UNKNOWN, *MISSING_WORDS, "<NA>", "<null>", "\\N", *_SPREADSHEET_ERRORS)
MISSING_NUMBER = ("None", "none", "na", "n.a.", "N.A.", "missing", "-", "--", "–", "—", ".", "..")  # labels elsewhere
ABSENT = frozenset(("", *MISSING, *MISSING_NUMBER))

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = (
    r"\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)|(?:19|20)\d\d-[01]\d"
    rf"|(?:\d\d?[-. ]+)?{_MONTH}[-., ]+(?:\d\d?,? )?\d{{2,4}}"
)
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m|z|utc|[-+]\d\d:?\d\d)?"
_DATE = rf"(?i)(?:{_DAY})(?:[t, ]+{_TIME})?|{_TIME}"

_SPACE = " \u00a0\u202f\u2009"
_GAP = f"[{_SPACE}'’]"
_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_CURRENCY = "[$€£¥₹₩₽￥]"


def _digits(mark: str, group: str) -> str:
    grouped = rf"[1-9][0-9]{{0,2}}(?:(?:{group}[0-9]{{2}})*(?:{group}[0-9]{{3}})+|(?:{_GAP}[0-9]{{3}})+)"
    return rf"(?:(?:{grouped}|[0-9]+)(?:{mark}[0-9]+)?|{mark}[0-9]+){_EXPONENT}"


# Patterns stay text, to be compiled only for a file that needs them.
_STYLES = {".": rf"(?:{_digits('[.]', ',')}|[0-9]+[.]{_EXPONENT})", ",": _digits(",", "[.]")}
_SYMBOL = f"%|{_CURRENCY}"
_AREA_OR_VOLUME = "(?:[kdcmµ]?m|ft|in)[23²³]"
_WORD = f"(?:[A-Za-zµ]{{1,3}}/)?{_AREA_OR_VOLUME}|[A-Za-zµ°][A-Za-z/²³]{{0,7}}"
_UNIT = f"(?:{_AREA_OR_VOLUME}|[kcmµ]?[mgl]|lbs?|in|ft|s|ms|min|h|°[CF]?|years?|months?|days?|USD|EUR)"
_PARTS = (
    rf"'?(?P<sign>[-+−–(]?)(?P<prefix>(?:[A-Z]{{0,2}}{_CURRENCY})?)[{_SPACE}]*(?P<inner>[-−(]?)"
    rf"(?P<digits>{_STYLES['.']}|{_STYLES[',']})(?P<space>[{_SPACE}]*)(?P<suffix>(?:{_SYMBOL}|{_WORD})?)(?P<close>[-)]?)"
)
_SIGNS = {"": 1.0, "+": 1.0, "-": -1.0, "−": -1.0, "–": -1.0, "()": -1.0}
_INFINITY = {sign + word for sign in ("", "+", "-") for word in ("inf", "Inf", "INF", "infinity", "Infinity", "∞")}
_PLAIN = re.compile(r"-?[0-9]+(?:\.[0-9]+)?").fullmatch
_OPENING = re.compile(r"\W*(?:[A-Z]{1,2}[^\w ./-]\W*)?\d").match  # a quick first test for a number
_DIGIT = re.compile(r"\d").search


def _parts(cell: str) -> re.Match[str] | None:
    if len(cell) >= 100 or not _OPENING(cell):
        return None
    return re.fullmatch(_PARTS, normalize("NFKC", cell) if not cell.isascii() and re.search("[０-９]", cell) else cell)


def is_number(cell: str) -> bool:
    """Perhaps with a unit. Only common units count here, as "1st" or "3 doors" may be a name."""
    if _PLAIN(cell) or cell in _INFINITY:
        return True
    parts = _parts(cell)
    units = f"|{_SYMBOL}|[kcm]?[mg]" + (f"|{_UNIT}" if parts and parts["space"] else "")
    return parts is not None and re.fullmatch(units, parts["suffix"]) is not None


def is_word(cell: str) -> bool:
    return cell not in ABSENT and not is_number(cell)


def is_date(cell: str) -> bool:
    return _DIGIT(cell) is not None and re.fullmatch(_DATE, cell) is not None


def may_be_number(cell: str) -> bool:
    return cell in _INFINITY or _PLAIN(cell) is not None or _parts(cell) is not None


def read_number(cell: str, mark: str = ".") -> tuple[float, str]:
    """The value, or NaN, and its unit. `mark` is the decimal mark, should the cell read two ways."""
    if mark == "." and _PLAIN(cell):
        return float(cell), ""
    if not (parts := _parts(cell)):
        return math.inf if cell in _INFINITY else math.nan, ""
    if parts["suffix"] in ("st", "nd", "rd", "th") and not parts["space"]:
        return math.nan, ""
    digits = parts["digits"]
    has_point = bool(re.fullmatch(_STYLES[mark], digits)) == (mark == ".")
    digits = digits.replace(",", "") if has_point else digits.replace(".", "").replace(",", ".")
    sign = _SIGNS.get(parts["sign"] + parts["inner"] + parts["close"], math.nan)
    return sign * float(re.sub(_GAP, "", digits)), parts["prefix"] + parts["suffix"]


def possible_marks(cell: str) -> str:
    """The decimal marks that fit: ".," for 1,234, and none for a cell that is no number or has no mark."""
    parts = _parts(cell) if "," in cell or "." in cell else None
    if parts and parts["prefix"] and re.fullmatch(r"[1-9]\d{0,2},\d{3}", parts["digits"]):
        return "."  # $40,000 has no three decimals
    return "".join(mark for mark in ".," if parts and re.fullmatch(_STYLES[mark], parts["digits"]))


def spelling_key(label: str) -> str:
    """What a label has in common with itself in another case, width or spacing, or with a full stop."""
    return " ".join(normalize("NFKC", label).casefold().split()).removesuffix(".")


def places_among(labels: list[str], known: tuple[object, ...], mark: str = ".") -> list[int | None]:
    """Where each label stands among the known ones: itself, or else "yes" for "Yes" and "2" for "2.0"."""
    places: dict[object, int] = {str(level): place for place, level in enumerate(known)}
    if all(label in places for label in labels):
        return [places[label] for label in labels]
    alike: dict[object, int] = {}
    for place, level in enumerate(map(str, known)):
        alike.setdefault(spelling_key(level), place)
        alike.setdefault(read_number(level), place)
    return [
        places.get(label, alike.get(spelling_key(label), alike.get(number) if number[0] == number[0] else None))
        for label, number in ((label, read_number(label, mark)) for label in labels)
    ]


def words_of(name: str) -> list[str]:
    """PassengerId and passenger_id both give ["passenger", "id"]."""
    return re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def find_name(name: str, columns: list[str]) -> str | None:
    """The column of that name, or the only one that differs from it in no more than case, spaces and underscores."""
    if name in columns:
        return name
    key = "".join(words_of(name))
    found = [column for column in columns if key and "".join(words_of(column)) == key]
    return found[0] if len(found) == 1 else None
