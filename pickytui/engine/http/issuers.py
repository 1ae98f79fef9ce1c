"""Intermediate certificates that a server leaves out. Its own says where to get them, and browsers do."""

import warnings
from contextlib import suppress
from ipaddress import ip_address
from typing import TYPE_CHECKING

from pickytui.model.urls import is_address

if TYPE_CHECKING:
    from cryptography import x509


def issuer_url(certificate: bytes) -> str | None:
    """Such files are served over plain HTTP, since they are signed."""
    from cryptography import x509

    with suppress(ValueError, x509.ExtensionNotFound, x509.DuplicateExtension, x509.UnsupportedGeneralNameType):
        extensions = parsed.extensions if (parsed := _parsed(certificate)) else x509.Extensions([])
        for entry in extensions.get_extension_for_class(x509.AuthorityInformationAccess).value:
            is_issuer = entry.access_method == x509.oid.AuthorityInformationAccessOID.CA_ISSUERS
            if is_issuer and str(entry.access_location.value).startswith("http://"):
                return str(entry.access_location.value)
    return None


def _parsed(data: bytes) -> "x509.Certificate | None":
    from cryptography import x509

    load = x509.load_pem_x509_certificate if data.lstrip().startswith(b"-----BEGIN") else x509.load_der_x509_certificate
    with suppress(ValueError, x509.InvalidVersion), warnings.catch_warnings(action="ignore"):  # Of some old roots.
        return load(data)
    return None


def proven_intermediates(host: str, certificates: list[bytes], roots: list[bytes]) -> bytes:
    """Those that lead from the first certificate to a trusted root, in DER. Empty if they do not.

    OpenSSL can be given them only as trusted ones, so nothing may reach it that has not been verified here.
    """
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding
    from cryptography.x509.verification import Criticality, ExtensionPolicy, PolicyBuilder, Store, VerificationError

    leaf, *others = map(_parsed, certificates)
    # These ask no more than OpenSSL, which checks the whole chain again.
    of_authority = ExtensionPolicy.permit_all().require_present(x509.BasicConstraints, Criticality.AGNOSTIC, None)
    of_server = ExtensionPolicy.permit_all().require_present(x509.SubjectAlternativeName, Criticality.AGNOSTIC, None)
    with suppress(ValueError, VerificationError):
        policy = PolicyBuilder().store(Store(list(filter(None, map(_parsed, roots)))))
        name = x509.IPAddress(ip_address(host.strip("[]"))) if is_address(host) else x509.DNSName(host)
        verifier = policy.extension_policies(ca_policy=of_authority, ee_policy=of_server).build_server_verifier(name)
        chain = verifier.verify(leaf, list(filter(None, others))) if leaf else []
        return b"".join(one.public_bytes(Encoding.DER) for one in chain[1:-1])
    return b""
