"""A search's query string, read the same way for the page and the API."""

from collections.abc import Iterable
from urllib.parse import unquote_to_bytes
from wsgiref.types import WSGIEnvironment

from indexer.search.types import BadQuery

_MAX_DIGITS = 9
_FLAGS = {"": False, "0": False, "false": False, "1": True, "true": True}


def refuse_nul(values: Iterable[str]) -> None:
    """PostgreSQL's text cannot hold one."""
    if "\0" in "".join(values):
        raise BadQuery("A parameter may not hold a NUL character.")


class Parameters(dict[str, str]):
    """Each name's first value. Bytes that are not UTF-8 are refused, never guessed at."""

    def __init__(self, environ: WSGIEnvironment) -> None:
        query_string = environ.get("QUERY_STRING", "")
        # WSGI spells the request's bytes as Latin-1.
        for pair in query_string.replace("+", " ").encode("latin-1").split(b"&"):
            name, _, value = pair.partition(b"=")
            try:
                text = unquote_to_bytes(value).decode()
            except UnicodeDecodeError:
                raise BadQuery("Parameters must be UTF-8 text, percent-encoded.") from None
            self.setdefault(name.decode("latin-1"), text)
        refuse_nul(self.values())

    def number(self, name: str, default: int) -> int:
        if not (text := self.get(name)):
            return default
        if not (text.isascii() and text.isdigit() and len(text) <= _MAX_DIGITS):
            raise BadQuery(f"{name} must be a positive whole number of up to {_MAX_DIGITS} digits.")
        return int(text)

    def flag(self, name: str) -> bool:
        if (flag := _FLAGS.get(self.get(name, "").lower())) is None:
            raise BadQuery(f"{name} must be 1 or 0.")
        return flag
