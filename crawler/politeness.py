"""Whose turn it is: every request waits here for its host, its server and a free connection."""

import asyncio
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Protocol

from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler

from crawler.errors import ReleasedError
from indexer.base.errors import ZhusouError

PUBLIC_GAP_SECONDS = 0.1
"""Least time between two requests to a server on the public internet."""
SLOW_SECONDS = 1.0
"""An intranet host that takes longer than this to answer is treated as gently as a public one."""
MAX_BURDEN_BYTES = 64 << 20
"""Fetching pauses while this much waits to be stored."""
GRACE_SECONDS = 2.0
"""What a request under way is given to end when the crawl stops."""


@dataclass(eq=False)
class Server:
    """One IP address."""

    name: str
    is_public: bool = False
    active: int = 0
    next_start: float = 0
    host_slots: list["HostSlot"] = field(default_factory=list)


@dataclass(eq=False)
class HostSlot:
    """One host and port."""

    host: str
    server: Server
    active: int = 0
    next_start: float = 0
    last_end: float = 0
    crawl_delay: float = 0
    latency: float = 0  # a running mean, in seconds
    line: deque[tuple[asyncio.Future[None], bool]] = field(default_factory=deque)


class SharedPace(Protocol):
    """The turns of other workers."""

    def enter(self, host_slot: HostSlot, limit: int, server_gap: float, host_gap: float) -> float:
        """Take a turn and return 0, or return the seconds after which to ask again."""

    def leave(self, host_slot: HostSlot) -> None: ...

    def hold(self, host_slot: HostSlot, seconds: float) -> None: ...


