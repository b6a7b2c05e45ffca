"""A YouTube video's title and channel, by oEmbed.

A transcript takes a request that poses as YouTube's app and that its robots.txt forbids.
"""

import re
from urllib.parse import quote

from odysseus_web_mcp.sites.replies import Replies
from odysseus_web_mcp.sites.spec import Address, Api, Draft, Route, link
from odysseus_web_mcp.text.urls import web_url

_LACKS = (
    "This is only the video's title and channel, with no transcript, description or comments. "
    "Search for the title to find a text about it."
)


def _video_id(page: Address) -> str:
    found = page["id"] or page.query.get("v", "")
    return found if re.fullmatch(r"[\w-]+", found, re.ASCII) else ""


def _read(page: Address, replies: Replies) -> Draft:
    url = quote(f"https://www.youtube.com/watch?v={_video_id(page)}", "")
    item = replies.json(f"/oembed?url={url}&format=json", "title")
    channel = item["author_name"].text
    return Draft(
        item["title"].text,
        facts=(channel and "Video by " + link(web_url(item["author_url"].text), channel),),
        author=channel,
        warnings=[_LACKS],
        is_partial=True,
    )


_HOST = r"(?:(?:m\.|music\.)?youtube|youtube-nocookie)\.com"
_VIDEO = rf"{_HOST}/watch|(?:{_HOST}/(?:shorts|live|embed)|youtu\.be)/(?P<id>[\w-]+)"

ROUTES = (
    Route("youtube", Api("youtube", "https://www.youtube.com"), _VIDEO, _read, applies=_video_id),
)
