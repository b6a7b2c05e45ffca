"""Apple's developer documentation, from its Markdown twin, or else from DocC's JSON."""

import re
from dataclasses import replace

from odysseus_web_mcp.sites.docc import html_of
from odysseus_web_mcp.sites.replies import NOT_UNDERSTOOD, Replies, Unavailable
from odysseus_web_mcp.sites.spec import Address, Api, Draft, Markup, Route, Section, labelled
from odysseus_web_mcp.text.charset import decode
from odysseus_web_mcp.text.tolerant import Json

_TITLE = re.compile(r"\s*# +(.*)")
_SWIFT_FIRST = "Where there is a Swift form, this shows that and not Objective-C's."
_FOOTER = "\n---\n\nCopyright &copy;"


def _read(page: Address, replies: Replies) -> Draft:
    draft = _draft(page["path"], replies)
    if page.query.get("language") in ("objc", "occ"):
        return replace(draft, warnings=(*draft.warnings, _SWIFT_FIRST))
    return draft


def _draft(path: str, replies: Replies) -> Draft:
    data = f"/tutorials/data{path}"
    try:
        return _markdown(replies.body(f"{path if path.startswith('/documentation') else data}.md"))
    except Unavailable as unavailable:
        if not unavailable.not_found:
            raise
    return _docc(replies.json(f"{data.lower()}.json", "metadata"))


def _markdown(body: bytes) -> Draft:
    text, about = decode(body).lstrip(), Json()
    if text.startswith("<!--"):  # it holds the platforms, and the Markdown filter would drop it
        comment, _, text = text.removeprefix("<!--").partition("-->")
        about = Json.parse(comment.encode())
    title = _TITLE.match(text)
    if not (title or about["title"].text):
        raise Unavailable(NOT_UNDERSTOOD, not_found=True)  # the empty shell, most likely
    text = text[title.end() if title else 0 :]
    return Draft(
        about["title"].text or (title[1] if title else ""),
        facts=(
            labelled("Kind", about["role"].text),
            labelled("Framework", about["framework"].text),
            labelled("Available", *(_span(each.text) for each in about["availability"])),
        ),
        sections=[Section((text.rpartition(_FOOTER)[0] or text).strip(), Markup.MARKDOWN)],
    )


def _span(stated: str) -> str:
    """From "iOS: 4.0.0 -", or with the version that deprecated it, "iOS: 2.0.0 - 9.0.0"."""
    name, _, versions = stated.partition(":")
    first, _, last = versions.partition("-")
    return _platform(name, first.strip(), last.strip())


def _platform(name: str, first: str, deprecated: str) -> str:
    return name + (first and f" {first}+") + (deprecated and f" (deprecated in {deprecated})")


def _docc(item: Json) -> Draft:
    about, html = item["metadata"], html_of(item)
    if not html:
        raise Unavailable(NOT_UNDERSTOOD)
    platforms = (
        _platform(each["name"].text, each["introducedAt"].text, each["deprecatedAt"].text)
        for each in about["platforms"]
        if not each["unavailable"]
    )
    has_steps = bool(item["sections"])
    return Draft(
        about["title"].text,
        facts=(
            labelled("Kind", about["roleHeading"].text),
            labelled("Framework", *(module["name"].text for module in about["modules"])),
            labelled("Available", *platforms),
        ),
        sections=[Section(html)],
        warnings=['This lacks the steps. Try render "always".'] if has_steps else [],
        is_partial=has_steps,
    )


_PAGE = (
    r"developer\.apple\.com(?P<path>/(?:documentation/|tutorials/(?!data/)"
    r"|design/(?=human-interface-guidelines)).+)(?<!\.md)(?<!\.json)(?<!\.pdf)"
)
_API = Api("apple", "https://developer.apple.com", "*/*")

ROUTES = (Route("apple", _API, _PAGE, _read),)
