"""Intermediate certificates that a server leaves out. Its own says where to get them, and browsers do."""

from contextlib import suppress


def issuer_url(certificate: bytes) -> str | None:
    """From a certificate in DER. Such files are served over plain HTTP, since they are signed."""
    from cryptography import x509

    with suppress(ValueError, x509.ExtensionNotFound, x509.DuplicateExtension, x509.UnsupportedGeneralNameType):
        extensions = x509.load_der_x509_certificate(certificate).extensions
        for entry in extensions.get_extension_for_class(x509.AuthorityInformationAccess).value:
            is_issuer = entry.access_method == x509.oid.AuthorityInformationAccessOID.CA_ISSUERS
            if is_issuer and str(entry.access_location.value).startswith("http://"):
                return str(entry.access_location.value)
    return None


def as_intermediate(data: bytes) -> bytes | None:
    """In DER. None for one that is its own issuer: that would be trusted as a root."""
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding

    load = x509.load_pem_x509_certificate if b"-----BEGIN" in data else x509.load_der_x509_certificate
    with suppress(ValueError, x509.InvalidVersion):
        certificate = load(data)
        # OpenSSL compares names without regard to case and spaces.
        names = [
            "".join(name.rfc4514_string().casefold().split()) for name in (certificate.subject, certificate.issuer)
        ]
        return None if names[0] == names[1] else certificate.public_bytes(Encoding.DER)
    return None
