"""What the system and OpenSSL say of a failed connection. The usual causes are messages."""

import errno

import aiohttp

from indexer.base.messages import Message

_BY_ERRNO = {
    errno.ECONNREFUSED: Message("Connection refused"),
    errno.ECONNRESET: Message("Connection reset by peer"),
    errno.EHOSTUNREACH: Message("No route to host"),
    errno.ENETUNREACH: Message("Network is unreachable"),
    errno.ETIMEDOUT: Message("Connection timed out"),
}

_BY_VERIFY_CODE = {  # OpenSSL's X509_V_ERR_ numbers
    9: Message("certificate is not yet valid"),
    10: Message("certificate has expired"),
    18: Message("self-signed certificate"),
    19: Message("self-signed certificate in certificate chain"),
    20: Message("unable to get local issuer certificate"),
    21: Message("unable to verify the first certificate"),
    62: Message("the certificate is for another host name"),
    64: Message("the certificate is for another IP address"),
}


def certificate_cause(error: Exception) -> str | None:
    said: str | None = getattr(error, "verify_message", None)
    return _BY_VERIFY_CODE.get(getattr(error, "verify_code", 0), said)


def connection_cause(error: BaseException) -> str:
    if isinstance(error, aiohttp.ServerDisconnectedError):
        return Message("Server disconnected")
    if isinstance(error, OSError) and error.errno in _BY_ERRNO:
        return _BY_ERRNO[error.errno]
    said = getattr(error, "message", None)
    text = said if isinstance(said, str) else str(error)
    return ascii(" ".join(text.split())[:200])[1:-1] or type(error).__name__
