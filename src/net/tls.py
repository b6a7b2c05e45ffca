"""Verified TLS, on the system's roots and the operator's."""

import os
import ssl
from contextlib import suppress
from pathlib import Path

import httpcore2
import trio

from odysseus_web_mcp.messages.failures import Code, Failure

_UNKNOWN_ROOT = {2, 18, 19, 20, 21}  # OpenSSL's X509_V_ERR_* codes
# For TLS 1.2: Python's suites, then the older ones that browsers still offer to old sites.
_CIPHERS = (
    "ECDH+AESGCM:ECDH+CHACHA20:ECDH+AES+SHA384:ECDH+AES+SHA256:DHE+AESGCM:DHE+AES+SHA256:"
    "ECDHE+AES+SHA1:AES128-GCM-SHA256:AES256-GCM-SHA384:AES128-SHA:AES256-SHA:!aNULL:!aDSS:!PSK"
)


class Tls:
    """Runs handshakes, with one shared SSL context."""

    def __init__(self, ca_bundle: Path | None = None) -> None:
        self._ca_bundle = ca_bundle
        self._context: ssl.SSLContext | None = None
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
            context = httpcore2.default_ssl_context()
        except OSError:
            raise _unreadable_roots() from None
        context.set_ciphers(_CIPHERS)
        # Python 3.13 turns this on, and it refuses many company roots that browsers accept.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if self._ca_bundle:
            context.load_verify_locations(self._ca_bundle)
        return context

    async def start(
        self, stream: trio.abc.Stream, host: str, *, http2: bool = True
    ) -> trio.SSLStream[trio.abc.Stream]:
        """Closes `stream` on any failure."""
        try:
            context = await self.load()
            context.set_alpn_protocols(["h2", "http/1.1"] if http2 else ["http/1.1"])
            secure = trio.SSLStream(
                stream, context, server_hostname=host.rstrip("."), https_compatible=True
            )
            await secure.do_handshake()
            return secure
        except BaseException as error:
            await trio.aclose_forcefully(stream)
            if isinstance(error, trio.BrokenResourceError | ValueError):
                raise _explain(host, error.__cause__ or error) from None
            raise


class HandshakeReset(Failure):
    """The peer hung up, which says nothing about its certificate."""


def _unreadable_roots() -> Failure:
    path = os.environ.get("SSL_CERT_FILE") or "unset"
    message = (
        f"The trusted roots can't be read, and SSL_CERT_FILE is {path}. "
        "The user can point it at a PEM file of roots, or unset it for the system's."
    )
    return Failure(Code.TLS_FAILURE, message)


def _explain(host: str, cause: BaseException) -> Failure:
    if isinstance(cause, ssl.SSLCertVerificationError):
        # The system verifiers of macOS and Windows set neither attribute reliably.
        reason = getattr(cause, "verify_message", None) or str(cause)
        advice = "The site can't be trusted: use another source."
        if getattr(cause, "verify_code", None) in _UNKNOWN_ROOT:
            advice = "If a company root signed it, the user can add that to WEB_MCP_CA_BUNDLE."
        message = f"The certificate of {host} was refused: {reason.rstrip('.')}. {advice}"
        return Failure(Code.TLS_FAILURE, message)
    if isinstance(cause, ssl.SSLEOFError | ssl.SSLZeroReturnError | trio.BrokenResourceError):
        message = f"{host} hung up during the TLS handshake. Try again, or try http://."
        return HandshakeReset(Code.CONNECTION_FAILED, message)
    reason = (getattr(cause, "reason", None) or str(cause)).lower().replace("_", " ")
    message = f"No TLS connection to {host} ({reason}). If it has no HTTPS, try http://."
    return Failure(Code.TLS_FAILURE, message)
