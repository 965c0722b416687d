"""What a request is told when the database is away."""

import psycopg2
from sqlalchemy.exc import SQLAlchemyError

from indexer.errors import ZhusouError

DATABASE_FAILURES = (SQLAlchemyError, psycopg2.Error, ZhusouError)
"""Catch `BadQuery` first. Any other `ZhusouError` here comes from reaching the database."""

UNAVAILABLE = "The database is unavailable; try again shortly."
RETRY_AFTER = ("Retry-After", "5")
