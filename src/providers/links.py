"""Where a result's link really leads."""

from base64 import urlsafe_b64decode

import ada_url

from odysseus_web_mcp.messages.limits import MAX_URL_CHARS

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
        url = _web_url(link)
        if url is None:
            return None
        host, path = url.hostname, url.pathname  # each reading is a call into C
        if any(_is_at(host, path, place) for place in _ADS):
            return None
        names = next((names for at, names in _WRAPPERS.items() if _is_at(host, path, at)), None)
        if names is None:
            return url.href if len(url.href) <= MAX_URL_CHARS else None
        link = _target(url, names)
    return None


def is_within(link: str, domain: str) -> bool:
    url = _web_url(link)
    return url is not None and _is_at(url.hostname, "/", (domain, "/"))


def _web_url(link: str) -> ada_url.URL | None:
    try:
        url = ada_url.URL(f"https:{link}" if link.startswith("//") else link)
    except ValueError:
        return None
    usable = url.protocol in ("http:", "https:") and not url.username and not url.password
    return url if usable else None


def _is_at(host: str, path: str, place: tuple[str, str]) -> bool:
    site, start = place
    return path.startswith(start) and f".{host}".endswith(f".{site}")


def _target(wrapper: ada_url.URL, names: tuple[str, ...]) -> str:
    # A plus in the target is its own, not an encoded space.
    parameters = ada_url.URLSearchParams(wrapper.search.replace("+", "%2B"))
    try:
        value = next((parameters.get(name) for name in names if parameters.has(name)), "")
        return urlsafe_b64decode(value[2:] + "==").decode() if value.startswith("a1") else value
    except ValueError:
        return ""
