"""Entries of the domain lists: `github.com`, or with a path, `github.com/python`."""

from collections.abc import Collection, Iterable
from urllib.parse import unquote

from odysseus_web_mcp.messages.search import Query
from odysseus_web_mcp.text.urls import host_of, is_within, parse_web_url


def allows(query: Query, url: str, whole_segments: bool = True) -> bool:
    wanted = not query.include_domains or covers(query.include_domains, url, whole_segments)
    return wanted and not covers(query.exclude_domains, url, whole_segments)


def covers(entries: Collection[str], url: str, whole_segments: bool = True) -> bool:
    """Paths match in any letter case. A typed `site:` is a prefix, not `whole_segments`."""
    if not entries:  # the usual case, which need not parse the URL
        return False
    parsed = parse_web_url(url)
    host, own_path = host_of(url), _folded(parsed.pathname if parsed else "")
    for entry in entries:
        domain, _, path = entry.partition("/")
        start = _folded(path) if whole_segments else _folded(path).removesuffix("/")
        if is_within(host, (domain,)) and own_path.startswith(start):
            return True
    return False


def hosts(entries: Iterable[str]) -> tuple[str, ...]:
    """What to include at a provider that takes no paths."""
    return tuple(dict.fromkeys(entry.partition("/")[0] for entry in entries))


def whole_hosts(entries: Iterable[str]) -> tuple[str, ...]:
    """What is safe to exclude at any provider: excluding `/python` may drop `/python-trio` too."""
    return tuple(entry for entry in entries if "/" not in entry)


def _folded(path: str) -> str:
    return "".join(f"{unquote(segment).casefold()}/" for segment in path.split("/") if segment)
