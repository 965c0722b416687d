"""How many URLs to claim from each host: enough to stay busy, and no more.

A small window keeps the order true to the ledger's priorities, and leaves work for other workers.
"""

import heapq
import time
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from crawler.items import CrawlTask
from crawler.politeness import Throttle

MAX_AHEAD = 256
"""URLs that one host may have claimed beyond those being fetched."""
_AHEAD_SECONDS = 0.5
_AHEAD_SHARE = 8  # a young crawl looks ahead by at most an eighth of what it has done
_LINE_LENGTH = 4  # tasks in line at a server, for each of its connections


@dataclass(slots=True)
class _Tally:
    held: int = 0
    done: int = 0
    recent: float = 0  # tasks done in about the last `_AHEAD_SECONDS`
    at: float = 0


class HostLoad(NamedTuple):
    held: int
    ahead: int
    server: str
    is_delayed: bool


class Demand(NamedTuple):
    """A worker's load at one moment. It crosses to another thread, so it is a copy."""

    hosts: dict[str, HostLoad]
    connections: int
    per_server: int

    def share_out(self, weights: dict[str, float], served: dict[str, float]) -> dict[str, int]:
        """Return how many to claim from each host that has work.

        Free connections go to the hosts that have been `served` least for their weight.
        """
        at_server = Counter[str]()
        for load in self.hosts.values():
            at_server[load.server] += 0 if load.is_delayed else load.held
        free = self.connections - sum(min(held, self.per_server) for held in at_server.values())
        wanted = Counter[str]()
        turns = [(served[host] + 1 / weight, host) for host, weight in weights.items()]
        heapq.heapify(turns)
        while turns and free > 0:
            turn, host = heapq.heappop(turns)
            held, _, server, is_delayed = self.hosts.get(host) or (0, 0, host, False)
            held += wanted[host]
            is_full = is_delayed or at_server[server] >= self.per_server
            if held >= (1 if is_full else self.per_server):
                continue
            if at_server[server] < _LINE_LENGTH * self.per_server:
                wanted[host] += 1
                at_server[server] += not is_delayed
                free -= not is_full
                heapq.heappush(turns, (turn + 1 / weights[host], host))
        for host in weights.keys() & self.hosts.keys():
            held, ahead, _, _ = self.hosts[host]
            if ahead and held + wanted[host]:
                wanted[host] = max(wanted[host], ahead + self.per_server - held)
        return +wanted


class Prefetcher:
    """Counts the tasks that this worker holds."""

    def __init__(self, throttle: Throttle) -> None:
        self.held = 0
        self._throttle = throttle
        self._tallies: dict[str, _Tally] = {}

    def add(self, task: CrawlTask) -> None:
        self.held += 1
        self._tallies.setdefault(task.host, _Tally()).held += 1

    def remove(self, task: CrawlTask) -> bool:
        """Count a task as done. Return whether its host is running short."""
        tally = self._tallies[task.host]
        self.held -= 1
        tally.held -= 1
        tally.done += 1
        ahead = self._ahead(tally)
        tally.recent += 1
        return tally.held < self._throttle.per_server + ahead // 2

    def demand(self) -> Demand:
        now = time.monotonic()
        hosts = {}
        for host, tally in self._tallies.items():
            host_slot = self._throttle.host_slot(host)
            is_delayed = host_slot.next_start > now
            hosts[host] = HostLoad(
                tally.held, self._ahead(tally), host_slot.server.name, is_delayed
            )
        return Demand(hosts, self._throttle.connections, self._throttle.per_server)

    def _ahead(self, tally: _Tally) -> int:
        # With one connection, each choice waits for the links of the page before.
        if self._throttle.per_server == 1:
            return 0
        now = time.monotonic()
        tally.recent /= 1 + (now - tally.at) / _AHEAD_SECONDS
        tally.at = now
        return min(int(tally.recent), tally.done // _AHEAD_SHARE, MAX_AHEAD)
