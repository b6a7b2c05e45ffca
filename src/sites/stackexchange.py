"""Stack Overflow and the other Stack Exchange sites: a question, its answers and their comments.

Answers go by score, after any that the URL links to.
"""

import itertools
import re
from collections import defaultdict
from dataclasses import replace

from odysseus_web_mcp.markdown.threads import Post
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.messages.sites import Pause
from odysseus_web_mcp.sites.replies import NOT_UNDERSTOOD, Replies, Unavailable
from odysseus_web_mcp.sites.spec import Address, Api, Draft, Route, counted, labelled
from odysseus_web_mcp.text.characters import decode_entities
from odysseus_web_mcp.text.tolerant import Json

_SITE = (
    r"(?!api\.|chat\.)(?P<site>(?:[\w-]+\.)*"
    r"(?:(?:stackoverflow|superuser|serverfault|askubuntu|stackapps|[\w-]+\.stackexchange)\.com"
    r"|mathoverflow\.net))"
)
_THROTTLED = 502  # an `error_id`, not an HTTP status
_PAGE_SIZE = 100


def _pause(reply: Json) -> Pause | None:
    if reply["error_id"].number == _THROTTLED:
        stated = re.search(r"\b(\d{1,9}) seconds", reply["error_message"].text)
        return Pause(int(stated[1]) if stated else 60)
    if reply["quota_remaining"].number == 0:
        return Pause(600)  # the refusal that follows will state the real wait
    backoff = reply["backoff"].number
    return Pause(backoff, whole_api=False) if backoff else None


def _read(page: Address, replies: Replies) -> Draft:
    def request(path: str, order: str = "", number: int = 1) -> str:
        options = f"site={page['site']}&filter=withbody&pagesize={_PAGE_SIZE}&page={number}"
        return f"/2.3/{path}?{options}{order}"

    def one(path: str) -> Json:
        for item in replies.json(request(path), "items")["items"]:
            return item
        raise Unavailable("it has no such post, which may have been deleted or moved", True)

    def every(path: str, order: str, key: str, what: str) -> list[Json]:
        items: dict[int | None, Json] = {}
        with replies.optional(what):
            for number in itertools.count(1):
                reply, before = replies.json(request(path, order, number), "items"), len(items)
                items |= {item[key].number or -len(items): item for item in reply["items"]}
                if not reply["has_more"] or len(items) == before:
                    break
        return list(items.values())

    question_id = (
        page.parts.get("question") or one(f"answers/{page['answer']}")["question_id"].number
    )
    question = one(f"questions/{question_id}")
    if not question["title"].text:
        raise Unavailable(NOT_UNDERSTOOD)
    question_id = question["question_id"].number or question_id
    total, answers = question["answer_count"].number, []
    if total != 0:
        answers = every(f"questions/{question_id}/answers", "&sort=votes", "answer_id", "answers")
    if replies.wanted:
        raise Unavailable  # the comments' requests need every answer's id
    answers.sort(key=lambda answer: answer["answer_id"].text != page["answer"])  # linked one first

    posts = [(str(question_id), replace(_post(question), note="question", fragments=("question",)))]
    for answer in answers:
        name = str(answer["answer_id"].number or 0)
        posts.append((name, replace(_post(answer), fragments=(name, f"answer-{name}"))))
    comments = defaultdict(list)
    for start in range(0, len(posts), _PAGE_SIZE):
        path = f"posts/{';'.join(name for name, _ in posts[start : start + _PAGE_SIZE])}/comments"
        for item in every(path, "&sort=creation&order=asc", "comment_id", "comments"):
            comments[item["post_id"].text].append(_comment(item))

    accepted = question["accepted_answer_id"].number
    return Draft(
        decode_entities(question["title"].text),
        facts=(
            labelled("Tags", *(decode_entities(tag.text) for tag in question["tags"])),
            labelled("Closed", question["closed_reason"].text),
            counted(total, "answer") + (f" (#{accepted} is the accepted one)" if accepted else ""),
            labelled("Licence", question["content_license"].text),
        ),
        posts=[
            each
            for name, post in posts
            for each in (post, *sorted(comments.pop(name, []), key=lambda comment: comment.date))
        ],
        counts={"answers": (len(answers), total)},
    )


def _post(item: Json) -> Post:
    return Post(
        decode_entities(item["owner"]["display_name"].text),
        item["creation_date"].date,
        Text(item["body"].text),
        item["score"].number,
        accepted=item["is_accepted"].value is True,
    )


def _comment(item: Json) -> Post:
    name, post = item["comment_id"].number, _post(item)
    fragments = (f"comment{name}_{item['post_id'].number}", f"comment-{name}")
    return replace(post, score=post.score or None, depth=1, fragments=fragments)


# More than 30 requests in a second bring a ban.
_API = Api(
    "stackexchange",
    "https://api.stackexchange.com",
    burst=12,
    pause=_pause,
    token_setting="WEB_MCP_STACKEXCHANGE_KEY",
    key_parameter="key",
)
_QUESTION = r"/(?:questions|q)/(?P<question>\d+)(?:/[^/]*(?:/(?P<answer>\d+))?)?"

ROUTES = (
    Route("stackexchange", _API, _SITE + _QUESTION, _read),
    Route("stackexchange", _API, rf"{_SITE}/a/(?P<answer>\d+)(?:/\d+)?", _read),
)
