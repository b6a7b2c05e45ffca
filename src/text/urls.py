"""Links and host names, parsed as a browser would."""

from collections.abc import Iterable

from ada_url import URL

from odysseus_web_mcp.messages.limits import MAX_URL_CHARS
from odysseus_web_mcp.text.characters import strip_invisible


def parse_web_url(target: str, base: str = "") -> URL | None:
    """None unless `target` is an http(s) URL, or leads to one from `base`."""
    try:
        url = URL(target, base=base or None)
    except ValueError:
        return None
    return url if url.protocol in ("http:", "https:") else None


def web_url(target: str, base: str = "") -> str:
    """The absolute http(s) URL that a document's link means, or "" if it means none."""
    target = strip_invisible(target).strip()
    url = parse_web_url(target, base) if 0 < len(target) <= MAX_URL_CHARS else None
    return url.href if url else ""


def host_of(url: str) -> str:
    """Without brackets or a final dot. Empty unless `url` is http(s) and has no credentials."""
    parsed = parse_web_url(url)
    if parsed is None or parsed.username or parsed.password:
        return ""
    return parsed.hostname.strip("[]").rstrip(".")


def is_within(host: str, domains: Iterable[str]) -> bool:
    """Whether `host` is one of `domains`, or a subdomain of one."""
    host = host.rstrip(".")
    return any(host == domain or host.endswith("." + domain) for domain in domains)
