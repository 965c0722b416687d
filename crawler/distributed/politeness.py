"""One pace for each server and host, however many workers there are."""

import itertools
import math
import secrets
from contextlib import suppress
from threading import Event, Thread

from redis import Redis, RedisError

from crawler.distributed.redis import plain_errors
from crawler.politeness import HostSlot

LEASE_SECONDS = 3
"""A dead worker's turns at a server are free again after this long."""
_POLL_SECONDS = 0.02

_NOW = "local t = redis.call('TIME'); local now = t[1] * 1000 + t[2] / 1000\n"
# Keys: the server's leases, the server's pause, the host's pause. Returns milliseconds to wait.
_ENTER = """
local lease, lasts, limit = ARGV[1], ARGV[2], tonumber(ARGV[3])
local wait = math.max(redis.call('PTTL', KEYS[2]), redis.call('PTTL', KEYS[3]))
if wait > 0 then return wait end
redis.call('ZREMRANGEBYSCORE', KEYS[1], 0, now)
if redis.call('ZCARD', KEYS[1]) >= limit then return -1 end
redis.call('ZADD', KEYS[1], now + lasts, lease)
redis.call('PEXPIRE', KEYS[1], lasts)
for i = 2, 3 do
    if tonumber(ARGV[i + 2]) > 0 then redis.call('SET', KEYS[i], 1, 'PX', ARGV[i + 2]) end
end
return 0"""
_RENEW = """
redis.call('ZADD', KEYS[1], 'XX', now + ARGV[2], ARGV[1])
redis.call('PEXPIRE', KEYS[1], ARGV[2])"""
_HOLD = """
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[1]) then
    redis.call('SET', KEYS[1], 1, 'PX', ARGV[1])
end"""


class RedisPace:
    """A failure is raised by `enter` alone: what the others leave undone expires by itself."""

    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._enter = redis.register_script(_NOW + _ENTER)
        self._renew = redis.register_script(_NOW + _RENEW)
        self._hold = redis.register_script(_HOLD)
        worker = secrets.token_hex(8)
        self._names = (f"{worker}-{number}" for number in itertools.count())
        self._leases: dict[str, list[str]] = {}
        self._closed = Event()
        Thread(target=self._keep_leases, name="leases", daemon=True).start()

    def enter(self, host_slot: HostSlot, limit: int, server_gap: float, host_gap: float) -> float:
        key, lease = _leases_key(host_slot), next(self._names)
        keys = [key, f"zhusou:pause:server:{host_slot.server.name}", _pause_key(host_slot)]
        arguments = (lease, _ms(LEASE_SECONDS), limit, _ms(server_gap), _ms(host_gap))
        with plain_errors():
            wait = int(self._enter(keys, arguments))
        if wait == 0:
            self._leases.setdefault(key, []).append(lease)
        return _POLL_SECONDS if wait < 0 else wait / 1000

    def leave(self, host_slot: HostSlot) -> None:
        key = _leases_key(host_slot)
        with suppress(RedisError):
            self._redis.zrem(key, self._leases[key].pop())

    def hold(self, host_slot: HostSlot, seconds: float) -> None:
        with suppress(RedisError):
            self._hold([_pause_key(host_slot)], [_ms(seconds)])

    def close(self) -> None:
        self._closed.set()

    def _keep_leases(self) -> None:
        while not self._closed.wait(LEASE_SECONDS / 3):
            for key, leases in list(self._leases.items()):
                for lease in list(leases):
                    with suppress(RedisError):
                        self._renew([key], [lease, _ms(LEASE_SECONDS)])


def _leases_key(host_slot: HostSlot) -> str:
    return f"zhusou:leases:{host_slot.server.name}"


def _pause_key(host_slot: HostSlot) -> str:
    return f"zhusou:pause:host:{host_slot.host}"


def _ms(seconds: float) -> int:
    return math.ceil(seconds * 1000)
