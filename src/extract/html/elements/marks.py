"""Keeps a page's text from passing for our own Markdown marks, and writes links inline."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from odysseus_web_mcp.extract.html.walk.blocks import Spot

# A heading, a fence, a table row or a page line, also after typed list or quote marks.
_FALSE_LINE = re.compile(
    r"^(?:(?:[>*+-] |\d{1,9}[.)] ){0,8}"
    r"(?=#{1,6}(?:\s|$)|```[^`\n]*$|~~~|\|.*\||\[Page \d+\]$)"
    # A line that would make the one above a heading, or a table's header.
    r"|(?<=\n)(?=(?:=+|-+|:?-+:? ?\|[-:| ]*)$))",
    re.MULTILINE,
)
LINE_STARTS = frozenset("#`~|[>*+-0123456789")  # of a line that _FALSE_LINE may match
# Our code spans have no space just inside single backticks, so a page's lone one opens none.
_SPAN = r"(?<!`)(?:`(?! )[^`\n]++(?<! )`|(?P<ticks>`{2,20}+)(?!`).+?(?<!`)(?P=ticks))(?!`)"
_CODE = r"^(?P<fence>`{3,})[\w+#-]*\n(?s:.*?)\n(?P=fence)$|" + _SPAN
_CODE_PARTS = re.compile(_CODE, re.MULTILINE)
_FALSE_LINK = re.compile(_CODE + r"|(?P<mark>(?<=\])\((?=<?(?:https?:|//)))", re.M | re.I)
_ANY_LINK = re.compile(_CODE + r"|(?P<mark>(?<=\])[(:])", re.MULTILINE)
# A lone backtick would pair with a later one, and make code of the link between them.
_BESIDE_LINK = re.compile(_CODE + r"|(?P<mark>(?<=\])[(:]|(?<!\\)`)", re.MULTILINE)
_INSIDE_LINK = re.compile(_SPAN + r"|(?P<mark>[\[\]\\`])")
_WORD = re.compile(r"[^\s|]+")
_IN_ADDRESS = str.maketrans({c: f"%{ord(c):02X}" for c in "() <>|`\\"})
_MAX_DRIFT = 60  # marks that were added before a link move it from its recorded place


def escape_lines(text: str) -> str:
    if "\n" not in text:
        match = _FALSE_LINE.match(text)
        return f"{match[0]}\\{text[match.end() :]}" if match else text
    return _FALSE_LINE.sub(r"\g<0>\\", text)


def escape_links(text: str, pattern: re.Pattern[str] = _FALSE_LINK) -> str:
    return pattern.sub(lambda match: "\\" * bool(match["mark"]) + match[0], text)


def with_links(text: str, links: Sequence[tuple[Spot, str, str]]) -> tuple[str, list[Spot]]:
    """`text` with each (spot, link text, URL) as `[text](url)`, and where the links now are."""
    code = [match.span() for match in _CODE_PARTS.finditer(text)]
    parts: list[str] = []
    spots: list[Spot] = []
    position = length = 0
    for (at, href), label, url in sorted(links):
        start, end = _find(text, label, max(at - 2, position))
        start, end = _around_code(code, start)[0], _around_code(code, end - 1)[1]
        if not position <= start < end <= len(text) or "\n```" in text[start:end]:
            continue
        before = escape_links(text[position:start], _BESIDE_LINK)
        if before.endswith(("!", "\\")):  # which would make it an image, or undo its bracket
            before += " "
        shown = escape_links(text[start:end], _INSIDE_LINK)
        link = f"[{shown}]({url.translate(_IN_ADDRESS)})".replace("\\\\|", "\\|")
        spots.append((length + len(before), href))
        parts += [before, link]
        position, length = end, length + len(before) + len(link)
    return "".join(parts) + escape_links(text[position:], _ANY_LINK), spots


def _find(text: str, label: str, near: int) -> tuple[int, int]:
    """Where the link's words are. Marks may stand between them, and the block may end first."""
    start = text.find(label, near, near + len(label) + _MAX_DRIFT)
    if label and start >= 0:
        return start, start + len(label)
    first, *others = label.split() or [""]
    start = text.find(first, near, near + len(first) + _MAX_DRIFT) if first else -1
    if start < 0:
        word = _WORD.search(text, near + 2 * (near > 0), near + 200)
        return word.span() if word else (0, 0)
    end = start + len(first)
    for other in others:
        if (found := text.find(other, end, end + len(other) + 4)) < 0 or "| " in text[end:found]:
            break
        end = found + len(other)
    return start, end


def _around_code(code: Sequence[tuple[int, int]], at: int) -> tuple[int, int]:
    """The code span that holds the character, or else the character alone."""
    index = bisect_right(code, at, key=lambda span: span[0]) - 1
    return code[index] if index >= 0 and at < code[index][1] else (at, at + 1)
