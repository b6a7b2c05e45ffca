"""Verified TLS, on the system's roots and the operator's."""

import os
import ssl
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import trio

from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.net.roots import is_denied, system_context
from odysseus_web_mcp.text.recent import Recent

# OpenSSL's X509_V_ERR_* codes
_UNKNOWN_ISSUER = {2, 20, 21}
_UNKNOWN_ROOT = {18, 19}
_LEGACY_SERVER_CONNECT = 0x4  # `ssl` names this option only from Python 3.12
_COMPLETED_HOSTS = 16  # each has a context of about 1 MB
# For TLS 1.2: Python's suites, then the older ones that browsers still offer to old sites.
_CIPHERS = (
    "ECDH+AESGCM:ECDH+CHACHA20:ECDH+AES+SHA384:ECDH+AES+SHA256:DHE+AESGCM:DHE+AES+SHA256:"
    "ECDHE+AES+SHA1:AES128-GCM-SHA256:AES256-GCM-SHA384:AES128-SHA:AES256-SHA:!aNULL:!aDSS:!PSK"
)


class Tls:
    """Runs handshakes. Hosts share one SSL context, except those that lack an intermediate."""

    def __init__(self, ca_bundle: Path | None = None, old_ciphers: bool = True) -> None:
        self._old_ciphers = old_ciphers
        self._ca_bundle = ca_bundle
        self._context: ssl.SSLContext | None = None
        # By host.
        self._completed = Recent[str, tuple[ssl.SSLContext, Sequence[bytes]]](_COMPLETED_HOSTS)
        self._loading = trio.Lock()

    async def warm_up(self) -> None:
        with suppress(Failure):  # each call that needs TLS will report it
            await self.load()

    async def load(self) -> ssl.SSLContext:
        """Reading the roots takes tens of milliseconds: once, and off the event loop."""
        async with self._loading:
            if self._context is None:
                self._context = await trio.to_thread.run_sync(self._build)
            return self._context

    def _build(self) -> ssl.SSLContext:
        try:
            context = system_context()
        except OSError as error:
            raise _unreadable_roots(error) from None
        if self._old_ciphers:
            context.set_ciphers(_CIPHERS)
        # Python 3.13 turns this on, and it refuses many company roots that browsers accept.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        context.options |= ssl.OP_NO_RENEGOTIATION
        if self._ca_bundle:
            context.load_verify_locations(self._ca_bundle)
        return context

    async def use_intermediates(self, host: str, certificates: Sequence[bytes]) -> None:
        """They are a stranger's: they may link `host` to a trusted root, but never be one."""

        def build() -> ssl.SSLContext:
            context = self._build()
            # With this flag, the default from Python 3.13, any loaded certificate is a root.
            context.verify_flags &= ~ssl.VERIFY_X509_PARTIAL_CHAIN
            for certificate in filter(_is_kept_unchanged, certificates):
                context.load_verify_locations(cadata=certificate)
            return context

        certificates = tuple(certificates)
        self._completed[host] = await trio.to_thread.run_sync(build), certificates

    async def start(
        self, stream: trio.abc.Stream, host: str, *, http2: bool = True, legacy: bool = False
    ) -> trio.SSLStream[trio.abc.Stream]:
        """Closes `stream` on any failure.

        `legacy` accepts a server without RFC 5746, as browsers do. An attacker can then put
        their own request before ours, so it is never for a connection that carries a secret.
        """
        secure = None
        try:
            context, downloaded = self._completed.get(host) or (await self.load(), ())
            # The stream copies both settings at once, so the next handshake may set its own.
            context.options &= ~_LEGACY_SERVER_CONNECT
            if legacy:
                context.options |= _LEGACY_SERVER_CONNECT
            context.set_alpn_protocols(["h2", "http/1.1"] if http2 else ["http/1.1"])
            secure = trio.SSLStream(
                stream, context, server_hostname=host.rstrip("."), https_compatible=True
            )
            await secure.do_handshake()
            chain = _chain(secure, verified=True)
            if is_denied(context, chain):
                raise _refused(host, "this system distrusts it, or one of its issuers")
            # OpenSSL takes any loaded self-signed certificate for a root, and compares names more
            # loosely than the filter on downloads does. So check where the chain really ended.
            if downloaded and chain[-1] in downloaded:
                raise _untrusted_root(host, "it leads to no trusted root")
            return secure
        except BaseException as error:
            await trio.aclose_forcefully(stream)
            if isinstance(error, Failure) or isinstance(
                error.__cause__, ssl.SSLCertVerificationError
            ):
                self._completed.pop(host, None)  # or a bad download would shut the host out
            if isinstance(error, trio.BrokenResourceError | ValueError):
                raise _explain(host, error.__cause__ or error, secure) from None
            raise


