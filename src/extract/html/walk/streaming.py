"""Server-rendered content that arrives hidden, for a script to swap in."""

import re
from collections.abc import Sequence

from selectolax.lexbor import LexborHTMLParser, LexborNode

from odysseus_web_mcp.extract.html.walk.visibility import lineage, own_texts

_QUOTED_NAME = re.compile(r"""["']#?([\w:.-]{1,80})["']""")
_NOT_THE_PAGE = re.compile("modal|dialog|popup|cookie|consent|menu|nav|error", re.IGNORECASE)
_MAX_DEPTH = 200
_MIN_PAGE_CHARS = 100
_MIN_PAGE_PARTS = 25  # with fewer text nodes, it could be a hidden note to the model


def swap_in_segments(tree: LexborHTMLParser) -> None:
    """Do what React's inline scripts do: put segment S:n where placeholder B:n or P:n waits."""
    segments = tree.css('[hidden][id*="S:"]')
    if not segments:
        return
    placeholders = {node.id: node for node in tree.css("template[id]")}
    for segment in segments:
        prefix, _, number = (segment.id or "").rpartition("S:")
        del segment.attrs["hidden"]
        boundary = placeholders.pop(f"{prefix}B:{number}", None)
        place = boundary or placeholders.pop(f"{prefix}P:{number}", None)
        if place is None or _contains(segment, place):
            continue
        if boundary is not None:
            _remove_fallback(boundary)
        for child in list(segment.iter(include_text=True)):
            place.insert_before(child, move=True)


def _contains(outer: LexborNode, inner: LexborNode) -> bool:
    """Also true of a place too deep to check cheaply, whose segment then stays where it is."""
    around = [node.mem_id for node in lineage(inner, _MAX_DEPTH)]
    return outer.mem_id in around or len(around) == _MAX_DEPTH


def _remove_fallback(boundary: LexborNode) -> None:
    """Remove the "loading" content between the placeholder and React's closing comment."""
    fallback: list[LexborNode] = []
    node = boundary.next
    while node is not None and node.tag != "template" and len(fallback) < 100:
        if node.is_comment_node and node.comment_content == "/$":
            for part in fallback:
                part.decompose(recursive=False)
            return
        fallback.append(node)
        node = node.next


def awaiting_reveal(
    tree: LexborHTMLParser, withheld: Sequence[LexborNode], shown_chars: int
) -> set[int]:
    """The hidden parts that a script is about to show, on a page that shows almost nothing."""
    scripts = tree.tags("script") if withheld else []
    named = {name for script in scripts for name in _QUOTED_NAME.findall(script.text()[:20_000])}
    revealed = set()
    for node in withheld:
        if _NOT_THE_PAGE.search(f"{node.id} {node.attributes.get('class')}"):
            continue
        texts = list(own_texts(node, skipped=("script", "style", "a")))
        is_page = len(texts) >= _MIN_PAGE_PARTS or node.id in named
        is_page = is_page or bool(scripts and node.css_first("article, main, h1"))
        if is_page and sum(map(len, texts)) > max(shown_chars, _MIN_PAGE_CHARS):
            revealed.add(node.mem_id)
    return revealed
