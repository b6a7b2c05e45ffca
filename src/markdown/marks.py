"""The one spelling of each inline mark. `before` is the text that the marked words follow."""

import re
from urllib.parse import quote

from odysseus_web_mcp.markdown.escapes import escape

_BACKTICKS = re.compile("`+")
_SUBSCRIPT_DIGITS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_WHOLE_PRICE = re.compile(r"[$€£]\s?[\d,]+$")
_ORDINAL_ENDINGS = frozenset("st nd rd th er re ère e è ème o a º ª о".split())  # noqa: SIM905
_SIMPLE_SCRIPT = re.compile(r"[-−–+]?\w+|[-−–+]")
_AFTER_ANGLE_A_LINK = r"[\w+.-]+:|[^\s<>@]+@|[aA]\s"  # <https://…>, <me@…> or <a href=…>
_SAFE_LABEL = re.compile(
    rf"(?:[^\[\]\\`<]|\[[^\[\]\\`<]*+\](?![(:\[])|`[^\[\]`]*+`|<(?!{_AFTER_ANGLE_A_LINK}))*+"
)
_SAFE_URL = re.compile(r"(?:[^()\s\\|`<>]|(?<!\])\([^()\s\\|`<>]*+\))*+")
_LABEL_MARK = re.compile(r"[\[\]\\`<~]|(?<=\])\(")
_URL_MARK = re.compile(r"[()\s\\|`<>]")


def raised(text: str, before: str = "") -> str:
    """`10^6` and `e^(x+1)`. Signs, footnote marks, cents and the ending of "1st" are no powers."""
    words = text.strip()
    if words[:1] == "[" or words in ("TM", "SM"):
        return text
    if not any(char.isalnum() or char in "+-−–" for char in words):
        return text
    if before[-1:].isdigit():
        if words in _ORDINAL_ENDINGS or (words[0] in ".," and words[1:].isdigit()):
            return text
        if len(words) == 2 and words.isdigit() and _WHOLE_PRICE.search(before):
            return f".{text.lstrip()}"
    return _script("^", text)


def lowered(text: str, before: str = "") -> str:
    """`H₂O` and `x_i`."""
    words = text.strip()
    if not words or (words.isascii() and words.isdigit()):
        return text.translate(_SUBSCRIPT_DIGITS)
    return _script("_", text)


def _script(sign: str, text: str) -> str:
    words = text.strip()
    is_simple = _SIMPLE_SCRIPT.fullmatch(words)
    return text.replace(words, f"{sign}{words}" if is_simple else f"{sign}({words})")


def struck(text: str, before: str = "") -> str:
    """For text that has been through `escape`, in which any `~~` is ours."""
    words = text.strip()
    inner = words.replace("~~", "")
    if inner.startswith("~"):  # three in a row would open a fence
        inner = "\\" + inner
    gap = " " if before.endswith("~") else ""
    return text.replace(words, f"{gap}~~{inner}~~") if inner else text


def code_span(text: str, before: str = "") -> str:
    text = text.replace("\n", " ")
    if "`" not in text:
        return f"`{text}`"
    ticks = "`" * (max(map(len, _BACKTICKS.findall(text))) + 1)
    return f"{ticks} {text} {ticks}"


def figure(caption: str) -> str:
    """What stands in a picture's place."""
    return f"[Figure: {escape(caption)}]" if caption else "[Figure]"


def link(label: str, url: str) -> str:
    """Neither part can close the link or forge another. A label such as "[1]" stays as it is."""
    if "~~" in label or not _SAFE_LABEL.fullmatch(label):
        label = _LABEL_MARK.sub(r"\\\g<0>", label)
    return f"[{label}]({escape_url(url)})" if label else escape_url(url)


def escape_url(url: str) -> str:
    if _SAFE_URL.fullmatch(url):
        return url
    return _URL_MARK.sub(lambda mark: quote(mark[0]), url)
