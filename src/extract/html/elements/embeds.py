"""The pointer that is left where a frame, a player or an embedding script stood."""

import re

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.walk.visibility import Attributes
from odysseus_web_mcp.text.characters import one_line

_EMBEDDING_SCRIPT = re.compile(
    r"//gist\.[^/]+/.+\.js|/snippets/\d+\.js|/embed_js/|//asciinema\.org/a/|//jsfiddle\.net/.+/embed"
    r"|//datawrapper\.[^/]+/\w+/embed\.js"
)
_NOT_CONTENT = re.compile(
    r"^(?:about|javascript|data|blob):|doubleclick|googlesyndication|googletagmanager|captcha"
    r"|adsystem|/ads?[/.]|/plugins/(?:like|share|page|follow)|_button|/likes/|turnstile|consent",
    re.IGNORECASE,
)
_PIXEL_SIZES = frozenset({"0", "1", "0px", "1px"})
_PLAYERS = {
    f"{kind}-{site}": address
    for kind in ("lite", "amp")
    for site, address in (
        ("youtube", "https://www.youtube.com/watch?v="),
        ("vimeo", "https://vimeo.com/"),
    )
}
_MAX_SHOWN_ADDRESS = 120
_BRACKETS = str.maketrans("[]", "()")
TAGS = " ".join(["iframe amp-iframe embed object video audio", *_PLAYERS])


def is_embedding_script(address: str) -> bool:
    return _EMBEDDING_SCRIPT.search(address, 0, 300) is not None


def is_pixel(attributes: Attributes) -> bool:
    if "min-width" in (attributes.get("style") or ""):  # charts set width="0" beside it
        return False
    return not _PIXEL_SIZES.isdisjoint((attributes.get("width"), attributes.get("height")))


def address_of(node: LexborNode, tag: str, attributes: Attributes) -> str:
    """ "" for a tracker, an advertisement or a background video."""
    if tag in _PLAYERS:
        video = attributes.get("videoid") or attributes.get("data-videoid")
        return _PLAYERS[tag] + video if video else ""
    keys = ("data-src", "data-lazy-src", "data-cookieblock-src", "data-cmp-src", "src", "data")
    address = next(filter(None, map(attributes.get, keys)), "").strip()
    if tag in ("video", "audio"):
        if "controls" not in attributes:
            return ""
        source = node.css_first("source[src]")
        address = address or (source and source.attributes.get("src")) or ""
    elif tag == "script":
        address = address.replace(".js?", "?").removesuffix("embed.js").removesuffix(".js")
    return "" if is_pixel(attributes) or _NOT_CONTENT.search(address, 0, 300) else address


def title_of(attributes: Attributes) -> str:
    title = attributes.get("title") or attributes.get("aria-label") or ""
    return one_line(title[:100]).translate(_BRACKETS)


def pointer(title: str, address: str) -> str:
    if len(address) > _MAX_SHOWN_ADDRESS:
        address = address.partition("?")[0]
    shown = "".join(one_line(address).split()).replace("[", "%5B").replace("]", "%5D")
    parts = filter(None, (title, shown if len(shown) <= _MAX_SHOWN_ADDRESS else ""))
    return f"[Embedded: {', '.join(parts)}]"
