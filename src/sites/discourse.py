"""Discourse forums, on any host: a topic's posts, 20 to a request."""

import re
from collections.abc import Mapping

from odysseus_web_mcp.markdown.threads import Post
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.messages.sites import MAX_SITE_REQUESTS
from odysseus_web_mcp.sites.replies import NOT_UNDERSTOOD, Replies, Unavailable
from odysseus_web_mcp.sites.spec import Address, Api, Draft, Route, counted, labelled
from odysseus_web_mcp.text.tolerant import Json

_CHUNK = 20
_MOST_POSTS = (MAX_SITE_REQUESTS - 2) * _CHUNK  # a request is left for finding where to start
_LIKE = 2  # its id in `actions_summary`


def _read(page: Address, replies: Replies) -> Draft:
    root = f"{page['folder']}/t/{page['id']}"
    topic = replies.json(f"{root}.json", "title")
    loaded = _by_id(topic)
    if not loaded:
        raise Unavailable(NOT_UNDERSTOOD)
    stream = [post.number for post in topic["post_stream"]["stream"] if post.number]
    total = len(stream) or topic["posts_count"].number or len(loaded)

    # A topic that is too long to read whole is read from the post that the URL names.
    start, linked, later = 0, _linked_post(page), None
    if total > _MOST_POSTS and linked > _CHUNK:
        loaded |= _by_id(replies.json(f"{root}/{linked}.json", "post_stream"))
        later = {key for key, post in loaded.items() if _number(post) >= linked}
    # The very largest topics have no list of their posts' ids.
    goes_on = not stream and max(map(_number, loaded.values())) < total
    stream = stream or list(loaded)
    if later is not None:
        start = next((at for at, key in enumerate(stream) if key in later), len(stream) - 1)
    shown = list(dict.fromkeys([stream[0], *stream[start : start + _MOST_POSTS]]))

    absent = [key for key in shown if key not in loaded]
    for at in range(0, len(absent), _CHUNK):
        ids = "&".join(f"post_ids[]={key}" for key in absent[at : at + _CHUNK])
        with replies.optional("posts"):
            loaded |= _by_id(replies.json(f"{root}/posts.json?{ids}", "post_stream"))
    items = [loaded[key] for key in shown if key in loaded] or list(loaded.values())

    authors = {_number(item): item["username"].text for item in loaded.values()}
    solution = topic["accepted_answer"]["post_number"].number
    next_page = ""
    if goes_on or start + _MOST_POSTS < len(stream):
        place = f"{page['folder']}/t/{page['slug'] or 'topic'}/{page['id']}"
        next_page = f"{page.origin}{place}/{_number(items[-1]) + 1}"
    warning = f"This has {len(items)} of the {total} posts."
    if next_page:
        warning += f" One call sends at most {MAX_SITE_REQUESTS} requests: `next_page` goes on."
    return Draft(
        topic["title"].text,
        facts=(
            labelled("Tags", *(tag.text or tag["name"].text for tag in topic["tags"])),
            "Closed" if topic["closed"] else "",
            counted(total, "post"),
            f"Solved in #post_{solution}" if solution else "",
            f"The URL points to #post_{linked}" if linked > 1 else "",
        ),
        posts=[_post(item, authors, solution) for item in items],
        next_page=next_page,
        warnings=[warning] if len(items) < total else [],
        known_short=["posts"] if len(items) < total else [],
    )


def _by_id(reply: Json) -> dict[int, Json]:
    posts = ((post["id"].number, post) for post in reply["post_stream"]["posts"])
    return {key: post for key, post in posts if key}


def _number(post: Json) -> int:
    return post["post_number"].number or 0


def _linked_post(page: Address) -> int:
    paged = re.fullmatch("[1-9][0-9]{0,6}", page.query.get("page", ""))
    if paged:
        return (int(paged[0]) - 1) * _CHUNK + 1
    return int(page["post"] or 1)


def _post(item: Json, authors: Mapping[int, str], solution: int | None) -> Post:
    likes = (act["count"].number for act in item["actions_summary"] if act["id"].number == _LIKE)
    parent = item["reply_to_post_number"].number
    return Post(
        item["username"].text,
        item["created_at"].date,
        Text(item["cooked"].text),
        score=next(likes, None) or None,
        accepted=item["accepted_answer"].value is True or _number(item) == solution,
        reply_to=authors.get(parent, f"post {parent}") if parent else "",
        note="" if item["cooked"] else item["action_code"].text,
        fragments=(f"post_{_number(item)}",),
    )


ROUTES = (
    Route(
        "discourse",
        Api("discourse", "", burst=24, interval_s=0.4),  # its default limit is 50 in 10 seconds
        r"[^/]+(?P<folder>(?:/[\w-]+){0,3}?)/t(?:/(?!\d+(?:/|$))(?P<slug>[^/]+))?"
        r"/(?P<id>\d+)(?:/(?P<post>\d{1,9})|/last)?",
        _read,
        signature=rb"""(?i)<meta\s(?=[^<>]{0,300}name=["']?generator)"""
        rb"""[^<>]{0,300}content=["']?Discourse""",
        page_lacks="posts",
    ),
)
