"""Makes the odd strings that documents hold fit to show: titles, names and link targets."""

import re

from ada_url import URL

from odysseus_web_mcp.messages.limits import MAX_URL_CHARS

_UNSHOWABLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\u200b\u202a-\u202e\u2066-\u2069"
    "\ud800-\udfff\ufeff\ufffe\uffff\U000e0000-\U000e007f]"
)


def showable(text: str) -> str:
    """Without control characters, invisible ones and lone surrogates."""
    return _UNSHOWABLE.sub("", text)


def one_line(text: str, longest: int = 300) -> str:
    line = " ".join(showable(text).split())
    if len(line) <= longest:
        return line
    word_end = line.rfind(" ", longest * 3 // 4, longest)
    return line[: word_end if word_end > 0 else longest - 1] + "…"


def web_url(target: str, base: str = "") -> str:
    """The absolute http(s) URL that `target` means, or "" if it means none."""
    target = showable(target).strip()
    if not target or len(target) > MAX_URL_CHARS:
        return ""
    try:
        url = URL(target, base=base or None)
    except ValueError:
        return ""
    return url.href if url.protocol in ("http:", "https:") else ""


def host_of(url: str) -> str:
    return URL(absolute).hostname if (absolute := web_url(url)) else ""