class Throttle:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self.shared: SharedPace | None = None
        self.error: ZhusouError | None = None
        self.is_closed = False
        self.deadlines: set[asyncio.Timeout] = set()  # of the requests under way
        self._host_slots: dict[str, HostSlot] = {}
        self._servers: dict[str, Server] = {}
        self._waiting: dict[HostSlot, None] = {}  # in the order of their turns
        self._active = 0
        self._burden = 0
        self._timer: asyncio.TimerHandle | None = None
        settings = crawler.settings
        self.connections = settings.getint("CONCURRENT_REQUESTS") or 1024
        self.per_server = min(
            settings.getint("CONCURRENT_REQUESTS_PER_IP")
            or settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN")
            or self.connections,
            self.connections,
        )
        self._delay = settings.getfloat("DOWNLOAD_DELAY")
        self._adapts = settings.getbool("AUTOTHROTTLE_ENABLED")
        is_set = settings.getpriority("AUTOTHROTTLE_TARGET_CONCURRENCY")
        target = settings.getfloat("AUTOTHROTTLE_TARGET_CONCURRENCY")
        self._target = target if is_set and target > 0 else max(self.per_server / 2, 1)

    def host_slot(self, host: str) -> HostSlot:
        if host not in self._host_slots:
            self._host_slots[host] = HostSlot(host, Server(host))
        return self._host_slots[host]

    def place(self, host_slot: HostSlot, address: str, *, is_public: bool) -> None:
        """Put a host on the server that its name leads to."""
        if host_slot.server.name != address and not host_slot.active:
            host_slot.server = self._servers.setdefault(address, Server(address, is_public))
        if host_slot not in host_slot.server.host_slots:
            host_slot.server.host_slots.append(host_slot)

    async def enter(self, host_slot: HostSlot, *, is_urgent: bool) -> None:
        """Wait for a turn. An urgent request is one that a page under way depends on."""
        if self.is_closed:
            raise ReleasedError
        turn = asyncio.get_running_loop().create_future()
        (host_slot.line.appendleft if is_urgent else host_slot.line.append)((turn, is_urgent))
        self._waiting[host_slot] = None
        if is_urgent or len(host_slot.line) == 1:
            self._dispatch()
        try:
            await turn
        except asyncio.CancelledError:
            if turn.done() and not turn.cancelled() and not turn.exception():
                self.leave(host_slot, None)
            raise

    def leave(self, host_slot: HostSlot, latency: float | None) -> None:
        self._active -= 1
        host_slot.active -= 1
        host_slot.server.active -= 1
        host_slot.last_end = time.monotonic()
        if latency is not None:
            host_slot.latency += (latency - host_slot.latency) / 4
        if self.shared:
            self.shared.leave(host_slot)
        # Later, so that a Retry-After in this answer is seen before the next request starts.
        asyncio.get_running_loop().call_soon(self._dispatch)

    def hold(self, host_slot: HostSlot, seconds: float) -> None:
        """Send nothing to a host for a while."""
        host_slot.next_start = max(host_slot.next_start, time.monotonic() + seconds)
        if self.shared and seconds > 0:
            self.shared.hold(host_slot, seconds)

    @property
    def is_burdened(self) -> bool:
        return self._burden > MAX_BURDEN_BYTES

    def burden(self, size: int) -> None:
        self._burden += size

    def unburden(self, size: int) -> None:
        self._burden -= size
        self._dispatch()

    def release(self, host: str | None = None) -> None:
        """Give up the requests that wait for one host, or for any."""
        for host_slot in list(self._waiting) if host is None else [self.host_slot(host)]:
            self._waiting.pop(host_slot, None)
            while host_slot.line:
                turn, _ = host_slot.line.popleft()
                if not turn.done():
                    turn.set_exception(ReleasedError())

    def notice_closing(self) -> None:
        """Scrapy sends no signal when a spider starts to close."""
        if self._crawler.engine.state is EngineState.SPIDER_CLOSING:
            self.close()

    def close(self) -> None:
        if not self.is_closed:
            self.is_closed = True
            self.release()
            for deadline in self.deadlines:
                if not deadline.expired():
                    deadline.reschedule(asyncio.get_running_loop().time() + GRACE_SECONDS)

    def _dispatch(self) -> None:
        self.notice_closing()
        if self._timer:
            self._timer.cancel()
            self._timer = None
        soonest = float("inf")
        host_slots = deque(self._waiting)
        while host_slots and self._active < self.connections:
            host_slot = host_slots.popleft()
            wait = self._wait_for(host_slot)
            if wait > 0:
                soonest = min(soonest, wait)
                continue
            self._start(host_slot)
            del self._waiting[host_slot]
            if host_slot.line:
                self._waiting[host_slot] = None
                host_slots.append(host_slot)
        if soonest < float("inf"):
            self._timer = asyncio.get_running_loop().call_later(soonest, self._dispatch)

    def _wait_for(self, host_slot: HostSlot) -> float:
        """Return the seconds until a host's next request may start; infinity if unknown."""
        server, now = host_slot.server, time.monotonic()
        if server.active >= self.per_server or (self.is_burdened and not host_slot.line[0][1]):
            return float("inf")
        if (
            host_slot.active
            and host_slot.active + 1 >= self.per_server
            and self._has_neighbour(host_slot, now)
        ):
            return SLOW_SECONDS / 4
        wait = max(host_slot.next_start, server.next_start) - now
        if wait > 0 or not self.shared:
            return wait
        try:
            return self.shared.enter(host_slot, self.per_server, *self._gaps(host_slot))
        except ZhusouError as error:
            self.error = error
            return float("inf")

    def _has_neighbour(self, host_slot: HostSlot, now: float) -> bool:
        """The last connection to a server is kept for its other busy hosts."""
        return any(
            other is not host_slot
            and other.next_start <= now
            and (other.line or now - other.last_end < SLOW_SECONDS / 4)
            for other in host_slot.server.host_slots
        )

    def _gaps(self, host_slot: HostSlot) -> tuple[float, float]:
        """Return the least time to the next request: to the server, and to this host."""
        is_public = self._adapts and host_slot.server.is_public
        is_gentle = is_public or (self._adapts and host_slot.latency > SLOW_SECONDS)
        server_gap = max(self._delay, PUBLIC_GAP_SECONDS / self._target if is_public else 0)
        return server_gap, max(
            host_slot.crawl_delay, host_slot.latency / self._target if is_gentle else 0
        )

    def _start(self, host_slot: HostSlot) -> None:
        turn, _ = host_slot.line.popleft()
        now = time.monotonic()
        server_gap, host_gap = self._gaps(host_slot)
        host_slot.server.next_start, host_slot.next_start = now + server_gap, now + host_gap
        self._active += 1
        host_slot.active += 1
        host_slot.server.active += 1
        if turn.cancelled():
            self.leave(host_slot, None)
        else:
            turn.set_result(None)
