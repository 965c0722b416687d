"""A bounded memo for hot loops, where even calling an `lru_cache` shows."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")

_KEY_CHARS = 300


class Memo(dict[str, Value]):
    """`memo[key]` is `function(key)`. When full it forgets everything; long keys are not kept."""

    __slots__ = ("_function", "_size")

    def __init__(self, function: Callable[[str], Value], size: int) -> None:
        self._function = function
        self._size = size

    def __missing__(self, key: str) -> Value:
        value = self._function(key)
        if len(key) <= _KEY_CHARS:
            if len(self) >= self._size:
                self.clear()
            self[key] = value
        return value
