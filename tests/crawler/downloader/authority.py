"""Certificate authorities of the tests' own."""

import ssl
import warnings
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from tempfile import NamedTemporaryFile

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


class Certified:
    """An authority, or a server if `address` is given. With no issuer it signs itself."""

    def __init__(self, name, issuer=None, address=None, issuer_url=None):
        self.key = rsa.generate_private_key(65537, 2048)
        self.name = x509.Name.from_rfc4514_string(f"CN={name}")
        issuer, now = issuer or self, datetime.now(UTC)
        period = now - timedelta(1), now + timedelta(1)
        serial = x509.random_serial_number()
        builder = x509.CertificateBuilder(
            issuer.name, self.name, self.key.public_key(), serial, *period
        )
        extensions = [x509.BasicConstraints(ca=address is None, path_length=None)]
        if address:
            extensions.append(x509.SubjectAlternativeName([x509.IPAddress(ip_address(address))]))
        if issuer_url:
            method = x509.AuthorityInformationAccessOID.CA_ISSUERS
            access = x509.AccessDescription(method, x509.UniformResourceIdentifier(issuer_url))
            extensions.append(x509.AuthorityInformationAccess([access]))
        for extension in extensions:
            builder = builder.add_extension(extension, critical=False)
        certificate = builder.sign(issuer.key, hashes.SHA256())
        self.pem = certificate.public_bytes(Encoding.PEM).decode()
        self.der = certificate.public_bytes(Encoding.DER)

    def serving(self, ciphers=None, highest=ssl.TLSVersion.TLSv1_2):
        """A server's context, which sends this certificate alone."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        if ciphers:
            context.set_ciphers(ciphers)
            with warnings.catch_warnings(action="ignore"):
                context.minimum_version = context.maximum_version = highest
        secret = self.key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        with NamedTemporaryFile() as file:
            file.write(self.pem.encode() + secret)
            file.flush()
            context.load_cert_chain(file.name)
        return context
