"""A column of cells, held as places in the file's bytes, so that a million of them need no Python object each."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from knnviz.tables.export import unescaped
from knnviz.text.numbers import spell

Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
Floats = NDArray[np.float64]
Rows = Indices | Mask | slice

# UTF-8 never has these bytes, so they can stand in for a delimiter and a line break inside a cell.
INNER_DELIMITER, INNER_BREAK = b"\xfe", b"\xff"
_WIDEST = 64  # in bytes; longer cells are handled one by one
PADDING = bytes(_WIDEST + 1)  # ends every text, so that any cell can be fetched at that width
_BLANKS = " \t\r\n\u00a0\u200b\u3000\ufeff"
_BLOCK = 2**15  # cells at a time, which stay in the processor's cache
_MOST_DIGITS = 19  # that fit in 64 bits
_POWERS = np.array([float(10**digits) for digits in range(256)])
_FIRST_BYTES = np.array([2 ** (8 * count) - 1 for count in range(9)], np.uint64)


@lru_cache(maxsize=16)
def fixed_sample(count: int, most: int) -> Indices:
    """Up to `most` row numbers in order: a fixed sample from the whole table, since files are often sorted."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False)).astype(np.intp)


def mixed(words: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """One round of a hash: every bit of a word moves many others."""
    words = (words ^ (words >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return words ^ (words >> np.uint64(29))


def unique(values: NDArray[Any]) -> NDArray[Any]:
    """`np.unique` for values without NaN, several times quicker, and with nothing more to import."""
    values = np.sort(values)
    return np.concatenate([values[:1], values[1:][values[1:] != values[:-1]]])


def counts_of(values: NDArray[Any]) -> Indices:
    """How often each value occurs, from the lowest up."""
    return np.unique(values, return_counts=True)[1]


@dataclass(frozen=True, eq=False)
class TextCells:
    """Cell i lies between `edges[rows[i]]` and the next edge. The columns of one table share all three arrays."""

    text: bytes
    edges: NDArray[np.int32]
    rows: Indices
    delimiter: str = ""
    quote: str = ""

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        parts = [text.encode(errors="replace").replace(b"\0", b"") for text in texts]
        edges = np.cumsum([-1, *(len(part) + 1 for part in parts)], dtype=np.int32)
        return cls(b"\n".join([*parts, PADDING]), edges, np.arange(len(parts)))

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, rows: Rows) -> Self:
        return replace(self, rows=self.rows[rows])

    def texts(self) -> list[str]:
        """Without their quotes, and without blanks around them."""
        starts, lengths = self._spans()
        text = self.text
        cells = [text[start:end] for start, end in zip(starts.tolist(), (starts + lengths).tolist(), strict=True)]
        return cell_texts(cells, self.delimiter, self.quote)

    def distinct(self) -> tuple[list[str], Indices]:
        """The different texts, and which of them each cell has."""
        starts, lengths = self._spans()
        keys = np.zeros(len(self), np.uint64)
        for offset in range(0, min(lengths.max(initial=0), _WIDEST), 8):
            words = self._fetch(starts + offset, 8).view("<u8") & _FIRST_BYTES[(lengths - offset).clip(0, 8)]
            keys = mixed(keys) ^ words if offset else words
        keys[lengths > _WIDEST] = mixed(np.flatnonzero(lengths > _WIDEST).astype(np.uint64) + np.uint64(1))
        found = unique(keys)
        codes = np.searchsorted(found, keys) if len(found) < len(keys) else np.arange(len(keys))
        examples = np.empty(len(found), np.intp)
        examples[codes] = np.arange(len(self))
        if len(set(texts := self[examples].texts())) == len(texts):
            return texts, codes
        places: dict[str, int] = {}
        merged = [places.setdefault(text, len(places)) for text in texts]  # they differed in blanks or quotes
        return list(places), np.array(merged, np.intp)[codes]

    def starting_with(self, characters: str) -> Indices:
        """The cells that may start with one of these, and the empty ones: a quick sieve that makes no text."""
        starts, lengths = self._bare_spans() if len(self) else self._spans()
        firsts = np.frombuffer(self.text, np.uint8)[starts]
        return np.flatnonzero(np.isin(firsts, list(characters.encode())) | (lengths == 0))

    def plain_numbers(self, mark: str) -> Floats:
        """The numbers that have no frills, and NaN for every other cell."""
        values = np.empty(len(self))
        for at in range(0, len(self), _BLOCK):
            block = self[at : at + _BLOCK]
            starts, lengths = block._bare_spans()
            part = values[at : at + _BLOCK] = block._short_numbers(starts, lengths, mark)
            if len(rest := np.flatnonzero(np.isnan(part) & (lengths > 0) & (lengths <= _WIDEST))):
                values[at + rest] = block._long_numbers(starts[rest], lengths[rest], mark)
        return values

    def _spans(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        starts = self.edges[self.rows] + 1
        return starts, self.edges[1:][self.rows] - starts

    def _bare_spans(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Without a space before the cells or quotes around them, if the first one has those."""
        starts, lengths = self._spans()
        codes = np.frombuffer(self.text, np.uint8)
        if codes[starts[0]] == ord(" "):
            is_padded = (codes[starts] == ord(" ")) & (lengths > 0)
            starts, lengths = starts + is_padded, lengths - is_padded
        if chr(quote := codes[starts[0]]) == self.quote:
            is_quoted = (codes[starts] == quote) & (codes[starts + lengths - 1] == quote) & (lengths > 1)
            starts, lengths = starts + is_quoted, lengths - is_quoted - is_quoted
        return starts, lengths

    def _fetch(self, starts: NDArray[np.int32], width: int) -> NDArray[np.bytes_]:
        """That many bytes from each start."""
        return np.ndarray(len(self.text) - width + 1, f"S{width}", self.text, strides=(1,))[starts]

    def _short_numbers(self, starts: NDArray[np.int32], lengths: NDArray[np.int32], mark: str) -> Floats:
        """Digit by digit, for all cells at once."""
        width = int(np.clip(lengths.max(), 1, _MOST_DIGITS + 2))
        codes = self._fetch(starts, width).view(np.uint8).reshape(-1, width).T.copy()
        sizes, places = lengths.clip(max=255).astype(np.uint8), np.arange(width, dtype=np.uint8)[:, None]
        codes *= places < sizes
        digits = codes - np.uint8(ord("0"))
        is_digit, is_mark, is_negative = digits < 10, codes == ord(mark), codes[0] == ord("-")
        count, marks = is_digit.sum(axis=0, dtype=np.uint8), is_mark.sum(axis=0, dtype=np.uint8)
        wholes = np.zeros(len(starts), np.uint64)
        for factor, digit in zip(is_digit * np.uint8(9) + np.uint8(1), digits * is_digit, strict=True):
            wholes *= factor
            wholes += digit
        is_odd = (count + marks + is_negative != sizes) | (marks > 1) | (count == 0) | (count > _MOST_DIGITS)
        wholes[is_odd] = 0
        values = _quotients(wholes, _POWERS.take((is_mark * (sizes - places - 1)).sum(axis=0, dtype=np.uint8)))
        values *= 1 - 2 * is_negative.view(np.int8)
        values[is_odd] = np.nan
        return values

    def _long_numbers(self, starts: NDArray[np.int32], lengths: NDArray[np.int32], mark: str) -> Floats:
        """Those with more digits, an exponent, padding or quotes."""
        width = int(lengths.max())
        codes = self._fetch(starts, width).view(np.uint8).reshape(-1, width) * (np.arange(width) < lengths[:, None])
        cells = np.frombuffer(codes.tobytes().translate(_numerals(mark, self.quote)), f"S{width}")
        fits = (np.strings.find(cells, b"x") < 0) & (codes - np.uint8(ord("0")) < 10).any(axis=1)
        values = np.full(len(starts), np.nan)
        with suppress(ValueError), np.errstate(over="ignore"):  # such as 2020-01-31
            values[fits] = cells[fits].astype(float)
        return values


@lru_cache
def _numerals(mark: str, quote: str) -> bytes:
    """Turns the decimal mark into a point, a quote into a space, and what no number has into x."""
    kept = {code: code for code in b"\x000123456789+-eE "} | {ord(mark): ord("."), ord(quote or " "): ord(" ")}
    return bytes(kept.get(code, ord("x")) for code in range(256))


def cell_texts(cells: list[bytes], delimiter: str, quote: str) -> list[str]:
    joined = b"\0".join(cells).replace(INNER_DELIMITER, delimiter.encode()).replace(INNER_BREAK, b"\n").decode()
    texts = [text.strip(_BLANKS) for text in joined.split("\0")[: len(cells)]]
    if quote and quote in joined:
        texts = [
            text[1:-1].replace(quote * 2, quote).strip(_BLANKS) if text[:1] == text[1:][-1:] == quote else text
            for text in texts
        ]
    return list(map(unescaped, texts)) if "'" in joined else texts


def _quotients(wholes: NDArray[np.uint64], powers: Floats) -> Floats:
    """The nearest floats to the exact quotients, or NaN where one is too close to call."""
    rounded = wholes.astype(float)
    first: Floats = rounded / powers
    if wholes.max() < 2**53:  # both are exact, and so a division rounds correctly
        return first
    # Dekker's product: halves of 26 bits multiply without rounding, which gives the division's remainder.
    a, b = ((scaled := factor * (2**27 + 1)) - (scaled - factor) for factor in (first, powers))
    product = first * powers
    error = a * b - product + a * (powers - b) + (first - a) * b + (first - a) * (powers - b)
    rest = (rounded - product - error + (wholes - rounded.astype(np.uint64)).view(np.int64)) / powers
    low, high = first + rest * (1 - 1e-9), first + rest * (1 + 1e-9)
    return np.where(low == high, low, np.nan)


@dataclass(frozen=True, eq=False)
class NumberCells:
    """The same, for a format that holds numbers as numbers."""

    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: Rows) -> Self:
        return replace(self, values=self.values[rows])

    def texts(self) -> list[str]:
        return [spell(value) if value == value else "" for value in self.values.tolist()]

    def distinct(self) -> tuple[list[str], Indices]:
        found, codes = np.unique(self.values, return_inverse=True)
        return NumberCells(found).texts(), codes

    def plain_numbers(self, _mark: str) -> Floats:
        return self.values.copy()


Cells = TextCells | NumberCells
