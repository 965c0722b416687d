"""TLS as a browser speaks it, and the older TLS that a site may be allowed."""

import ssl
import warnings
from functools import cache

from scrapy.settings import Settings

from crawler.errors import FetchError
from indexer.base.errors import ZhusouError
from indexer.base.reasons import Reason

# Browsers still offer RSA key exchange and CBC with SHA-1, which Python's defaults leave out.
_BROWSER_CIPHERS = "ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES:kRSA+AESGCM:kRSA+AES:!AESCCM:@SECLEVEL=2"
_OLD_CIPHERS = "ALL:!aNULL:!eNULL:@SECLEVEL=0"
_LEGACY_SERVER_CONNECT = 0x4  # to servers that lack RFC 5746; `ssl` names it from Python 3.12
_VERSIONS = {
    "TLSv1.0": ssl.TLSVersion.TLSv1,
    "TLSv1.1": ssl.TLSVersion.TLSv1_1,
    "TLSv1.2": ssl.TLSVersion.TLSv1_2,
    "TLSv1.3": ssl.TLSVersion.TLSv1_3,
}
UNKNOWN_ISSUER = (20, 21)
"""OpenSSL's codes for a chain that stops short of a trusted authority."""


class UnknownIssuerError(FetchError):
    """Perhaps the server only failed to send an intermediate certificate."""

    def __init__(self, detail: str | None) -> None:
        super().__init__(Reason.CERTIFICATE, detail, host_is_down=True)


class CertificateSeen(ssl.SSLCertVerificationError):
    """Ends a connection that was made only to see the server's certificate, in DER."""

    def __init__(self, certificate: bytes) -> None:
        super().__init__()
        self.certificate = certificate


class TlsContexts:
    """Raises ZhusouError for a TLS setting that cannot apply."""

    def __init__(self, settings: Settings) -> None:
        self._verifies = settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES")
        self._lowest = _version(settings, "DOWNLOAD_TLS_MIN_VERSION")
        self._highest = _version(settings, "DOWNLOAD_TLS_MAX_VERSION")
        name = "DOWNLOADER_CLIENT_TLS_CIPHERS"
        self._ciphers: str | None = settings[name] if settings.getpriority(name) else None
        try:
            self._new(is_old=False)
        except ssl.SSLError:
            raise ZhusouError("%(name)s names no cipher that OpenSSL has", name=name) from None
        self.trusting = cache(self._trusting)

    def peeking(self, is_old: bool) -> ssl.SSLContext:
        """Return a context whose handshakes end in `CertificateSeen`, so that nothing is sent."""
        context = self._new(is_old)
        context.sslobject_class = _Peek
        return context

    def _trusting(self, certificate: str | None, is_old: bool) -> ssl.SSLContext:
        """Return a context that trusts the system's authorities, and a site's own if it has one."""
        context = self._new(is_old)
        if self._verifies:
            context.check_hostname = True
            context.load_default_certs()
            if certificate:
                context.load_verify_locations(cadata=certificate)
                context.verify_flags = ssl.VERIFY_X509_PARTIAL_CHAIN
        return context

    def _new(self, is_old: bool) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        context.options |= _LEGACY_SERVER_CONNECT
        lowest = ssl.TLSVersion.TLSv1 if is_old else self._lowest or ssl.TLSVersion.TLSv1_2
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            context.minimum_version = lowest
            context.maximum_version = self._highest or ssl.TLSVersion.MAXIMUM_SUPPORTED
        usual = _OLD_CIPHERS if lowest < ssl.TLSVersion.TLSv1_2 else _BROWSER_CIPHERS
        context.set_ciphers(usual if is_old else self._ciphers or usual)
        return context


class _Peek(ssl.SSLObject):
    def do_handshake(self) -> None:
        super().do_handshake()
        raise CertificateSeen(self.getpeercert(binary_form=True) or b"")


def _version(settings: Settings, name: str) -> ssl.TLSVersion | None:
    if settings[name] and settings[name] not in _VERSIONS:
        raise ZhusouError(
            "%(name)s must be one of %(choices)s.", name=name, choices=", ".join(_VERSIONS)
        )
    return _VERSIONS.get(settings[name])
