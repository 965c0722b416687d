"""Mending the head of a response that browsers accept and aiohttp's parser refuses."""

import asyncio
import re
from typing import Any, cast

import aiohttp
from aiohttp.connector import Connection

MAX_HEAD_BYTES = 256 << 10

_HEAD_END = re.compile(rb"\n\r?\n")
_STATUS = re.compile(rb"\s*HTTP/\S+\s+(\d{3})", re.IGNORECASE)
_FIELD = re.compile(rb"([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)")
_FOLD = re.compile(rb"\r?\n[ \t]+")


class MendedResponse(aiohttp.ClientResponse):
    """Its connection must serve no other request."""

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        if (transport := connection.transport) and connection.protocol is not None:
            transport.set_protocol(cast(asyncio.Protocol, _Mender(connection.protocol)))
        return await super().start(connection)


class _Mender:
    """Stands between a connection and aiohttp's protocol."""

    def __init__(self, protocol: asyncio.Protocol) -> None:
        self._protocol = protocol
        self._head: bytes | None = b""  # None once it has been passed on
        self._remaining: int | None = None  # of a body of declared length

    def __getattr__(self, name: str) -> Any:
        return getattr(self._protocol, name)

    def data_received(self, data: bytes) -> None:
        while self._head is not None:
            data = (self._head + data).lstrip()
            status, end = _STATUS.match(data), _HEAD_END.search(data)
            if not end and len(data) <= MAX_HEAD_BYTES:
                self._head = data
                return
            self._head = b"" if status and end and status[1].startswith(b"1") else None
            if status and end:
                head, data = data[: end.start()], data[end.end() :]
                if self._head is None:
                    self._protocol.data_received(self._mended(status[1], head))
        if self._remaining is not None:
            data = data[: self._remaining]
            self._remaining -= len(data)
        if data:
            self._protocol.data_received(data)

    def _mended(self, status: bytes, head: bytes) -> bytes:
        lines = _FOLD.sub(b" ", head.replace(b"\0", b"")).splitlines()[1:]
        fields = [(f[1].lower(), f[2].strip()) for f in map(_FIELD.fullmatch, lines) if f]
        declared = b",".join(value for name, value in fields if name == b"content-length")
        lengths = {int(n) for n in declared.split(b",") if n.strip().isdigit() and len(n) < 20}
        fields = [field for field in fields if field[0] != b"content-length"]
        if b"transfer-encoding" not in dict(fields):
            # Lengths that differ stay, and are refused, as browsers refuse them.
            fields += [(b"content-length", b"%d" % length) for length in lengths]
            self._remaining = max(lengths, default=None)
        return b"HTTP/1.1 %s \r\n%s\r\n" % (status, b"".join(b"%s: %s\r\n" % f for f in fields))
