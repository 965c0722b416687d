"""Asking once for what many requests need: a host's addresses, its robots.txt, its error page."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class AsyncTtlCache(Generic[T]):
    """Shares one answer for each key, for as many seconds as `lifetime` gives that answer."""

    def __init__(self, lifetime: Callable[[T], float]) -> None:
        self._lifetime = lifetime
        self._answers: dict[Hashable, tuple[T, float]] = {}
        self._asking: dict[Hashable, asyncio.Task[T]] = {}

    async def get(self, key: Hashable, ask: Callable[[], Awaitable[T]]) -> T:
        known = self._answers.get(key)
        if known and time.monotonic() < known[1]:
            return known[0]
        if key not in self._asking:
            self._asking[key] = asyncio.create_task(self._learn(key, ask))
        return await asyncio.shield(self._asking[key])

    async def _learn(self, key: Hashable, ask: Callable[[], Awaitable[T]]) -> T:
        try:
            answer = await ask()
        finally:
            del self._asking[key]
        self._answers[key] = answer, time.monotonic() + self._lifetime(answer)
        return answer
