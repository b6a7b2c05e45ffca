"""The hidden elements that a page's inline scripts show on loading. Case: shown-by-script."""

import re
from bisect import bisect
from functools import cached_property
from itertools import accumulate, islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

_MAX_SCRIPT_CHARS = 10_000  # a longer one is a library or data
_MAX_TOTAL_CHARS = 100_000
_MAX_LOOKUPS = 100
_SHOWS = (
    r"""\s*\)?(?:\[0\])?\s*[?!]?\.(?:style\.(?:display|visibility)\s*=\s*["'`](?!none|hidden)"""
    r"""|hidden\s*=\s*(?:false|!1)|removeAttribute\(\s*["'](?:hidden|style)|show\(|fadeIn\("""
    r"""|slideDown\(|(?:classList\.remove|removeClass)\(\s*["'](?:[\w-]*hid|d-none)"""
    r"""|css\(\s*["']display["']\s*,\s*["'](?!none))"""
)
_SHOWN_AT_ONCE = re.compile(f"""["'`]{_SHOWS}""")
_VARIABLE = re.compile(r"""([\w$]{1,40})\s*=\s*[\w$.]{1,60}\(\s*["'`][#.]?$""")
_BRACE = re.compile("[{}]")
_ON_LOAD = re.compile(
    r"""(?:(?:DOMContentLoaded|load)["']\s*,|onload\s*=|(?:ready|\$|jQuery|setTimeout)\(|(?:^|[;}\n])\s*[(!])"""
    r"\s*(?:async\s*)?(?:function\s*\w*\s*\([^()]*\)|(?:\([^()]*\)|\w+)\s*=>)\s*$|\btry\s*$"
)
_ON_EVENT = re.compile(r"""click|submit|change|\bif\b|\belse\b""")


class Scripts:
    """The short inline scripts of one page, read on first need."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        self._lookups = 0

    def show(self, node: LexborNode) -> bool:
        self._lookups += 1
        if self._lookups > _MAX_LOOKUPS:
            return False
        names = filter(None, [node.id, *(node.attributes.get("class") or "").split()[:1]])
        return any(_shows(x, name) for name in names for x in self._sources if name in x)

    @cached_property
    def _sources(self) -> list[str]:
        texts = (script.text(deep=False) for script in self._tree.tags("script"))
        short = [text for text in texts if len(text) <= _MAX_SCRIPT_CHARS]
        return short[: bisect(list(accumulate(map(len, short))), _MAX_TOTAL_CHARS)]


def _shows(source: str, name: str) -> bool:
    for mention in islice(re.finditer(f"""(?<=["'`#.]){re.escape(name)}(?=["'`])""", source), 3):
        start, end = mention.span()
        statement = _SHOWN_AT_ONCE.match(source, end)
        variable = _VARIABLE.search(source[max(start - 110, 0) : start])
        if variable and not statement:
            statement = re.compile(rf"\b{re.escape(variable[1])}{_SHOWS}").search(source, end)
        if statement and _runs_on_load(source[: statement.start()]):
            return True
    return False


def _runs_on_load(before: str) -> bool:
    """Whether the code after `before` is at the top level, or only inside handlers of loading."""
    if _ON_EVENT.search(before[max(map(before.rfind, ";{}\n")) + 1 :]):
        return False
    opened: list[int] = []
    for brace in _BRACE.finditer(before):
        if brace[0] == "{":
            opened.append(brace.start())
        elif opened:
            opened.pop()
    return len(opened) < 5 and all(_ON_LOAD.search(before[max(at - 80, 0) : at]) for at in opened)
