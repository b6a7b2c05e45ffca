"""Finds the posts of a forum, a Q&A page, an issue or a comment section.

A post is a body of text with an author beside it, in markup that the page repeats. Bodies are
found by their names, or else by the <time> elements next to them. No block is added or moved:
the blocks are marked, and the writer puts a heading above each post. Testimonials are no
posts, nor are entries with headings of their own.
Cases: thread-forum, thread-answers, thread-issue.
"""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.walk.blocks import (
    HEADING,
    PARAGRAPH,
    POST,
    POST_DETAILS,
    Block,
    Element,
    Layout,
    PostHeading,
)
from odysseus_web_mcp.extract.html.walk.post_bodies import (
    MAX_CLIMB,
    MIN_TIMES,
    PAGE_TAGS,
    FoundBody,
    bodies_beside,
    named_bodies,
    plain_bodies,
)
from odysseus_web_mcp.extract.html.walk.stamps import PROFILE_LINK, read_stamp
from odysseus_web_mcp.markdown.threads import Post, body_level, post_heading, post_level
from odysseus_web_mcp.text.slugs import unique_slug

_POST_NAME = re.compile(r"(?:post|comment|message|answer|reply|question)(?!s|[-_]?list)", re.I)
_SINGLE_POST = re.compile(r"comment|question|answer|issue", re.IGNORECASE)
_STAMP_PART = re.compile(r"date|time|author|user|meta|byline", re.IGNORECASE)
_HEAD = re.compile(r"(?:reply|post|topic|comment|message)[-_]?(?:head|meta|info)", re.IGNORECASE)
_LIST_EDGE = re.compile(r"(?:\w+-)?(?:header|footer)")
_DISCUSSION = re.compile(r"post|comm|repl|answer|question|topic|thread|forum|issue|mail", re.I)
_TESTIMONIAL = re.compile("testimon", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")
_ITEM_TAGS = frozenset({"li", "article", "details"})
_MAX_STAMP_CHARS = 150


def mark_posts(layout: Layout, times: Sequence[int]) -> None:
    """`times` has the element around each <time>."""
    posts = _posts(layout, named_bodies(layout)) or _posts(layout, plain_bodies(layout))
    if len(posts) < 2 and len(times) >= MIN_TIMES:
        posts = _posts(layout, bodies_beside(layout, times)) or posts
    taken: set[str] = set()
    above: list[tuple[Element, Post]] = []  # the posts that this one may be a reply to
    for number, found in enumerate(posts):
        element, stamp = layout.elements[found.post], found.stamp
        while above and not _is_reply(element, stamp, *above[-1]):
            above.pop()
        reply_to = above[-1][1].author or "unknown" if len(above) > 1 else ""
        heading = post_heading(replace(stamp, reply_to=reply_to))
        fragment = _fragment(layout, element, number, taken)
        layout.posts.append(PostHeading(post_level(len(above)), heading, fragment))
        above.append((element, stamp))
        following = posts[number + 1].post if number + 1 < len(posts) else 0
        _mark_blocks(layout, found, number, layout.elements[following] if following else None)


def _is_reply(element: Element, stamp: Post, other: Element, other_stamp: Post) -> bool:
    return element.start < other.end or stamp.depth > other_stamp.depth


def _fragment(layout: Layout, element: Element, number: int, taken: set[str]) -> str:
    name = (element.node.id if element.node else "") or ""
    if layout.anchors.get(name) is not element or not name.isprintable() or name in taken:
        name = unique_slug(f"post-{number + 1}", lambda x: x in layout.anchors or x in taken, {})
    taken.add(name)
    return name


def _posts(layout: Layout, bodies: list[FoundBody]) -> list[FoundBody]:
    """Those of the bodies that turn out to be in posts, each with its post and stamp."""
    elements = layout.elements
    counts = Counter(found.kind for found in bodies)
    starts = [elements[found.body].start for found in bodies]
    for number, found in enumerate(bodies):
        found.post = _post_around(layout, bodies, starts, number)
        found.head = _head_before(layout, found.post)
    # Whole articles, which start with their titles, are no posts.
    untitled = {
        x.kind for x, at in zip(bodies, starts, strict=True) if layout.blocks[at].level != 1
    }
    if len(bodies) > 1 and counts[bodies[0].kind] == 1:
        _match_opening_post(layout, bodies[0], bodies[1], counts)
    bodies = [
        found
        for found in bodies
        if (counts[found.kind] > 1 or _SINGLE_POST.search(found.kind + elements[found.post].names))
        and found.kind in untitled
        and not _LIST_EDGE.fullmatch(elements[found.post].names)  # it names the columns
    ]
    nodes = [elements[at].node for found in bodies for at in (found.body, found.post)]
    skipped = {node.mem_id for node in nodes if node}
    for found in bodies:
        found.stamp = _stamp(elements, found, skipped)
    signed = Counter(found.kind for found in bodies if found.stamp.author)
    titles = {(found.kind, _linked_title(layout, found)) for found in bodies}
    titles = {(kind, title) for kind, title in titles if title}
    teasers = Counter(kind for kind, _ in titles) if len(titles) > 1 else Counter()
    headed = Counter(kind for kind, _ in {(x.kind, _own_heading(layout, x)) for x in bodies})
    teasers |= Counter({kind: count for kind, count in headed.items() if count > 2})
    posts = [x for x in bodies if 2 * signed[x.kind] >= counts[x.kind] > 2 * teasers[x.kind]]
    if posts and _are_no_discussion(layout, posts):
        return []
    return posts if len(posts) > 1 or any(x.stamp.date for x in posts) else []


def _are_no_discussion(layout: Layout, posts: list[FoundBody]) -> bool:
    """Testimonials are named so, or have no date, score, profile or name of a discussion."""
    elements, first = layout.elements, posts[0]
    around = " ".join(elements[at].names for at in layout.lineage(first.post, 3))
    if _TESTIMONIAL.search(around):
        return True
    if any(x.stamp.date or x.stamp.score is not None for x in posts):
        return False
    if len(posts) < 4 and not all(x.stamp.author for x in posts):
        return True  # the parts of one article
    hrefs = layout.hrefs_in(elements[first.post])
    is_named = _DISCUSSION.search(around) or first.kind.startswith(("post", "commt", "cooked"))
    return not is_named and not any(PROFILE_LINK.search(href, 0, 200) for href in hrefs)


def _head_before(layout: Layout, post: int) -> int:
    """The post's sibling, if it is a <dt> or is named as the head of a post."""
    elements = layout.elements
    start, parent = elements[post].start, elements[post].parent
    if start <= elements[parent].start:
        return 0
    for at in layout.lineage(layout.blocks[start - 1].element, MAX_CLIMB):
        if elements[at].parent == parent:
            return at if elements[at].tag == "dt" or _HEAD.search(elements[at].names) else 0
    return 0


def _match_opening_post(
    layout: Layout, first: FoundBody, second: FoundBody, counts: Counter[str]
) -> None:
    """An opening post often has a body of another kind, in the same frame as the replies."""
    elements = layout.elements
    if first.kind in elements[second.body].names.lower():
        first.kind = second.kind
        counts[second.kind] += 1
    wanted = set(_DIGITS.sub("", elements[second.post].names).split())
    for at in layout.lineage(first.body, MAX_CLIMB)[1:]:
        if elements[at].end > elements[second.post].start:
            return
        shared = wanted.intersection(_DIGITS.sub("", elements[at].names).split())
        if elements[at].tag == elements[second.post].tag and 2 * len(shared) > len(wanted):
            counts[second.kind] += first.kind != second.kind
            first.post, first.kind = at, second.kind
            return


def _post_around(
    layout: Layout, bodies: Sequence[FoundBody], starts: Sequence[int], number: int
) -> int:
    """The largest element around a body that has no other body, but for those of its replies."""
    elements, post = layout.elements, bodies[number].body
    for climbed in range(1, MAX_CLIMB):
        parent = elements[elements[post].parent]
        first, last = bisect_left(starts, parent.start), bisect_left(starts, parent.end)
        if first < number or parent.tag in PAGE_TAGS:
            break
        if last > number + 1:
            is_item = parent.tag in _ITEM_TAGS or _POST_NAME.search(parent.names)
            later = bodies[number + 1 : min(last, number + 9)]
            others = (layout.lineage(x.body, climbed + 1)[-1] for x in later)
            if not is_item or min(others) <= elements[post].parent:  # those are not all replies
                break
        post = elements[post].parent
        is_only_post = len(bodies) == 1 and climbed > 2 and _SINGLE_POST.search(parent.names)
        if parent.tag == "li" or is_only_post:
            break
    return post


def _stamp(elements: Sequence[Element], found: FoundBody, skipped: set[int]) -> Post:
    post, body = elements[found.post].node, elements[found.body].node
    if post is None or body is None:
        return Post()
    depth = _stated_depth(post)
    stamp = read_stamp(post, skipped, depth) if found.post != found.body else Post(depth=depth)
    head = elements[found.head].node
    if not stamp.date and head is not None:
        above = read_stamp(head, skipped)
        stamp = replace(stamp, author=stamp.author or above.author, date=above.date)
    else:
        found.head = 0
    if not stamp.author:  # a short comment may end with its author's name
        inner = read_stamp(body, skipped)
        found.is_signed_inside = True
        stamp = replace(stamp, author=inner.author, date=stamp.date or inner.date)
    return stamp


def _stated_depth(post: LexborNode) -> int:
    """Where replies are indented and not nested, an attribute says how far."""
    for node in islice(post.traverse(), 8):
        attributes = node.attributes
        for key in ("indent", "depth", "data-depth", "data-level"):
            value = attributes.get(key) or ""
            if value.isdecimal() and len(value) < 4:
                return int(value)
    return 0


def _linked_title(layout: Layout, found: FoundBody) -> str:
    """Entries in a list of articles have different titles, each a link to another page."""
    if "comment" in found.kind:
        return ""
    post = layout.elements[found.post]
    author = found.stamp.author
    body_start = layout.elements[found.body].start
    for at in range(post.start, min(post.end, post.start + 12)):
        block = layout.blocks[at]
        is_title = block.kind == HEADING or (at <= body_start and block.link_chars > 25)
        if is_title and block.spots and 1.2 * block.link_chars > len(block.text) > 12:
            href = layout.hrefs[block.spots[0][1]]
            is_name = (author and author in block.text) or PROFILE_LINK.search(href, 0, 200)
            if "#" not in href + block.text and not is_name and not block.text.startswith("http"):
                return block.text.split(": ", 1)[-1]  # without "Re: "
    return ""


def _own_heading(layout: Layout, found: FoundBody) -> str:
    """Releases, products and news entries each have a heading, which a post's would replace."""
    stamp, body = found.stamp, layout.elements[found.body]
    if "comment" in found.kind and stamp.date:
        return ""
    start = max(layout.elements[found.post].start, body.start - 6)
    for block in layout.blocks[start : body.start]:
        if block.kind == HEADING and block.level > 1 and not block.text.startswith("Re:"):
            hrefs = "".join(layout.hrefs[link] for _, link in block.spots[:3])
            if stamp.author not in block.text and "#" not in hrefs + block.text:
                return block.text
    return ""


def _mark_blocks(layout: Layout, found: FoundBody, number: int, following: Element | None) -> None:
    post, body = layout.elements[found.post], layout.elements[found.body]
    end = min(post.end, following.start) if following else post.end
    titles = [at for at in range(post.start, body.start) if layout.blocks[at].level == 1]
    start = layout.elements[found.head].start if found.head else post.start
    for at in range(titles[-1] + 1 if titles else start, end):
        block = layout.blocks[at]
        block.post = number
        block.frames = tuple(frame for frame in block.frames if frame.element > found.body)
        if not body.start <= at < body.end or _is_stamp(layout, at, found):
            block.part = POST_DETAILS
        else:
            block.part = block.part or POST
        if block.kind == HEADING:
            block.level = body_level(block.level)
            if block.part == POST_DETAILS or " · " in block.text:  # it could pass for a post's
                block.kind, block.level = PARAGRAPH, 0
    for block in layout.blocks[max(body.start, body.end - 3) : body.end]:
        _cut_signature(block, found.stamp.author)


def _is_stamp(layout: Layout, at: int, found: FoundBody) -> bool:
    """Whether a block inside the body only gives the author or the date."""
    block, body = layout.blocks[at], layout.elements[found.body]
    if not found.is_signed_inside or block.kind != PARAGRAPH or len(block.text) > _MAX_STAMP_CHARS:
        return False
    if block.element != found.body and _STAMP_PART.search(layout.elements[block.element].names):
        return True
    text = block.text.lstrip("–— ")
    if text == found.stamp.author:
        return True
    return body.start < at == body.end - 1 and "date" in block.names and len(text) < 50


def _cut_signature(block: Block, author: str) -> None:
    """Drops the "– name, date" at the end of a comment, since its heading says the same."""
    text = block.text
    at = text.rfind(f"– {author}", max(len(text) - _MAX_STAMP_CHARS, 1))
    if author and at > 0 and block.kind == PARAGRAPH and any(x == at + 2 for x, _ in block.spots):
        block.text = text[:at].rstrip()
        block.spots = [spot for spot in block.spots if spot[0] < at]
