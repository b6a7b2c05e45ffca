"""Finds the elements that may be the bodies of posts: by their names, or beside a <time>."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from odysseus_web_mcp.extract.html.walk.blocks import Element, Layout
from odysseus_web_mcp.extract.html.walk.stamps import PROFILE_LINK
from odysseus_web_mcp.markdown.threads import Post

# Matched in lower case, with a NUL before an element's names.
_BODY = re.compile(
    r"(?:post|comm(?:ent)?|message|msg|answer|question|reply|usertext|markdown|mail)[-_]{0,2}"
    r"(?:body|(?:user)?content|text|message|msg|copy)(?![a-z]|[-_]+[a-z])|cooked|rtjson-content"
    r"|\0msg_(?=\d+\b)|\0text(?![\w-])|(?<![\w-])comment(?![\w-])|message usercontent"
)
_BODY_STARTS = (
    *("post", "comm", "message", "msg", "answer", "question", "reply", "usertext", "markdown"),
    *("cooked", "rtjson", "mail", "\0msg_", "\0text "),
)
_INNER_BODY = frozenset({"content", "text", "body", "md", "postmsg", "inner"})
_PLAIN_NAMES = _INNER_BODY | {"message", "thread"}
_PLAIN_POST = re.compile(r"(?<![\w-])(?:forum-)?(?:post|comment|message|answer|reply)(?![\w-])")
_WRAPPER_PART = re.compile(r"author|meta|head|buttons|signature|foot|user", re.IGNORECASE)
PAGE_TAGS = frozenset({"html", "body", "main"})
_MAX_POSTS = 3000
MAX_CLIMB = 12
MIN_TIMES = 3


@dataclass(slots=True)
class FoundBody:
    """A body and the post around it, as indices in Layout.elements."""

    body: int
    kind: str  # the same for bodies with the same markup
    post: int = 0
    head: int = 0  # an element just before the post, with its date or author
    stamp: Post = field(default_factory=Post)
    is_signed_inside: bool = False  # the author's name is in the body, not beside it


def named_bodies(layout: Layout) -> list[FoundBody]:
    """The innermost elements that are named as the body of a post."""
    elements = layout.elements
    kinds = _body_kinds({element.names for element in elements})
    if not kinds:
        return []
    bodies: list[FoundBody] = []
    for index, element in enumerate(elements):
        if element.names not in kinds or not _has_own_blocks(layout, index):
            continue
        is_other_text = kinds[element.names] == "\0text" and not _is_microdata(element)
        if is_other_text or "signature" in element.names:
            continue
        if bodies and element.start < elements[bodies[-1].body].end:
            if _is_quoted(layout, element.parent, bodies[-1].body):
                continue
            if not kinds[element.names] == bodies[-1].kind == "comment":  # or else a reply
                bodies.pop()
        bodies.append(FoundBody(index, kinds[element.names]))
    for found in bodies[:_MAX_POSTS]:
        found.body = _without_wrapper(elements, found.body)
    return bodies[:_MAX_POSTS]


def plain_bodies(layout: Layout) -> list[FoundBody]:
    """Elements that are only called "content" or the like, in one that is called a post."""
    elements = layout.elements
    bodies: list[FoundBody] = []
    for index in [at for at, element in enumerate(elements) if element.names in _PLAIN_NAMES]:
        element = elements[index]
        if element.names == "thread":
            if element.tag == "dl" and not bodies:  # each post is a <dt> and a <dd>
                inside = enumerate(elements[index : index + 8 * _MAX_POSTS], index)
                bodies = [
                    FoundBody(at, "dd") for at, x in inside if (x.tag, x.parent) == ("dd", index)
                ]
                break
            continue
        is_apart = not bodies or element.start >= elements[bodies[-1].body].end
        is_in_post = _PLAIN_POST.search(elements[element.parent].names)
        if is_apart and is_in_post and _has_own_blocks(layout, index):
            bodies.append(FoundBody(index, element.names))
    return bodies[:_MAX_POSTS] if len(bodies) > 1 else []


def _body_kinds(names: set[str]) -> dict[str, str]:
    """Those of the names that call something a body, each with the words that say so.

    Every page comes this way. Finding the first words is many times faster than a regex search.
    """
    text = "\0".join(["", *names, ""])
    lower = text.encode("ascii", "replace").decode().lower()  # of the same length
    found: dict[int, str] = {}
    for word in _BODY_STARTS:
        at = lower.find(word)
        while at >= 0:
            match = _BODY.match(lower, at)
            if match:
                found[at] = match[0]
            at = lower.find(word, at + 1)
    return {
        text[text.rfind("\0", 0, at + 1) + 1 : text.find("\0", at + 1)]: found[at]
        for at in sorted(found, reverse=True)
    }


def _is_microdata(element: Element) -> bool:
    return element.node is not None and element.node.attributes.get("itemprop") == "text"


def _has_own_blocks(layout: Layout, index: int) -> bool:
    """Not so for an empty element, or for one inside a table that became a single block."""
    element = layout.elements[index]
    return element.start < element.end and layout.blocks[element.start].element >= index


def _is_quoted(layout: Layout, index: int, outer: int) -> bool:
    between = [layout.elements[at] for at in layout.lineage(index, MAX_CLIMB) if at > outer]
    is_quote = any(x.tag in ("blockquote", "aside") or "quote" in x.names for x in between)
    return is_quote or len(between) == MAX_CLIMB


def _without_wrapper(elements: Sequence[Element], index: int) -> int:
    """Some forums put the byline and buttons inside the "body", beside the real one."""
    end = elements[index].end
    shallow, parents_of_parts, inner = {index}, set(), []
    for at in range(index + 1, min(index + 40, len(elements))):
        element = elements[at]
        if element.start >= end:
            break
        if element.parent in shallow:
            if element.parent == index:
                shallow.add(at)
            if not _INNER_BODY.isdisjoint(element.names.split()) and element.start < element.end:
                inner.append(at)
            elif _WRAPPER_PART.search(element.names):
                parents_of_parts.add(element.parent)
    return inner[0] if len(inner) == 1 and elements[inner[0]].parent in parents_of_parts else index


def bodies_beside(layout: Layout, times: Sequence[int]) -> list[FoundBody]:
    """For markup without names: the largest part beside each time and link to a profile."""
    elements, blocks = layout.elements, layout.blocks
    times = sorted({at for at in times[:_MAX_POSTS] if at < len(elements)})
    bodies = []
    for number, time in enumerate(times):
        earlier = elements[times[number - 1]].start if number else -1
        later = times[number + 1] if number + 1 < len(times) else len(elements)
        limit = elements[later].start if later < len(elements) else len(blocks)
        path = [time]
        while len(path) < MAX_CLIMB:
            parent = elements[elements[path[-1]].parent]
            if parent.start <= earlier or parent.end > limit or parent.tag in PAGE_TAGS:
                break
            path.append(elements[path[-1]].parent)
        hrefs = islice(layout.hrefs_in(elements[path[-1]]), 8)
        if not any(PROFILE_LINK.search(href, 0, 200) for href in hrefs):
            continue
        sizes = {
            at: sum(len(block.text) - block.link_chars for block in layout.blocks_in(elements[at]))
            for at in range(path[-1] + 1, min(later, path[-1] + 200))
            if elements[at].parent in path and at not in path
        }
        if any(sizes.values()):
            body = max(sizes, key=sizes.__getitem__)
            part = elements[body]
            if part.names or part.tag != "p":
                bodies.append(FoundBody(body, f"{part.tag} {part.names.rstrip('0123456789')}"))
    kinds = Counter(found.kind for found in bodies)
    return [found for found in bodies if kinds[found.kind] >= MIN_TIMES]
