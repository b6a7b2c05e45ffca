"""Gives the text of Office files the marks and escapes that a page's has.

anydoc escapes all that CommonMark could misread. That makes its text exact to parse, so headings
and links are found first, and `with_our_escapes` comes last.
"""

import re
from collections.abc import Iterator
from typing import Any

import pyromark

from odysseus_web_mcp.extract.positions import write_positions
from odysseus_web_mcp.markdown.escapes import escape, escape_lines
from odysseus_web_mcp.markdown.fences import lines_outside_code
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.text.characters import one_line
from odysseus_web_mcp.text.edits import Edit, edited

_CODE = r"(?P<ticks>`++).*?(?P=ticks)"
_LABEL = r"\[(?P<label>(?:`[^`]*`|[^\[\]\\]|\\.)*+)\]"
# Code is matched first, to be kept. Anchors and links within the file only cost tokens.
_INNER_LINK = re.compile(rf'(?P<kept>{_CODE}|\\.)|<a id="[^"]*"></a>|{_LABEL}\(#[^()\s]*\)')
# A row that no rule follows is a paragraph. So are lines that end with a backslash.
_FALSE_ROW = re.compile(r"(?<![^\n]\n)^\|(?!.*\n\| ?:?--)|(?<=\\\n)\|", re.MULTILINE)
# Code, links, and what a table's cell escapes stay as they are.
_ESCAPED = re.compile(
    rf"{_CODE}|{_LABEL}\(|(?<!\\)\\++(?:\||<br>)"
    r"|(?P<typed>(?<!~)(?:\\~)++~?(?!~)|\]\\?\(|\\(?:[^~\w]|_|$)|&amp;)|\\."
)
_MARK_IN_EMPHASIS = re.compile(rb"(?<=\xff)(?=[-#=+>|(])")  # could start a block or a link now
_BACKSLASH = re.compile(r"\\(.?)")
_BEFORE_FIRST_WORD = re.compile(r" *+(?:(?:[>*+-]|\d{1,9}[.)]) )*+")


def without_inner_links(markdown: str) -> str:
    def edits() -> Iterator[Edit]:
        for offset, line in lines_outside_code(markdown):
            if _FALSE_ROW.match(markdown, offset):
                yield offset, offset, "\\"
            for found in _INNER_LINK.finditer(line) if "<a " in line or "](#" in line else ():
                if not found["kept"]:
                    # An anchor on a line of its own takes the blank line after it along.
                    end = found.end() + (2 if found[0] == line and not found["label"] else 0)
                    yield offset + found.start(), offset + end, found["label"] or ""

    return edited(Text(markdown), edits()).content


def without_emphasis(markdown: str) -> str:
    """Bold and italics are not marked, as in a page. Only a parser knows which stars are those."""
    if "*" not in markdown:
        return markdown
    data = bytearray(markdown.encode())
    events: Any = pyromark.events_with_range(markdown)
    for event, place in events:
        if "Start" in event and event["Start"] in ("Strong", "Emphasis"):
            stars = b"\xff\xff" if event["Start"] == "Strong" else b"\xff"  # never in UTF-8
            data[place["start"] : place["start"] + len(stars)] = stars
            data[place["end"] - len(stars) : place["end"]] = stars
    return _MARK_IN_EMPHASIS.sub(rb"\\", data).replace(b"\xff", b"").decode()


def with_our_escapes(text: Text) -> Text:
    def edits() -> Iterator[Edit]:
        for offset, line in lines_outside_code(text.content):
            if "\\" not in line and "&amp;" not in line:
                continue
            marks = _BEFORE_FIRST_WORD.match(line)
            start = marks.end() if marks else 0
            typed = "\n" + _BACKSLASH.sub(r"\1", line)
            if line.startswith("\\", start) and escape_lines(typed) != typed:
                start += 2  # the line still needs the escape at its start
            for found in _ESCAPED.finditer(line, start):
                if found["typed"]:
                    words = _BACKSLASH.sub(r"\1", found[0]).replace("&amp;", "&")
                    yield offset + found.start(), offset + found.end(), escape(words)

    return edited(text, edits())


def inline(text: str) -> str:
    """A file's own text on one line, for the readers that don't use anydoc."""
    return escape(one_line(write_positions(text)))


def cell_text(text: str) -> str:
    return "\n".join(filter(None, map(inline, text.splitlines())))


def comment(author: str, text: str) -> str:
    return f" (Comment by {author}: {text})" if author else f" (Comment: {text})"


def slide_heading(number: int, title: str, is_hidden: bool = False) -> str:
    name = f"Slide {number} (hidden)" if is_hidden else f"Slide {number}"
    return f"{name}: {title}" if title else name
