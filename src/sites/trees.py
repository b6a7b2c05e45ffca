"""Threads whose replies nest, and the posts of social networks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from odysseus_web_mcp.markdown.threads import Post
from odysseus_web_mcp.sites.spec import Draft, link
from odysseus_web_mcp.text.tolerant import Json
from odysseus_web_mcp.text.urls import web_url


def in_reading_order(
    tops: Iterable[Json], replies_to: Callable[[Json], Iterable[Json]], depth: int
) -> Iterator[tuple[Json, int]]:
    """Each item with its depth, before its replies. No recursion: a thread may be very deep."""
    waiting = [(top, depth) for top in tops][::-1]
    while waiting:
        item, depth = waiting.pop()
        yield item, depth
        waiting += [(reply, depth + 1) for reply in replies_to(item)][::-1]


def conversation(
    earlier: Sequence[Post], linked: Post, later: Sequence[Post], absent: int, lacks_start: bool
) -> Draft:
    """A post on a social network. `absent` replies are counted by the API, but not given."""
    warnings = ["The start of the thread is missing."] if lacks_start else []
    if absent:
        warnings.append(f"Replies that are missing: at least {absent:,}. They may be private.")
    if earlier:
        linked = replace(linked, note="the linked post")
    return Draft(
        f"Post by {linked.author or 'unknown'}",
        posts=(*earlier, linked, *later),
        author=linked.author or "unknown",
        published=linked.date,
        warnings=warnings,
        is_partial=bool(warnings),
    )


def attachment(kind: str, description: str, url: str = "") -> str:
    """HTML for a mark such as "[Picture: a red kite]"."""
    return (
        f"<p>{link(web_url(url), f'[{kind}: {description}]' if description else f'[{kind}]')}</p>"
    )
