"""Certificates in the forms that authorities and Windows hand them out."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7

_READERS: tuple[Callable[[bytes], list[x509.Certificate]], ...] = (
    x509.load_pem_x509_certificates,
    lambda data: [x509.load_der_x509_certificate(data)],
    pkcs7.load_der_pkcs7_certificates,
    pkcs7.load_pem_pkcs7_certificates,
)


def read_certificates(data: bytes) -> list[x509.Certificate]:
    """Return the certificates in PEM, DER or PKCS #7 data; none if it is something else."""
    for read in _READERS:
        with suppress(ValueError, x509.InvalidVersion):
            return read(data)
    return []


def as_pem(certificates: Iterable[x509.Certificate]) -> str:
    return "".join(each.public_bytes(Encoding.PEM).decode() for each in certificates)
