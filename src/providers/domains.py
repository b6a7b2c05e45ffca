"""Entries of the domain lists: `github.com`, or with a path, `github.com/python`."""

from collections.abc import Iterable
from urllib.parse import unquote

from odysseus_web_mcp.messages.search import Query
from odysseus_web_mcp.text.urls import host_of, is_within, parse_web_url


def allows(query: Query, url: str) -> bool:
    wanted = not query.include_domains or covers(query.include_domains, url)
    return wanted and not covers(query.exclude_domains, url)


def covers(entries: Iterable[str], url: str) -> bool:
    """Paths match on whole segments, in any letter case."""
    parsed = parse_web_url(url)
    host, segments = host_of(url), _segments(parsed.pathname if parsed else "")
    for entry in entries:
        domain, _, path = entry.partition("/")
        if is_within(host, (domain,)) and (start := _segments(path)) == segments[: len(start)]:
            return True
    return False


def hosts(entries: Iterable[str]) -> tuple[str, ...]:
    """What to include at a provider that takes no paths."""
    return tuple(dict.fromkeys(entry.partition("/")[0] for entry in entries))


def whole_hosts(entries: Iterable[str]) -> tuple[str, ...]:
    """What is safe to exclude at any provider: excluding `/python` may drop `/python-trio` too."""
    return tuple(entry for entry in entries if "/" not in entry)


def _segments(path: str) -> list[str]:
    return [unquote(segment).casefold() for segment in path.split("/") if segment]
