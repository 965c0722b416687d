"""A search's query string, read the same way for the page and the API."""

import re
from collections.abc import Iterable
from html import unescape
from urllib.parse import parse_qsl, unquote_to_bytes, urlencode
from wsgiref.types import WSGIEnvironment

from indexer.search.types import BadQuery

_MAX_DIGITS = 9
_FLAGS = {"": False, "0": False, "false": False, "1": True, "true": True}
_ENCODINGS = {"gbk": "gb18030", "gb2312": "gb18030", "gb18030": "gb18030", "big5": "big5hkscs"}
_DECLARED = re.compile(rf"(?:^|&)ie=({'|'.join(_ENCODINGS)})(?=&|$)", re.IGNORECASE)
_REFERENCE = re.compile(r"&#\d{1,7};")  # how a form sends what its encoding lacks


def in_utf8(query_string: str) -> str:
    """Respell what a form on an older page sends, if its `ie` parameter names the encoding."""
    if not (declared := _DECLARED.search(query_string)):
        return query_string
    encoding = _ENCODINGS[declared[1].lower()]
    pairs = parse_qsl(query_string, keep_blank_values=True, encoding="latin-1")
    try:
        texts = [(name, value.encode("latin-1").decode(encoding)) for name, value in pairs]
    except UnicodeDecodeError:
        return query_string  # for `Parameters` to refuse
    return urlencode(
        [
            (name, _REFERENCE.sub(lambda found: unescape(found[0]), text))
            for name, text in texts
            if name != "ie"
        ]
    )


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
                raise BadQuery("Send parameters in UTF-8, or add ie=gbk to send GBK.") from None
            self.setdefault(name.decode("latin-1"), text)
        refuse_nul(self.values())

    def number(self, name: str, default: int) -> int:
        if not (text := self.get(name)):
            return default
        if not (text.isascii() and text.isdigit() and len(text) <= _MAX_DIGITS):
            raise BadQuery(
                "%(name)s must be a positive whole number of up to %(most)s digits.",
                name=name,
                most=_MAX_DIGITS,
            )
        return int(text)

    def flag(self, name: str) -> bool:
        if (flag := _FLAGS.get(self.get(name, "").lower())) is None:
            raise BadQuery("%(name)s must be 1 or 0.", name=name)
        return flag
