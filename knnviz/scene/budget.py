"""How much memory all open tables may take together. A host sets the limit."""

import math
import threading
from collections.abc import Hashable
from dataclasses import dataclass
from weakref import WeakValueDictionary

from knnviz.errors import InputError

_SMALL = 8 * 2**20  # bytes; a classroom's table is never refused


class NoRoom(InputError):
    """The input is sound, but there is no memory for it now."""


@dataclass(frozen=True, eq=False)
class Reservation:
    """Bytes that count against the budget for as long as anything holds this."""

    size: int


class Budget:
    def __init__(self) -> None:
        self.limit: float = math.inf  # in bytes
        self.refusal = "There is not enough memory for a table of this size now. Keep fewer rows, or try again later."
        self._reserved: WeakValueDictionary[Hashable, Reservation] = WeakValueDictionary()
        self._lock = threading.Lock()

    def reserve(self, key: Hashable, size: int, replacing: Reservation | None = None) -> Reservation:
        """Visitors on the same table share one reservation."""
        with self._lock:
            if reservation := self._reserved.get(key):
                return reservation
            if size > _SMALL:
                others = sum(each.size for each in self._reserved.values() if each is not replacing)
                if others + size > self.limit:
                    raise NoRoom(self.refusal)
            reservation = self._reserved[key] = Reservation(size)
            return reservation


BUDGET = Budget()
