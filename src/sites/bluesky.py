"""Bluesky: a post, with what it answers and its replies, from one request."""

from dataclasses import replace
from html import escape
from urllib.parse import quote, unquote

from odysseus_web_mcp.markdown.threads import Post
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.sites.replies import NOT_UNDERSTOOD, Replies, Unavailable
from odysseus_web_mcp.sites.spec import Address, Api, Draft, Route, counted, link
from odysseus_web_mcp.sites.trees import attachment, conversation, in_reading_order
from odysseus_web_mcp.text.tolerant import Json
from odysseus_web_mcp.text.urls import web_url

_DEPTH = 100
_SIGNED_IN_ONLY = "!no-unauthenticated"
_WITHHELD = "[Its author asks not to be shown to readers who are not signed in.]"
_GONE = "[This post is deleted or blocked.]"


def _read(page: Address, replies: Replies) -> Draft:
    uri = quote(f"at://{unquote(page['who'])}/app.bsky.feed.post/{page['key']}", ":/")
    request = f"/xrpc/app.bsky.feed.getPostThread?uri={uri}&depth={_DEPTH}&parentHeight={_DEPTH}"
    thread = replies.json(request, "thread")["thread"]
    if not thread["post"]["record"]:
        is_gone = bool(thread["notFound"] or thread["blocked"])
        raise Unavailable("the post is deleted or blocked" if is_gone else NOT_UNDERSTOOD)
    earlier, node = [], thread["parent"]
    while node:
        earlier.append(node)
        node = node["parent"]
    later = list(in_reading_order(_in_order(thread), _in_order, 1))
    below = [thread, *(node for node, _ in later)]
    absent = sum(
        max(0, (node["post"]["replyCount"].number or 0) - len(list(node["replies"])))
        for node in below
    )
    withheld = sum(_is_withheld(node["post"]) for node in (*earlier, *below))
    draft = conversation(
        [_post(node) for node in reversed(earlier)],
        _post(thread),
        [replace(_post(node), depth=depth) for node, depth in later],
        absent,
        lacks_start=bool(earlier and earlier[-1]["post"]["record"]["reply"]),
    )
    warning = f"This lacks {counted(withheld, 'post')} that only signed-in readers may see."
    return replace(
        draft,
        warnings=(*draft.warnings, warning) if withheld else draft.warnings,
        is_partial=draft.is_partial or bool(withheld),
        hides_source=_SIGNED_IN_ONLY.encode() in replies.body(request),
    )


def _in_order(node: Json) -> list[Json]:
    """The author's own continuation first, and then by time."""
    author = node["post"]["author"]["did"].text

    def place(reply: Json) -> tuple[bool, str]:
        post = reply["post"]
        return post["author"]["did"].text != author, post["record"]["createdAt"].date

    return sorted(node["replies"], key=place)


def _is_withheld(post: Json) -> bool:
    labels = (*post["author"]["labels"], *post["labels"])
    return any(label["val"].text == _SIGNED_IN_ONLY and not label["neg"] for label in labels)


def _post(node: Json) -> Post:
    post = node["post"]
    if not post or _is_withheld(post):
        return Post(body=Text(_WITHHELD if post else _GONE))
    return Post(
        post["author"]["handle"].text,
        post["record"]["createdAt"].date,
        Text(_words(post["record"]) + _embed(post["embed"])),
        post["likeCount"].number or None,
        fragments=(post["uri"].text.rpartition("/")[2],) if post["uri"].text else (),
    )


def _words(record: Json) -> str:
    """The text shows a long URL cut short. A facet has it whole, and its place in bytes."""
    data, parts, end = record["text"].text.encode(), [], 0
    for facet in sorted(record["facets"], key=lambda each: each["index"]["byteStart"].number or 0):
        start, stop = (facet["index"][key].number or 0 for key in ("byteStart", "byteEnd"))
        url = web_url(facet["features"][0]["uri"].text)
        if url and end <= start < stop <= len(data):
            words = data[start:stop].decode(errors="ignore")
            parts.append(escape(data[end:start].decode(errors="ignore")))
            parts.append(link(url, url if words.endswith(("...", "…")) else words))
            end = stop
    parts.append(escape(data[end:].decode(errors="ignore")))
    return "<p>" + "".join(parts).replace("\n", "<br>") + "</p>"


def _embed(embed: Json) -> str:
    html = _media(embed["media"] or embed)
    quoted = embed["record"]["record"] or embed["record"]
    if _is_withheld(quoted):
        return f"{html}<blockquote>{_WITHHELD}</blockquote>"
    if quoted["value"]:
        media = "".join(_media(each["media"] or each) for each in quoted["embeds"])
        author = escape(quoted["author"]["handle"].text)
        return (
            f"{html}<blockquote><p>{author} wrote:</p>{_words(quoted['value'])}{media}</blockquote>"
        )
    if quoted["notFound"] or quoted["blocked"] or quoted["detached"]:
        return f"{html}<blockquote>{_GONE}</blockquote>"
    return html


def _media(embed: Json) -> str:
    parts = [
        attachment("Picture", each["alt"].text, each["fullsize"].text) for each in embed["images"]
    ]
    if embed["playlist"]:
        parts.append(attachment("Video", embed["alt"].text))
    if embed["external"]:
        parts.append(
            attachment("Link", embed["external"]["title"].text, embed["external"]["uri"].text)
        )
    return "".join(parts)


_POST = r"bsky\.app/profile/(?P<who>[\w.:%-]+)/post/(?P<key>[\w.~-]+)"

ROUTES = (Route("bluesky", Api("bluesky", "https://public.api.bsky.app"), _POST, _read),)
