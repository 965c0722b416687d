"""An HTTP client so plain that it adds next to nothing to what it times."""

import socket
from http.client import HTTPException
from urllib.parse import quote_plus

_TIMEOUT_SECONDS = 120


def with_query(path: str, query: str) -> str:
    return f"{path}?q={quote_plus(query)}"


class Client:
    """One kept-alive connection to loopback. It reads only answers that state their length."""

    def __init__(self, port: int) -> None:
        self._host, self._port, self.cookie = f"127.0.0.1:{port}", port, ""
        self._connect()

    def _connect(self) -> None:
        self._socket = socket.create_connection(("127.0.0.1", self._port), _TIMEOUT_SECONDS)
        self._reader = self._socket.makefile("rb")

    def get(self, path: str) -> bytes:
        head = f"GET {path} HTTP/1.1\r\nHost: {self._host}\r\nCookie: {self.cookie}\r\n\r\n"
        return self._ask(path, head.encode())

    def post(self, path: str, json: bytes, key: str) -> bytes:
        head = (
            f"POST {path} HTTP/1.1\r\nHost: {self._host}\r\nAuthorization: Bearer {key}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(json)}\r\n\r\n"
        )
        answer = self._ask(path, head.encode() + json)
        self.close()  # as the server asks after a request with a body
        self._connect()
        return answer

    def _ask(self, path: str, request: bytes) -> bytes:
        self._socket.sendall(request)
        if not (status := self._reader.readline()):
            raise ConnectionResetError(f"no answer to {path}")
        length = 0
        while line := self._reader.readline().strip():
            if line.lower().startswith(b"content-length:"):
                length = int(line.partition(b":")[2])
        body = self._reader.read(length)
        if status.split()[1] != b"200":
            raise HTTPException(f"{path}: {status.decode().strip()}")
        return body

    def close(self) -> None:
        self._reader.close()
        self._socket.close()
