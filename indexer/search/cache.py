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


class Memory:
    """The bytes that several caches share."""

    def __init__(self) -> None:
        self.limit = self.used = 0
        self.items: OrderedDict[tuple[Cache, Hashable], tuple[Any, int]] = OrderedDict()
        self.lock = threading.Lock()


class Cache:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory

    def get(self, key: Hashable) -> Any:
        items, name = self.memory.items, (self, key)
        try:
            items.move_to_end(name)
            return items[name][0]
        except KeyError:
            return None

    def put(self, key: Hashable, value: Value, size: int | None = None) -> Value:
        size = 2 * _OVERHEAD + (_bytes_of(value) if size is None else size)
        memory = self.memory
        with memory.lock:
            memory.used += size - memory.items.pop((self, key), (None, 0))[1]
            memory.items[self, key] = value, size
            while memory.used > memory.limit:
                memory.used -= memory.items.popitem(last=False)[1][1]
        return value

    def fetch(self, key: Hashable, make: Callable[[], Value]) -> Value:
        value: Value | None = self.get(key)
        return self.put(key, make()) if value is None else value

    def drop_others(self, kept: "Cache") -> None:
        """Empty every cache that shares this one's memory, but for this and that one."""
        memory = self.memory
        with memory.lock:
            # The plain dictionary's keys, as their order is the one thing that readers change.
            for name in [name for name in dict.keys(memory.items) if name[0] not in (self, kept)]:
                memory.used -= memory.items.pop(name)[1]
