"""Compares what two copies of a document hold behind their shown text.

Each reader leaves something out: a link's target, a picture, base64 data, the end of a feed's
entry. Each such thing is filed under the name that a reader would know it by, and those with the
same name in both copies are compared as text. One that only one copy has is left to the
comparison of the shown text. Scripts, styles and hidden markup are never filed, so they can't
make a page differ.
"""

import hashlib
import html
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from odysseus_web_mcp.excerpts.views.diff import diff
from odysseus_web_mcp.messages.documents import Link
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.tracking import TRACKING_PARAMETER

Part = tuple[str, str]  # its name, and a line of what it holds

# Values that a site makes anew for each visit.
_VISIT_PARAMETER = re.compile(
    r".*(?:nonce|csrf|xsrf|sessid|session_?id).*|(?:authenticity|form)?_?token|sesskey|_"
    r"|sig|signature|expires|hmac|x-(?:amz|goog)-.*|cachebuster",
    re.IGNORECASE,
)
_VISIT_IN_PATH = re.compile(r";jsessionid=[^/?#]*|(?<=/cdn-cgi/l/email-protection)#.*", re.I)
_INLINE_TARGET = re.compile(r"http(?<=\]\(http)s?://[^\s()]+")  # a literal start is found fast
_FEED_TARGET = re.compile(r"""\b(?:href|url)=["']([^"'<>\s]+)""")


def diff_parts(old: Iterable[Part], new: Iterable[Part]) -> str:
    """Each name whose lines differ, above their difference."""
    before, after = _by_name(old), _by_name(new)
    changes = []
    for name, lines in after.items():
        change = diff("\n".join(before[name]), "\n".join(lines)) if name in before else ""
        if change:
            changes.append(f"  {abridge(name)}\n{change}")
    return "\n\n".join(changes)


def _by_name(parts: Iterable[Part]) -> dict[str, list[str]]:
    lines = defaultdict(list)
    for name, line in parts:
        lines[name].append(line)
    return lines


def link_parts(links: Sequence[Link], is_text_same: bool) -> Iterator[Part]:
    """Under the same text every link is compared. Otherwise only those whose words stayed."""
    yield "Links:", ""
    for url, text in links:
        name = "Links:" if is_text_same else f"Links named {text}:"
        yield name, f"{abridge(text)} <{steady_url(url)}>".lstrip()


def not_inline(links: Sequence[Link], markdown: str) -> list[Link]:
    """The links whose targets the text doesn't show."""
    shown = set(_INLINE_TARGET.findall(markdown))
    return [link for link in links if link.url not in shown]


def entry_parts(short: str, whole: str) -> Iterator[Part]:
    """Each entry of a feed in full, under its short form."""
    entries = (with_steady_links(text).split("\n\n") for text in (short, whole))
    for shown, entry in zip(*entries, strict=False):
        yield f"In the whole of {shown.removeprefix('- ')}", entry


def feed_links(source: str) -> list[Link]:
    """Those inside the entries, and their enclosures. An entry's HTML is often escaped."""
    return [Link(html.unescape(url), "") for url in _FEED_TARGET.findall(html.unescape(source))]


def fingerprint(data: bytes) -> str:
    """Stands for data that can't be shown."""
    return f"{len(data)} bytes, SHA-256 {hashlib.sha256(data).hexdigest()[:12]}"


def steady_url(url: str) -> str:
    """Without the parameters that follow a visitor, or differ on each visit."""
    address, mark, fragment = _VISIT_IN_PATH.sub("", url).partition("#")
    path, _, query = address.partition("?")
    kept = "&".join(pair for pair in query.split("&") if _selects(pair.partition("=")[0]))
    return (f"{path}?{kept}" if kept else path) + mark + fragment


def _selects(name: str) -> bool:
    return not (TRACKING_PARAMETER.fullmatch(name) or _VISIT_PARAMETER.fullmatch(name[:100]))


def with_steady_links(markdown: str) -> str:
    return _INLINE_TARGET.sub(lambda target: steady_url(target[0]), markdown)
