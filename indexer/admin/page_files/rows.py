"""What reading a file of pages yields."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from indexer.base.messages import Message, byte_size
from indexer.base.urls import MAX_URL_CHARS, normalise
from indexer.extract.model.document import RawPage

MAX_PAGE_BYTES = 64 << 20
TOO_LARGE = Message("over the limit of %(size)s", size=byte_size(MAX_PAGE_BYTES))


class Page(NamedTuple):
    body: RawPage
    fetched_at: datetime


class BadRow(NamedTuple):
    where: str  # empty for the file as a whole
    cause: str
    ends_file: bool = False  # so how many rows were lost is not known


class Omission(StrEnum):
    """A sound record that gives no page."""

    NOT_A_PAGE = "not pages (redirects, errors, pictures, scripts, robots.txt)"
    NO_ORIGINAL = "revisit records whose original is in none of the files"


Row = Page | BadRow | Omission


class DamagedError(Exception):
    """The rest of a file cannot be read."""


def page_url(url: object) -> str:
    """Return a row's URL, normalised, or raise ValueError with the cause."""
    normalised = normalise(url.strip()) if isinstance(url, str) else None
    if normalised is None:
        raise ValueError(Message("needs a `url` that starts with http:// or https://"))
    if len(normalised) > MAX_URL_CHARS:
        raise ValueError(Message("its URL is over %(count)s characters", count=MAX_URL_CHARS))
    return normalised
