"""Undoing an HTTP body's Content-Encoding."""

from io import BytesIO

from indexer.base.messages import Message


def decode_content(body: bytes, encoding: str, limit: int) -> bytes:
    """Return at most `limit` bytes of the content, or raise ValueError if it is damaged."""
    if not encoding:
        return body[:limit]
    from urllib3 import HTTPResponse
    from urllib3.exceptions import DecodeError

    response = HTTPResponse(BytesIO(body), {"Content-Encoding": encoding}, preload_content=False)
    try:
        return response.read(limit, decode_content=True)
    except DecodeError:
        raise ValueError(
            Message("its body is not valid %(encoding)s", encoding=encoding[:40])
        ) from None
