"""The trusted roots, in an SSL context that OpenSSL alone verifies with.

The verifiers of macOS and Windows block the calling thread, and download whatever address a
site's certificate names. So we copy what those systems trust for TLS servers, and never call
their verifiers. A denial wins over any trust.
"""

import os
import ssl
import sys
from collections.abc import Iterable
from contextlib import suppress

import httpcore2

from odysseus_web_mcp.net.keychains import fingerprint, macos_trust

_SERVER_AUTH = "1.3.6.1.5.5.7.3.1"


class _CopiedContext(ssl.SSLContext):
    denied: set[str]  # fingerprints


def system_context(platform: str = sys.platform) -> ssl.SSLContext:
    """Blocks. Raises OSError if SSL_CERT_FILE or the system's stores can't be read."""
    overridden = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    if overridden or platform not in ("darwin", "win32"):
        return httpcore2.default_ssl_context()
    context = _CopiedContext(ssl.PROTOCOL_TLS_CLIENT)
    if platform == "darwin":
        roots, context.denied = macos_trust()
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # an intermediate can be a root there
    else:
        roots, context.denied = _windows_trust()
    for root in roots:
        if fingerprint(root) not in context.denied:
            with suppress(ssl.SSLError):  # one damaged entry must not cost the others
                context.load_verify_locations(cadata=root)
    return context


def is_denied(context: ssl.SSLContext, chain: Iterable[bytes]) -> bool:
    """Leaving a root out is not enough: a server sends its own certificate and intermediates."""
    if not isinstance(context, _CopiedContext):
        return False
    return not context.denied.isdisjoint(map(fingerprint, chain))


def _windows_trust() -> tuple[list[bytes], set[str]]:
    """`ROOT` gathers the user's, the machine's and the company's. `CA` and `MY` grant no trust."""
    read_store = vars(ssl)["enum_certificates"]  # only Windows has it
    roots = [
        certificate
        for certificate, encoding, purposes in read_store("ROOT")
        if encoding == "x509_asn" and (purposes is True or _SERVER_AUTH in (purposes or ()))
    ]
    return roots, {fingerprint(certificate) for certificate, _, _ in read_store("Disallowed")}
