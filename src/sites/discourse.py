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
_LIKE = 2  # its id in `actions_summary`


class _Posts:
    """A topic's posts by id, loaded within the requests of one call."""

    def __init__(self, root: str, replies: Replies) -> None:
        self._root, self._replies = root, replies
        self._requests_left = MAX_SITE_REQUESTS - 1
        self.topic = replies.json(f"{root}.json", "title")
        self.loaded = _by_id(self.topic)
        if not self.loaded:
            raise Unavailable(NOT_UNDERSTOOD)
        self.stream = [post.number for post in self.topic["post_stream"]["stream"] if post.number]
        self.total = len(self.stream) or self.topic["posts_count"].number or len(self.loaded)
        self.end = self.topic["highest_post_number"].number or self.total
        # The very largest topics have no list of their posts' ids.
        self.is_unlisted = not self.stream and _highest(self.loaded) < self.total
        self.is_long = self.is_unlisted or len(self.stream) > MAX_SITE_REQUESTS * _CHUNK

    def _load(self, path: str) -> dict[int, Json]:
        self._requests_left -= 1
        with self._replies.optional("posts"):
            return _by_id(self._replies.json(self._root + path, "post_stream"))
        return {}

    def _load_ids(self, keys: list[int]) -> dict[int, Json]:
        return self._load("/posts.json?" + "&".join(f"post_ids[]={key}" for key in keys))

    def start_at(self, linked: int, page_number: int) -> int:
        """The place of the post or the page that the URL names, in the order of reading."""
        if page_number > 1 and self.stream:
            return min((page_number - 1) * _CHUNK, len(self.stream) - 1)
        if page_number == 1 and linked <= _CHUNK:
            return 0
        path = f".json?page={page_number}" if page_number > 1 else f"/{linked}.json"
        there = _by_id(self._replies.json(self._root + path, "post_stream"))
        self._requests_left -= 1
        self.loaded |= there
        later = {key for key, post in there.items() if _number(post) >= linked}
        order = self.stream or list(self.loaded)
        return next((at for at, key in enumerate(order) if key in later), len(order) - 1)

    def essentials(self, named: list[int], solutions: list[Json]) -> dict[int, Json]:
        """The posts with these numbers, the solutions, and the last page."""
        at_hand, found = {_number(post) for post in self.loaded.values()}, dict(self.loaded)
        # The old field has one solution, without its id.
        for number in dict.fromkeys([*named, *map(_number, solutions[:1])]):
            if number not in at_hand:
                found |= self._load(f"/{number}.json")
        further = [key for key in (each["id"].number for each in solutions[1:]) if key]
        if further:
            found |= self._load_ids(further[:_CHUNK])
        needed = {*named, *map(_number, solutions)}
        kept = {key: post for key, post in found.items() if _number(post) in needed}
        if self.stream:
            return kept | self._load_ids(self.stream[-_CHUNK:])
        return kept | self._load(f"/{self.end}.json")

    def run_from(self, start: int) -> list[int]:
        """Loads posts in order while requests are left, and returns their ids."""
        if not self.stream:
            reached = 0  # each reply shows where the next one starts
            while self.is_unlisted and self._requests_left > 0 and reached < _highest(self.loaded):
                reached = _highest(self.loaded)
                self.loaded |= self._load(f"/{reached + 1}.json") if reached < self.end else {}
            return list(self.loaded)[start:]
        rest = self.stream[start:]
        # Not by the essentials: the requests must be the same before and after their replies come.
        last_page = self.stream[-_CHUNK:] if self.is_long else []
        absent = [key for key in rest if key not in self.loaded and key not in last_page]
        room = self._requests_left * _CHUNK
        for at in range(0, min(len(absent), room), _CHUNK):
            self.loaded |= self._load_ids(absent[at : at + _CHUNK])
        return rest[: rest.index(absent[room])] if len(absent) > room else rest


def _read(page: Address, replies: Replies) -> Draft:
    posts = _Posts(f"{page['folder']}/t/{page['id']}", replies)
    topic, stream, total = posts.topic, posts.stream, posts.total
    accepted = (topic["accepted_answer"], *topic["accepted_answers"])  # the old field, and the new
    answers = [each for each in accepted if _number(each)]
    solutions = list(map(_number, answers))
    linked = posts.end if page["post"] == "last" else int(page["post"] or 1)
    paged = re.fullmatch("[1-9][0-9]{0,6}", page.query.get("page", ""))
    page_number = int(paged[0]) if paged else 1

    start, kept = 0, dict[int, Json]()
    if posts.is_long:
        start = posts.start_at(linked, page_number)
        named = re.fullmatch("post_([0-9]{1,9})", page.fragment)
        kept = posts.essentials([int(named[1])] if named else [], answers)
    run = posts.run_from(start)
    loaded = posts.loaded | kept
    shown = {next(iter(loaded)), *run, *kept}
    items = sorted((post for key, post in loaded.items() if key in shown), key=_number)
    authors = {_number(item): item["username"].text for item in loaded.values()}
    if page_number > 1:  # a page counts posts, whose numbers have gaps where some were deleted
        on_page = stream[(page_number - 1) * _CHUNK :] if stream else run
        linked = _number(loaded.get(on_page[0], Json())) if on_page else 0

    next_page, warning = "", f"This has {len(items)} of the {total} posts."
    numbers = [_number(loaded[key]) for key in run if key in loaded] or [linked]
    if start:
        warning += f" For those before #post_{min(numbers)}, give the topic's own URL."
    is_cut = posts.is_unlisted or start + len(run) < len(stream)
    if is_cut and max(numbers) < max(_number(items[-1]), total):
        place = f"{page['folder']}/t/{page['slug'] or 'topic'}/{page['id']}"
        next_page = f"{page.origin}{place}/{max(numbers) + 1}"
        warning += (
            f" One call sends at most {MAX_SITE_REQUESTS} requests, so posts after"
            f" #post_{max(numbers)} are left out: `next_page` goes on from there."
        )
    return Draft(
        topic["title"].text,
        facts=(
            labelled("Tags", *(tag.text or tag["name"].text for tag in topic["tags"])),
            "Closed" if topic["closed"] else "",
            counted(total, "post"),
            "Solved in " + ", ".join(f"#post_{n}" for n in solutions) if solutions else "",
            f"The URL points to #post_{linked}" if linked > 1 and linked in authors else "",
        ),
        posts=[_post(item, authors, solutions) for item in items],
        next_page=next_page,
        warnings=[warning] if len(items) < total else [],
        is_partial=len(items) < total and (posts.is_long or "posts" in replies.missing),
    )


def _by_id(reply: Json) -> dict[int, Json]:
    posts = ((post["id"].number, post) for post in reply["post_stream"]["posts"])
    return {key: post for key, post in posts if key}


def _number(post: Json) -> int:
    return post["post_number"].number or 0


def _highest(posts: Mapping[int, Json]) -> int:
    return max(map(_number, posts.values()))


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
        # Its default limit is 50 in 10 seconds.
        Api("discourse", "", burst=24, interval_s=0.4, has_setting=False),
        r"[^/]+(?P<folder>(?:/[\w-]+){0,3}?)/t(?:/(?!\d+(?:/|$))(?P<slug>[^/]+))?"
        r"/(?P<id>\d+)(?:/(?P<post>\d{1,9}|last))?",
        _read,
        signature=rb"""(?i)<meta\s(?=[^<>]{0,300}name=["']?generator)"""
        rb"""[^<>]{0,300}content=["']?Discourse""",
        page_lacks="posts",
    ),
)
