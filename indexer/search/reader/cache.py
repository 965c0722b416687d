"""A cache bounded by bytes, which drops first what has not been used lately."""

import threading
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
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


@dataclass(slots=True)
class _Item:
    owner: dict[Hashable, "_Item"]
    key: Hashable
    value: Any = None
    size: int = 0
    was_used: bool = False


class Memory:
    """The bytes that several caches share.

    Items leave in the order in which they came, but one that was used meanwhile goes round again.
    """

    def __init__(self) -> None:
        self.limit = self.used = 0
        self.items: deque[_Item] = deque()
        self.lock = threading.Lock()


class Cache:
    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._items: dict[Hashable, _Item] = {}

    def get(self, key: Hashable) -> Any:
        if (item := self._items.get(key)) is None:
            return None
        item.was_used = True
        return item.value

    def put(self, key: Hashable, value: Value, size: int | None = None) -> Value:
        size = 2 * _OVERHEAD + (_bytes_of(value) if size is None else size)
        memory = self.memory
        with memory.lock:
            if (item := self._items.get(key)) is None:
                item = self._items[key] = _Item(self._items, key)
                memory.items.append(item)
            memory.used += size - item.size
            item.value, item.size = value, size
            while memory.used > memory.limit:
                oldest = memory.items.popleft()
                if oldest.was_used:
                    oldest.was_used = False
                    memory.items.append(oldest)
                else:
                    memory.used -= oldest.owner.pop(oldest.key).size
        return value

    def fetch(self, key: Hashable, make: Callable[[], Value]) -> Value:
        value: Value | None = self.get(key)
        return self.put(key, make()) if value is None else value

    def drop_others(self, *kept: "Cache") -> None:
        """Empty every cache that shares this one's memory, but for this one and those."""
        memory = self.memory
        with memory.lock:
            items, memory.items = memory.items, deque()
            for item in items:
                if any(item.owner is cache._items for cache in (self, *kept)):
                    memory.items.append(item)
                else:
                    memory.used -= item.owner.pop(item.key).size
