"""Where a result's link really leads."""

from base64 import urlsafe_b64decode

import ada_url

from odysseus_web_mcp.messages.limits import MAX_URL_CHARS
from odysseus_web_mcp.text import urls

_MAX_WRAPPERS = 4
# (site, start of the path) → the parameters that may hold the target
_WRAPPERS = {
    ("duckduckgo.com", "/l/"): ("uddg",),
    ("bing.com", "/ck/a"): ("u",),
    ("bing.com", "/news/apiclick"): ("url",),
    ("google.com", "/url"): ("url", "q"),
}
_ADS = (
    ("duckduckgo.com", "/y.js"),
    ("bing.com", "/aclick"),
    ("bing.com", "/aclk"),
    ("google.com", "/aclk"),
    ("googleadservices.com", "/pagead"),
    ("ad.doubleclick.net", "/"),
)


def destination(link: str) -> str | None:
    """The http(s) URL behind any click trackers; None for an ad, or a link that leads nowhere."""
    for _ in range(_MAX_WRAPPERS):
        url = urls.parse_web_url(f"https:{link}" if link.startswith("//") else link)
        if url is None or url.username or url.password:
            return None
        host, path = url.hostname, url.pathname  # read once: each is a call into C
        if any(_is_at(host, path, place) for place in _ADS):
            return None
        names = next((names for at, names in _WRAPPERS.items() if _is_at(host, path, at)), None)
        if names is None:
            return url.href if len(url.href) <= MAX_URL_CHARS else None
        link = _target(url, names)
    return None


def _is_at(host: str, path: str, place: tuple[str, str]) -> bool:
    site, start = place
    return path.startswith(start) and urls.is_within(host, (site,))


def _target(wrapper: ada_url.URL, names: tuple[str, ...]) -> str:
    # A plus in the target is its own, not an encoded space.
    parameters = ada_url.URLSearchParams(wrapper.search.replace("+", "%2B"))
    try:
        value = next((parameters.get(name) for name in names if parameters.has(name)), "")
        return urlsafe_b64decode(value[2:] + "==").decode() if value.startswith("a1") else value
    except ValueError:
        return ""
