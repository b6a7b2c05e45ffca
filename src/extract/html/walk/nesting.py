"""Refuses, in linear time, the two kinds of markup on which an HTML5 parser is quadratic.

Each start tag may search all the open elements; and each new paragraph reopens every formatting
element that was left unclosed. Counting tags clears nearly every page at once. For the rest, a
rough model of the parser tells real depth from tags that a cell, an item or a paragraph closes.
"""

import re
from collections import defaultdict
from itertools import accumulate

from odysseus_web_mcp.messages.failures import Code, Failure

MAX_DEPTH = 20_000
MAX_UNCLOSED_FORMATTING = 2_000
MAX_REOPENED = 500_000  # and ten more for each tag of the page
_ALWAYS_SAFE_TAGS = 1400  # too few to break a limit, in any order

_FORMATTING = {"b", "big", "code", "em", "font", "i", "s", "small", "strike", "strong", "tt", "u"}
_CONTAINER_TAGS = """article aside blockquote center details div dl fieldset figure footer header
    main nav ol section span sub sup table ul"""
_CONTAINERS = set(_CONTAINER_TAGS.split())
# Elements that the next of their kind ends, unless one of these was opened in between.
_ENDED_BY_NEXT = {
    "p": ("table",),
    "li": ("ul", "ol", "table"),
    "dd": ("dl", "table"),
    "td": ("table",),
    "tr": ("table",),
}
_SAME_AS = {"th": "td", "dt": "dd"}
# Both patterns pass over rows and cells, which are not counted and fill a long table.
_TAG_NAME = re.compile(r"<(/?+(?!t[dr])[a-zA-Z]+)")
# Names that are spelled with the letters of formatting tags: faster than listing the names.
_FORMATTING_NAME = re.compile(
    r"<(/?+[bcefistuBCEFISTU](?<!t(?=[dr]))[adegiklmnortADEGIKLMNORT]{0,5}+)[\s>/]"
)
_TAG = re.compile(r"<(/?)([a-zA-Z]+)([^<>]{0,200})")
_UNPARSED = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style|textarea)\b.*?(?:</\1|\Z)", re.I | re.S)


def check_nesting(source: str) -> None:
    tags = source.count("<")
    if tags < _ALWAYS_SAFE_TAGS:
        return
    max_reopened = MAX_REOPENED + 10 * tags
    if _max_open(_FORMATTING_NAME, _FORMATTING, source) * tags > max_reopened or (
        tags > MAX_DEPTH and _max_open(_TAG_NAME, _FORMATTING | _CONTAINERS, source) > MAX_DEPTH
    ):
        _ParserModel(max_reopened).run(_UNPARSED.sub("", source))


def _max_open(names: re.Pattern[str], counted: set[str], source: str) -> int:
    """The most by which start tags ever outnumber end tags."""
    spellings = [*counted, *map(str.upper, counted)]
    steps = dict.fromkeys(spellings, 1) | {f"/{name}": -1 for name in spellings}
    return max(accumulate(filter(None, map(steps.get, names.findall(source)))), default=0)


def _refuse(what: str) -> Failure:
    message = f"The page's HTML {what}, which is past the limit for reading it. Try another source."
    return Failure(Code.TOO_LARGE, message)


class _ParserModel:
    """Tracks open elements roughly as an HTML5 parser does, without building a tree."""

    def __init__(self, max_reopened: int) -> None:
        self._max_reopened = max_reopened
        self._reopened = 0
        self._stack: list[str] = []
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        # Unclosed formatting tags, for the page and each open cell. Identical ones don't pile up.
        self._formatting: list[dict[tuple[str, str], None]] = [{}]

    def run(self, source: str) -> None:
        for match in _TAG.finditer(source):
            name = match[2].lower()
            name = _SAME_AS.get(name, name)
            if name in _FORMATTING or name in _CONTAINERS or name in _ENDED_BY_NEXT:
                if match[1]:
                    self._end_tag(name)
                else:
                    self._start_tag(name, match[3])

    def _last(self, name: str) -> int:
        return self._places[name][-1] if self._places[name] else -1

    def _start_tag(self, name: str, attributes: str) -> None:
        if name in _ENDED_BY_NEXT and self._last(name) > max(map(self._last, _ENDED_BY_NEXT[name])):
            self._close(name)
        self._places[name].append(len(self._stack))
        self._stack.append(name)
        if len(self._stack) > MAX_DEPTH:
            raise _refuse(f"nests more than {MAX_DEPTH:,} elements deep")
        if name == "td":
            self._formatting.append({})
        elif name in _FORMATTING:
            self._formatting[-1][name, attributes] = None
            if len(self._formatting[-1]) > MAX_UNCLOSED_FORMATTING:
                raise _refuse(f"leaves more than {MAX_UNCLOSED_FORMATTING:,} formatting tags open")

    def _end_tag(self, name: str) -> None:
        if name in _FORMATTING:
            unclosed = self._formatting[-1]
            latest = next((tag for tag in reversed(unclosed) if tag[0] == name), None)
            if latest is not None:
                del unclosed[latest]
        self._close(name)

    def _close(self, name: str) -> None:
        place = self._last(name)
        while 0 <= place < len(self._stack):
            closed = self._stack.pop()
            self._places[closed].pop()
            if closed == "td":
                self._formatting.pop()
        if name not in _FORMATTING and name not in ("td", "tr", "span"):
            self._reopened += len(self._formatting[-1])
            if self._reopened > self._max_reopened:
                raise _refuse(f"leaves tags open that make over {self._max_reopened:,} elements")
