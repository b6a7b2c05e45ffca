"""The trusted roots, in an SSL context that OpenSSL alone verifies with.

The verifiers of macOS and Windows block the calling thread, and download whatever address a
site's certificate names. So we copy those systems' roots, and never call their verifiers.
"""

import os
import ssl
import sys
from contextlib import suppress

import httpcore2


def system_context(platform: str = sys.platform) -> ssl.SSLContext:
    """Blocks. Raises OSError if SSL_CERT_FILE can't be read."""
    overridden = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    if overridden or platform not in ("darwin", "win32"):
        return httpcore2.default_ssl_context()
    import wassima  # loads system libraries

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    for certificate in wassima.root_der_certificates():
        with suppress(ssl.SSLError):  # one damaged entry must not cost the others
            context.load_verify_locations(cadata=certificate)
    if platform == "darwin":
        # A keychain can trust an intermediate as a root. Windows also lists untrusted ones.
        context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context
