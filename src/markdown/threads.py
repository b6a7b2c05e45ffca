"""The one Markdown shape of a thread, whether it came from a page or from a site's API.

    # Why does the export stop?

    ## alder · 2025-03-05 · score 12

    The question.

    ## birch · 2025-03-06 · score 87 · accepted

    The answer.

    ### cedar · 2025-03-07

    A comment on the answer.

    ### birch · 2025-03-07 · reply to cedar

Heading levels 1 to 3 belong to the thread. A post's own headings are moved to level 4 and below,
and a code fence that it leaves open is closed, so that no post can pass for another.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from odysseus_web_mcp.markdown.fences import find_fences
from odysseus_web_mcp.markdown.writer import Writer
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.edits import Edit, edited

_SEPARATOR = re.compile(r"(?<!\S)[·•∙⋅‧・･](?!\S)")  # or a character that looks like it
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d(?=[T ]\d)")
_LINK_OR_TAG = re.compile(r"(?<=\])(?=\[)|(?=<)")
_HEADING = re.compile(r"([ \t]*)(#{1,6})(?=\s|$)")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-+)\s*")


@dataclass(frozen=True, slots=True)
class Post:
    """One post, answer or comment. Whatever is unknown stays empty."""

    author: str = ""
    date: str = ""  # ISO 8601 if known, else as the page words it
    body: Text = field(default_factory=Text)  # Markdown
    score: int | None = None
    accepted: bool = False
    depth: int = 0  # 0 for a post or an answer, 1 for a comment on it, 2 for a reply to that…
    reply_to: str = ""  # an author; from depth 2 on, `write_thread` fills it in
    note: str = ""  # such as "approved" or "on setup.py line 7"
    fragments: tuple[str, ...] = ()  # the URL fragments that lead to it; an outline shows the first


def post_level(depth: int) -> int:
    return 3 if depth else 2


def body_level(level: int) -> int:
    """The level that a heading inside a post moves to."""
    return min(level + 3, 6)


def post_heading(post: Post) -> str:
    """The text of the heading above a post."""
    day = _ISO_DAY.match(post.date)
    parts = (
        heading_label(post.author, 60) or "unknown",
        day[0] if day else heading_label(post.date, 40),
        "" if post.score is None else f"score {post.score}",
        "accepted" if post.accepted else "",
        post.reply_to and f"reply to {heading_label(post.reply_to, 60)}",
        heading_label(post.note),
    )
    return " · ".join(filter(None, parts))


def write_thread(posts: Sequence[Post]) -> Text:
    """`posts` are in reading order, each reply after its parent.

    The link numbers in each body's `link_spots` are kept, so they must index one list of links.
    """
    out = Writer(reserved=[fragment for post in posts for fragment in post.fragments])
    ancestors: list[Post] = []
    for number, post in enumerate(posts, 1):
        while ancestors and ancestors[-1].depth >= post.depth:
            ancestors.pop()
        if post.depth > 1 and ancestors and not post.reply_to:
            post = replace(post, reply_to=ancestors[-1].author or "unknown")
        ancestors.append(post)
        fragments = post.fragments or (f"post-{number}",)
        out.heading(post_level(post.depth), post_heading(post), fragments)
        out.add(contained(post.body))
    return out.finish()


def contained(body: Text) -> Text:
    """`body`, changed so that it holds no heading of the thread's and leaves no fence open."""
    headings = tuple(
        heading._replace(level=body_level(heading.level))
        for heading in body.headings
        if not _SEPARATOR.search(heading.text)
    )
    return edited(replace(body, headings=headings), _edits(body))


def with_code_contained(body: Text) -> Text:
    """For a text that keeps its own headings: no line of its code passes for a post's."""
    edits = []
    for fence in find_fences(body.content):
        start = fence.code_start
        for line in body.content[start : fence.code_end].splitlines(keepends=True):
            heading = _HEADING.match(line)
            if heading and len(heading[2]) > 1 and _SEPARATOR.search(line):
                edits.append((start + heading.start(2), start + heading.start(2), "\\"))
            start += len(line)
    return edited(body, edits)


def _edits(body: Text) -> Iterator[Edit]:
    levels = {at.offset: at.level for at in body.headings if not _SEPARATOR.search(at.text)}
    content = body.content.rstrip()
    fences = list(find_fences(content))[::-1]  # the next one is last
    end, above = 0, ""  # `above` is what the previous line was: "text", "title" or neither
    for line in content.splitlines(keepends=True):
        start, end, previous, above = end, end + len(line), above, ""
        while fences and fences[-1].end < start:
            fences.pop()
        in_code = bool(fences) and fences[-1].start <= start
        heading = _HEADING.match(line)
        marks, level = (start + heading.start(2), len(heading[2])) if heading else (start, 0)
        # Markdown readers differ on where an odd fence ends, so the first two apply in code too.
        if level > 1 and _SEPARATOR.search(line):
            yield marks, marks, "\\"
        elif heading and (marks in levels or not (in_code or heading[1].expandtabs(4)[3:])):
            yield marks, marks + level, "#" * body_level(level)
        elif in_code:
            pass
        elif previous and _UNDERLINE.fullmatch(line):
            yield (start, end, "") if previous == "title" else (start, start, "\n")
        elif start in levels:  # a heading written with an underline
            yield start, start, "#" * body_level(levels[start]) + " "
            above = "title"
        elif line.strip():
            above = "text"
    if fences and fences[-1].code_end == len(content):
        before = fences[-1].indent
        indent = re.sub(r"[^>\t]", " ", before)
        # Four spaces close a fence inside a list item, and can't open a new one outside it.
        yield end, end, f"\n{indent.ljust(4) if before.strip('> ') else indent}{fences[-1].marks}"


def heading_label(text: str, longest: int = 200) -> str:
    """A stranger's words, made unable to add a field, a tag or a reference to a heading."""
    words = _SEPARATOR.sub(" ", abridge(text, longest)).split()
    return _LINK_OR_TAG.sub(r"\\", " ".join(words))
