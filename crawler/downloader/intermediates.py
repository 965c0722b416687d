"""Finding the intermediate certificates that a server left out, as browsers do (RFC 5280, AIA)."""

import ssl
from collections.abc import Awaitable, Callable

from cryptography import x509
from cryptography.x509.oid import AuthorityInformationAccessOID
from OpenSSL import crypto

from indexer.base.certificates import as_pem, read_certificates
from indexer.base.urls import normalise

_MAX_INTERMEDIATES = 3


async def missing_intermediates(
    leaf: bytes, own_authority: str | None, fetch: Callable[[str], Awaitable[bytes]]
) -> str:
    """Return, in PEM, what joins a certificate to a trusted authority; nothing if nothing does.

    Anyone may have written what is fetched, so only a chain that verifies is returned.
    """
    chain = read_certificates(leaf)
    for _ in range(_MAX_INTERMEDIATES):
        url = _issuer_url(chain[-1]) if chain else None
        if not url or not (issuers := read_certificates(await fetch(url))):
            break
        chain += issuers
        if verified := _verified(chain, own_authority):
            return as_pem(verified[1:])
    return ""


def _issuer_url(certificate: x509.Certificate) -> str | None:
    try:
        access = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess)
    except (x509.ExtensionNotFound, x509.DuplicateExtension, ValueError):
        return None
    for each in access.value:
        location = str(each.access_location.value)
        is_issuer = each.access_method == AuthorityInformationAccessOID.CA_ISSUERS
        if is_issuer and location.startswith("http://"):
            return normalise(location)
    return None


def _verified(chain: list[x509.Certificate], own_authority: str | None) -> list[x509.Certificate]:
    store, system = crypto.X509Store(), ssl.get_default_verify_paths()
    if system.cafile or system.capath:
        store.load_locations(system.cafile, system.capath)
    if own_authority:
        store.set_flags(crypto.X509StoreFlags.PARTIAL_CHAIN)
        for certificate in read_certificates(own_authority.encode()):
            store.add_cert(crypto.X509.from_cryptography(certificate))
    try:
        leaf, *untrusted = map(crypto.X509.from_cryptography, chain)
        verified = crypto.X509StoreContext(store, leaf, untrusted).get_verified_chain()
    except (crypto.X509StoreContextError, crypto.Error):
        return []
    return [certificate.to_cryptography() for certificate in verified]
