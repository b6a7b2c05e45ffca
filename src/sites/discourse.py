"""Discourse forums, on any host: a topic's posts, 20 to a request.

Of a topic too long for one call, the first post, the solution and the last page are always read.
"""

import re
from collections.abc import Mapping

from odysseus_web_mcp.markdown.threads import Post
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.messages.sites import MAX_SITE_REQUESTS
from odysseus_web_mcp.sites.replies import NOT_UNDERSTOOD, Replies, Unavailable
from odysseus_web_mcp.sites.spec import Address, Api, Draft, Route, counted, labelled
from odysseus_web_mcp.text.tolerant import Json

_CHUNK = 20
_MOST_SOLUTIONS = 3  # each may cost a request
_LIKE = 2  # its id in `actions_summary`


def _read(page: Address, replies: Replies) -> Draft:
    root = f"{page['folder']}/t/{page['id']}"
    topic = replies.json(f"{root}.json", "title")
    loaded = _by_id(topic)
    if not loaded:
        raise Unavailable(NOT_UNDERSTOOD)
    stream = [post.number for post in topic["post_stream"]["stream"] if post.number]
    total = len(stream) or topic["posts_count"].number or len(loaded)

    linked = _linked_post(page)
    accepted = (topic["accepted_answer"], *topic["accepted_answers"])  # the old field, and the new
    solutions = [number for number in map(_number, accepted) if number]
    named = re.fullmatch("post_([0-9]{1,9})", page.fragment)
    needed = [*([int(named[1])] if named else []), *solutions[:_MOST_SOLUTIONS]]
    requests_left = MAX_SITE_REQUESTS - 1

    def load(request: str) -> dict[int, Json]:
        nonlocal requests_left
        requests_left -= 1
        with replies.optional("posts"):
            return _by_id(replies.json(request, "post_stream"))
        return {}

    def load_ids(keys: list[int]) -> dict[int, Json]:
        return load(f"{root}/posts.json?" + "&".join(f"post_ids[]={key}" for key in keys))

    # The very largest topics have no list of their posts' ids.
    is_unlisted = not stream and max(map(_number, loaded.values())) < total
    is_long = is_unlisted or len(stream) > MAX_SITE_REQUESTS * _CHUNK
    # A long topic is read from the post that the URL names.
    first, start, kept = next(iter(loaded)), 0, dict[int, Json]()
    if is_long and linked > _CHUNK:
        loaded |= _by_id(replies.json(f"{root}/{linked}.json", "post_stream"))
        requests_left -= 1
        later = {key for key, post in loaded.items() if _number(post) >= linked}
        order = stream or list(loaded)
        start = next((at for at, key in enumerate(order) if key in later), len(order) - 1)
    if is_long:
        at_hand = {_number(post) for post in loaded.values()}
        for number in dict.fromkeys(number for number in needed if number not in at_hand):
            kept |= load(f"{root}/{number}.json")
        kept = {key: post for key, post in (loaded | kept).items() if _number(post) in needed}
        end = topic["highest_post_number"].number or total
        kept |= load_ids(stream[-_CHUNK:]) if stream else load(f"{root}/{end}.json")

    rest = (stream or list(loaded))[start:]
    # Not by what `kept` holds: the requests must be the same before and after its replies come.
    last_page = stream[-_CHUNK:] if is_long else []
    absent = [key for key in rest if key not in loaded and key not in last_page]
    room = requests_left * _CHUNK
    run = rest[: rest.index(absent[room])] if len(absent) > room else rest
    for at in range(0, min(len(absent), room), _CHUNK):
        loaded |= load_ids(absent[at : at + _CHUNK])
    loaded |= kept
    shown = {first, *run, *kept}
    items = sorted((post for key, post in loaded.items() if key in shown), key=_number)

    authors = {_number(item): item["username"].text for item in loaded.values()}
    next_page = ""
    if is_unlisted or len(run) < len(rest):
        reached = max((_number(loaded[key]) for key in run if key in loaded), default=linked)
        if reached < _number(items[-1]) or reached < total:
            place = f"{page['folder']}/t/{page['slug'] or 'topic'}/{page['id']}"
            next_page = f"{page.origin}{place}/{reached + 1}"
    warning = f"This has {len(items)} of the {total} posts."
    if next_page:
        warning += (
            f" One call sends at most {MAX_SITE_REQUESTS} requests, so posts after"
            f" #post_{reached} are left out: `next_page` goes on from there."
        )
    return Draft(
        topic["title"].text,
        facts=(
            labelled("Tags", *(tag.text or tag["name"].text for tag in topic["tags"])),
            "Closed" if topic["closed"] else "",
            counted(total, "post"),
            "Solved in " + ", ".join(f"#post_{n}" for n in solutions) if solutions else "",
            f"The URL points to #post_{linked}" if linked > 1 else "",
        ),
        posts=[_post(item, authors, solutions) for item in items],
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


def _post(item: Json, authors: Mapping[int, str], solutions: list[int]) -> Post:
    likes = (act["count"].number for act in item["actions_summary"] if act["id"].number == _LIKE)
    parent = item["reply_to_post_number"].number
    return Post(
        item["username"].text,
        item["created_at"].date,
        Text(item["cooked"].text),
        score=next(likes, None) or None,
        accepted=item["accepted_answer"].value is True or _number(item) in solutions,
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
