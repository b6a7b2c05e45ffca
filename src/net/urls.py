"""URLs, parsed once and as a browser would. Nothing else in `net` reads URL text."""

import re
from dataclasses import dataclass

import ada_url

from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MAX_URL_CHARS
from odysseus_web_mcp.text.urls import host_of

_DEFAULT_PORTS = {"http": 80, "https": 443}
# "example.com:8080/a" has no scheme, though it looks like "mailto:a".
_HAS_SCHEME = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:(?!\d+(?:[/?#]|$))")
_LINK = re.compile(r"""!?\[(?>.{0,500}?\]\() ?(\S+?)(?: ["'].{0,500}["'])? ?\)""", re.DOTALL)
# Quotes, brackets, code and emphasis.
_CLOSERS = dict(zip("\"'“‘„«<([`*_", "\"'”’“»>)]`*_", strict=True))
_IPV6 = re.compile(r"\[[0-9a-fA-F:.]+\].*")
_SENTENCE_MARKS = ".,;:!?"
_MOST_WRAPPERS = 12
_DOMAIN = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*|[0-9a-f:]+")


@dataclass(frozen=True, slots=True)
class Url:
    scheme: str
    host: str  # lower-case ASCII; an IPv6 address without its brackets
    port: int
    authority: str  # as in a Host header
    target: str  # path and query
    fragment: str

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    @property
    def href(self) -> str:
        """Without the fragment, which is no part of what is fetched."""
        return self.origin + self.target

    def __str__(self) -> str:
        return f"{self.href}#{self.fragment}" if self.fragment else self.href


class RefusedUrl(ValueError):
    """Well formed, but not a URL that we open."""


def parse_url(text: str, base: Url | None = None) -> Url:
    """Raises ValueError, whose text completes "The URL …"."""
    try:
        parsed = ada_url.URL(text, base=base.href if base else None)
    except ValueError:
        raise ValueError("is not a valid URL") from None
    scheme = parsed.protocol.removesuffix(":")
    if scheme not in _DEFAULT_PORTS:
        raise RefusedUrl(f"has the scheme {scheme[:20]}:, and only http and https are read")
    if parsed.username or parsed.password:
        raise RefusedUrl("holds a user name or password, and credentials are never sent")
    href, _, fragment = parsed.href.partition("#")
    if len(href) > MAX_URL_CHARS:
        raise ValueError(f"is longer than the limit of {MAX_URL_CHARS:,} characters")
    return Url(
        scheme=scheme,
        host=parsed.hostname.strip("[]"),
        port=int(parsed.port or _DEFAULT_PORTS[scheme]),
        authority=parsed.host,
        target=href.removeprefix(f"{scheme}://{parsed.host}"),
        fragment=fragment,
    )


def parse_typed_url(text: str, argument: str = "url") -> Url:
    """A URL as a model or a person types it."""
    text = _unwrapped(text)
    try:
        if text.startswith("//"):
            text = "https:" + text
        elif text.startswith(("/", "\\", ".", "~")):
            raise ValueError("is a path with no host")
        elif not _HAS_SCHEME.match(text):
            if re.match("[^/?#]*://", text):
                raise ValueError("has other text before its scheme")
            text = "https://" + text
        return parse_url(text)
    except ValueError as error:
        raise Failure(
            Code.INVALID_ARGUMENT,
            f"`{argument}` {error}. Give a public URL such as https://example.com/page.",
        ) from None


def _unwrapped(text: str) -> str:
    text = text.strip()
    for _ in range(_MOST_WRAPPERS):
        bare = text.rstrip(_SENTENCE_MARKS)  # these count only after a closing mark
        link = _LINK.fullmatch(bare) if len(bare) <= 2 * MAX_URL_CHARS else None
        if link:
            text = link[1]
        elif len(bare) > 2 and bare[-1] == _CLOSERS.get(bare[0]) and not _IPV6.fullmatch(bare):
            text = bare[1:-1].strip()
        else:
            break
    return text


def parse_domain(text: str) -> str:
    """The host in "Example.com", "*.example.com" or "https://example.com/a"; else ValueError."""
    text = text.strip().removeprefix("site:").removeprefix("*").removeprefix(".")
    host = host_of(text if "://" in text else f"https://{text}")
    if not _DOMAIN.fullmatch(host):
        raise ValueError(f"{text[:60]!r} is not a domain such as example.com")
    return host
