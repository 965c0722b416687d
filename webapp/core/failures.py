"""What is said, to the visitor and in the log, when the database is away."""

import logging
import time
from functools import lru_cache

import psycopg2
from sqlalchemy.exc import SQLAlchemyError

from indexer.base.errors import ZhusouError
from indexer.store.database import failure_cause

DATABASE_FAILURES = (SQLAlchemyError, psycopg2.Error, ZhusouError)
"""Catch `BadQuery` first. Any other `ZhusouError` here comes from reaching the database."""

UNAVAILABLE = "The database is unavailable; try again shortly."
RETRY_AFTER = ("Retry-After", "5")

logger = logging.getLogger(__name__)


def log_failure(error: Exception) -> None:
    """Log each cause once a minute, however many requests meet it."""
    _log_once(failure_cause(error) or str(error), time.monotonic() // 60)


@lru_cache(maxsize=16)
def _log_once(cause: str, _minute: float) -> None:
    logger.warning("%s", cause)
