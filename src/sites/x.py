"""One post on X, by oEmbed, which is all that X gives without a login."""

import re

from odysseus_web_mcp.markdown.threads import Post
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.sites.replies import NOT_UNDERSTOOD, Replies, Unavailable
from odysseus_web_mcp.sites.spec import Address, Api, Draft, Route
from odysseus_web_mcp.text.dates import iso_date

_LACKS = (
    "This is one post, without its thread, replies, pictures or linked article. "
    "A long post may be cut. X shows the rest only after a login."
)
_LAST_LINK = re.compile(r">([^<>]{1,40})</a>\s*</blockquote>")


def _read(page: Address, replies: Replies) -> Draft:
    url = f"https%3A%2F%2Fx.com%2F{page['user'] or 'i'}%2Fstatus%2F{page['id']}"
    item = replies.json(f"/oembed?url={url}&omit_script=true", "html")
    words, found, signature = item["html"].text.rpartition("</p>")
    if not found:
        raise Unavailable(NOT_UNDERSTOOD)
    day = _LAST_LINK.search(signature)
    name, handle = item["author_name"].text, item["author_url"].text.rpartition("/")[2]
    author = name + (handle and f" (@{handle})")
    return Draft(
        f"Post by {author or 'unknown'}",
        posts=[
            Post(author, iso_date(day[1]) if day else "", Text(words[max(0, words.find("<p")) :]))
        ],
        warnings=[_LACKS],
        is_partial=True,
    )


_POST = (
    r"(?:mobile\.)?(?:x|twitter)\.com/(?:i/web|(?P<user>\w+))/status(?:es)?/(?P<id>\d+)"
    r"(?:/(?:photo|video)/\d)?"
)

ROUTES = (Route("x", Api("x", "https://publish.x.com"), _POST, _read),)
