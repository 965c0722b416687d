"""The connection to Redis."""

from collections.abc import Iterator
from contextlib import contextmanager

from redis import Redis, RedisError
from scrapy.settings import Settings
from scrapy_redis.connection import get_redis

from indexer.base.errors import ZhusouError

REDIS_SECONDS = 5


def connect_redis(settings: Settings) -> Redis:
    try:
        redis: Redis = get_redis(
            url=settings["REDIS_URL"],
            socket_timeout=REDIS_SECONDS,
            socket_connect_timeout=REDIS_SECONDS,
        )
    except ValueError as error:
        raise ZhusouError("ZHUSOU_REDIS_URL must look like redis://host:6379/0") from error
    with plain_errors():
        redis.ping()
    return redis


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except RedisError as error:
        raise ZhusouError(f"Redis: {error}") from error
