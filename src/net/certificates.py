"""Reads a stranger's certificates, to find the issuer that a server left out. No I/O."""

from collections.abc import Sequence
from contextlib import suppress

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID

_MAX_CERTIFICATES = 10
_MALFORMED = (
    ValueError,
    TypeError,
    KeyError,
    x509.InvalidVersion,
    x509.DuplicateExtension,
    x509.ExtensionNotFound,
    x509.UnsupportedGeneralNameType,
)


def missing_issuer_url(chain: Sequence[bytes]) -> str:
    """Where to get the issuer of the highest certificate that the leaf, `chain[0]`, leads to.

    Empty if that certificate names no web address for it.
    """
    with suppress(*_MALFORMED):
        top, *others = map(x509.load_der_x509_certificate, chain)
        by_subject = {certificate.subject: certificate for certificate in others}
        while top.issuer in by_subject:
            top = by_subject.pop(top.issuer)
        if top.issuer == top.subject:
            return ""  # the chain is whole, and its root is not trusted
        for entry in top.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value:
            is_issuer = entry.access_method == AuthorityInformationAccessOID.CA_ISSUERS
            url = str(entry.access_location.value)
            if is_issuer and url.lower().startswith("http"):
                return url
    return ""


def read_intermediates(download: bytes) -> list[bytes]:
    """The certificates in a DER, PEM or PKCS #7 file, without any that is its own issuer.

    Each is encoded anew as DER, which drops the trust marks that OpenSSL's own formats can carry.
    """
    readers = (
        lambda data: [x509.load_der_x509_certificate(data)],
        x509.load_pem_x509_certificates,
        pkcs7.load_der_pkcs7_certificates,
        pkcs7.load_pem_pkcs7_certificates,
    )
    for read in readers:
        with suppress(*_MALFORMED, UnsupportedAlgorithm):
            found = read(download)[:_MAX_CERTIFICATES]
            return [
                each.public_bytes(Encoding.DER) for each in found if each.issuer != each.subject
            ]
    return []
