"""A cache bounded by bytes, which drops what was used longest ago."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

Value = TypeVar("Value")

_OVERHEAD = 200  # bytes for each object


def _bytes_of(value: Any) -> int:
    if isinstance(value, np.ndarray):
        return _OVERHEAD + value.nbytes
    if isinstance(value, str | bytes):
        return _OVERHEAD + value.__sizeof__()
    if isinstance(value, tuple | list):
        return _OVERHEAD + sum(map(_bytes_of, value))
    return 32


class Cache:
    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._items: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def is_half_full(self) -> bool:
        return 2 * self._bytes > self.limit

    def get(self, key: Hashable) -> Any:
        try:
            self._items.move_to_end(key)
            return self._items[key][0]
        except KeyError:
            return None

    def put(self, key: Hashable, value: Value, size: int | None = None) -> Value:
        size = 2 * _OVERHEAD + (_bytes_of(value) if size is None else size)
        with self._lock:
            self._bytes += size - self._items.pop(key, (None, 0))[1]
            self._items[key] = value, size
            while self._bytes > self.limit:
                self._bytes -= self._items.popitem(last=False)[1][1]
        return value

    def fetch(self, key: Hashable, make: Callable[[], Value]) -> Value:
        value: Value | None = self.get(key)
        return self.put(key, make()) if value is None else value
