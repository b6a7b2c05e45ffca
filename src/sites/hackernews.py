"""Hacker News: a story or a comment with all its replies, from one request to Algolia.

The replies are not in the site's ranked order.
"""

import re

from odysseus_web_mcp.markdown.threads import Post
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.sites.replies import Replies
from odysseus_web_mcp.sites.spec import Address, Api, Draft, Route, counted, link
from odysseus_web_mcp.sites.trees import in_reading_order
from odysseus_web_mcp.text.tolerant import Json
from odysseus_web_mcp.text.urls import web_url


def _read(page: Address, replies: Replies) -> Draft:
    item = replies.json(f"/api/v1/items/{page.query['id']}", "id")
    is_comment = item["type"].text == "comment"
    posts = [_post(item, 0)]
    # A story's comments are posts of their own, so that an outline shows each branch.
    tree = in_reading_order(item["children"], lambda each: each["children"], int(is_comment))
    for comment, depth in tree:
        if comment["text"] or comment["children"]:
            posts.append(_post(comment, depth))
    story = item["story_id"].number if is_comment else None
    return Draft(
        item["title"].text or f"Comment by {item['author'].text or 'unknown'}",
        facts=(
            link(web_url(item["url"].text)),
            link(f"{page.origin}/item?id={story}", "The whole thread") if story else "",
            counted(len(posts) - 1, "comment") + (", not in ranked order" if posts[2:] else ""),
        ),
        posts=posts,
    )


def _post(item: Json, depth: int) -> Post:
    return Post(
        item["author"].text,
        item["created_at_i"].date or item["created_at"].date,
        Text(item["text"].text or ("" if item["title"] else "[deleted]")),
        item["points"].number,
        depth=depth,
        fragments=(str(item["id"].number),),
    )


ROUTES = (
    Route(
        "hackernews",
        Api("hackernews", "https://hn.algolia.com"),
        r"news\.ycombinator\.com/item",
        _read,
        applies=lambda page: re.fullmatch("[0-9]+", page.query.get("id", "")),
    ),
)
