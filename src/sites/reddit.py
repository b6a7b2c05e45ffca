"""Reddit: a post and its comments, from the thread's Atom feed."""

import re
from typing import TYPE_CHECKING

from odysseus_web_mcp.markdown.threads import Post
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.sites.replies import NOT_UNDERSTOOD, Replies, Unavailable
from odysseus_web_mcp.sites.spec import Address, Api, Draft, Route, counted, link
from odysseus_web_mcp.text.characters import decode_entities
from odysseus_web_mcp.text.dates import iso_date
from odysseus_web_mcp.text.urls import web_url

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_SUBMITTED_LINK = re.compile(r'<a href="([^"<>]*)">\[link\]</a>')


def _read(page: Address, replies: Replies) -> Draft:
    entries = replies.xml(f"{page['thread']}/.rss").findall("entry")
    if not entries:
        raise Unavailable(NOT_UNDERSTOOD)
    # The last such link is Reddit's own: an earlier one is in the post's text.
    found = _SUBMITTED_LINK.findall(entries[0].findtext("content", ""))
    target = web_url(decode_entities(found[-1])) if found else ""
    return Draft(
        entries[0].findtext("title", ""),
        facts=(
            "" if f"/comments/{page['id']}" in target else link(target),
            counted(len(entries) - 1, "comment"),
        ),
        posts=[_post(entry) for entry in entries],
        warnings=("Reddit's feed has no scores or nesting, and may leave out comments.",),
    )


def _post(entry: "Element") -> Post:
    html, name = entry.findtext("content", ""), entry.findtext("id", "")
    # These comments enclose what the author wrote. The rest is a thumbnail and a byline.
    if "<!-- SC_OFF -->" in html or _SUBMITTED_LINK.search(html):
        html = html.partition("<!-- SC_OFF -->")[2].partition("<!-- SC_ON -->")[0]
    return Post(
        entry.findtext("author/name", "").removeprefix("/u/"),
        iso_date(entry.findtext("published") or entry.findtext("updated", "")),
        Text(html),
        fragments=(name,) if re.fullmatch(r"\w{1,30}", name) else (),
    )


ROUTES = (
    Route(
        "reddit",
        Api("reddit", "https://www.reddit.com", "application/atom+xml"),
        r"(?:(?:old|new|np|m|sh)\.)?reddit\.com"
        r"(?P<thread>(?:/(?:r|u|user)/[\w-]+)?/comments/(?P<id>\w+)(?:/[^/.]+){0,2})",
        _read,
        page_lacks="comments",
    ),
)