class HandshakeReset(Failure):
    """The peer hung up, which says nothing about its certificate."""


class UnknownIssuer(Failure):
    """The server's certificates stop short of a root. It may have left out an intermediate."""

    def __init__(self, message: str, chain: Sequence[bytes]) -> None:
        super().__init__(Code.TLS_FAILURE, message)
        self.chain = chain  # as DER, the leaf first


def _is_kept_unchanged(certificate: bytes) -> bool:
    """Whether OpenSSL takes it for a CA's, and gives back exactly these bytes.

    `start` knows a download by its bytes, so one that OpenSSL encodes anew could pass for a root.
    """
    trial = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    with suppress(ssl.SSLError):
        trial.load_verify_locations(cadata=certificate)
    return trial.get_ca_certs(binary_form=True) == [certificate]


def _chain(stream: trio.SSLStream[trio.abc.Stream], *, verified: bool) -> list[bytes]:
    # These methods are public from Python 3.13, but their private forms work in all versions.
    connection = stream._ssl_object._sslobj  # type: ignore[attr-defined]
    chain = connection.get_verified_chain() if verified else connection.get_unverified_chain()
    return [ssl.PEM_cert_to_DER_cert(certificate.public_bytes()) for certificate in chain or ()]


def _refused(
    host: str, reason: str, advice: str = "The site can't be trusted: use another source."
) -> Failure:
    return Failure(Code.TLS_FAILURE, f"The certificate of {host} was refused: {reason}. {advice}")


def _untrusted_root(host: str, reason: str) -> Failure:
    advice = "If a company root signed it, the user can add that to WEB_MCP_CA_BUNDLE."
    if sys.platform == "win32":
        advice += " Windows downloads a public root once its own curl.exe has opened the site."
    return _refused(host, reason, advice)


def _unreadable_roots(error: OSError) -> Failure:
    path = os.environ.get("SSL_CERT_FILE") or "unset"
    message = (
        f"The trusted roots can't be read ({error}), and SSL_CERT_FILE is {path}. "
        "The user can point it at a PEM file of roots, or unset it for the system's."
    )
    return Failure(Code.TLS_FAILURE, message)


def _explain(
    host: str, cause: BaseException, stream: trio.SSLStream[trio.abc.Stream] | None
) -> Failure:
    if stream and isinstance(cause, ssl.SSLCertVerificationError):
        reason = cause.verify_message.rstrip(".")
        if cause.verify_code in _UNKNOWN_ISSUER:
            refusal = _untrusted_root(host, "its chain is incomplete, or its root is unknown")
            return UnknownIssuer(refusal.message, _chain(stream, verified=False))
        if cause.verify_code in _UNKNOWN_ROOT:
            return _untrusted_root(host, reason)
        return _refused(host, reason)
    hang_ups = ssl.SSLEOFError | ssl.SSLZeroReturnError | trio.BrokenResourceError | ConnectionError
    if isinstance(cause, hang_ups):
        message = f"{host} hung up during the TLS handshake. Try again, or try http://."
        return HandshakeReset(Code.CONNECTION_FAILED, message)
    reason = (getattr(cause, "reason", None) or str(cause)).lower().replace("_", " ")
    message = f"No TLS connection to {host} ({reason}). If it has no HTTPS, try http://."
    return Failure(Code.TLS_FAILURE, message)
