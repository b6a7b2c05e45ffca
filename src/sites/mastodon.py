"""Mastodon, on any host: a post, with what it answers and its replies."""

from collections import defaultdict
from dataclasses import replace
from html import escape

from odysseus_web_mcp.markdown.threads import Post
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.sites.replies import Replies
from odysseus_web_mcp.sites.spec import Address, Api, Draft, Route, bullets, counted, on_any_host
from odysseus_web_mcp.sites.trees import attachment, conversation, in_reading_order
from odysseus_web_mcp.text.tolerant import Json

# Without a login. It also stops at 40 earlier posts and at a depth of 20, which the counts show.
_MOST_REPLIES = 60
_IS_CUT = f"Mastodon gives at most {_MOST_REPLIES} replies without a login."
_MEDIA = {"image": "Picture", "audio": "Sound"}


def _read(page: Address, replies: Replies) -> Draft:
    request = f"/api/v1/statuses/{page['id']}"
    item, context = replies.json(request, "account"), Json()
    if item["reblog"]["account"]:
        item = item["reblog"]
        request = f"/api/v1/statuses/{item['id'].number}"
    with replies.optional("posts of the thread"):
        context = replies.json(f"{request}/context", "descendants")
    earlier, descendants = list(context["ancestors"]), list(context["descendants"])
    known = {each["id"].text for each in descendants}
    answers: dict[str, list[Json]] = defaultdict(list)
    for each in descendants:
        parent = each["in_reply_to_id"].text  # which may be a post that we can't see
        answers[parent if parent in known else item["id"].text].append(each)
    absent = sum(
        max(0, (each["replies_count"].number or 0) - len(answers[each["id"].text]))
        for each in (item, *descendants)
    )

    def replies_to(status: Json) -> list[Json]:
        return answers.pop(status["id"].text, [])  # once, even if the ids form a circle

    later = in_reading_order(replies_to(item), replies_to, 1)
    draft = conversation(
        list(map(_post, earlier)),
        _post(item),
        [replace(_post(each), depth=depth) for each, depth in later],
        absent,
        lacks_start=bool((earlier[0] if earlier else item)["in_reply_to_id"]),
    )
    if len(descendants) >= _MOST_REPLIES:
        return replace(draft, warnings=(*draft.warnings, _IS_CUT), is_partial=True)
    return draft


def _post(item: Json) -> Post:
    spoiler, quoted = item["spoiler_text"].text, item["quote"]["quoted_status"]
    parts = [spoiler and f"<p>Content warning: {escape(spoiler)}</p>", _words(item)]
    parts.append(bullets(map(_choice, item["poll"]["options"])))
    for media in item["media_attachments"]:
        kind = _MEDIA.get(media["type"].text, "Video")
        parts.append(attachment(kind, media["description"].text, media["url"].text))
    if quoted:
        author = escape(quoted["account"]["acct"].text)
        parts.append(f"<blockquote><p>{author} wrote:</p>{_words(quoted)}</blockquote>")
    return Post(
        item["account"]["acct"].text,
        item["created_at"].date,
        Text("".join(parts)),
        item["favourites_count"].number or None,
        fragments=(item["id"].text,) if item["id"].text else (),
    )


def _words(item: Json) -> str:
    # It cuts a long URL short by hiding its ends, and we want them.
    return item["content"].text.replace('<span class="invisible">', "<span>")


def _choice(option: Json) -> str:
    votes = counted(option["votes_count"].number, "vote")
    return escape(option["title"].text) + (votes and f" ({votes})")


_API = Api("mastodon", "https://mastodon.social", burst=20, interval_s=1.0)  # 300 in five minutes
_POST = r"(?:(?:/deck|/web)?/(?:@|%40)[\w.@%-]+|/users/[\w.-]+/statuses)/(?P<id>\d+)(?:/embed)?"

ROUTES = on_any_host(Route("mastodon", _API, _POST, _read, is_guess=True))
