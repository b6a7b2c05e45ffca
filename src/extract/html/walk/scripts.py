"""The hidden elements that a page's inline scripts show on loading. Case: shown-by-script."""

import re
from bisect import bisect
from functools import cached_property
from itertools import accumulate, islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

_MAX_SCRIPT_CHARS = 10_000  # a longer one is a library or data
_MAX_TOTAL_CHARS = 100_000
_MAX_LOOKUPS = 100
_STYLE = r"""(?:display|visibility|opacity)["']?\]?\s*[=:,]\s*(?!["'`]?(?:none|hidden|0)|=|\s)"""
_WAYS = (
    rf"""(?:style(?:\.|\[["'])|css\(\s*\{{?\s*["']?){_STYLE}""",
    r"""(?:style(?:\.cssText)?\s*=|(?:setAttribute|attr)\(\s*["']style["']\s*,)\s*["'`](?![^"'`]*none)""",
    r"""hidden\s*=\s*(?:false|!1)|(?:prop|attr)\(\s*["']hidden["']\s*,\s*(?:false|!1)""",
    r"""(?:removeAttr(?:ibute)?|toggleAttribute|style\.removeProperty)\(\s*["'](?:hid|style|disp)""",
    r"""(?:show|fadeIn|slideDown|toggle)\(|className\s*=\s*["']{2}""",
    r"""(?:classList\.(?:remove|toggle)|removeClass)\(\s*["'](?:[\w-]*hid|d-none)""",
    r"""(?:classList\.add|addClass)\(\s*["'](?:is-)?(?:show|visible|active|open|ready|loaded)""",
)
# From a list of elements to each of them: `.forEach(x => x` or `.each(function () { $(this)`.
_EACH = r"\.(?:forEach|each)\(\s*(?:function\s*)?\(?[\w$, ]*\)?\s*(?:=>)?\s*\{?\s*[\w$()]{1,40}"
_SHOWS = rf"\s*\)?(?:\[0\])?\s*(?:{_EACH})?[?!]?\.(?:{'|'.join(_WAYS)})"
_SHOWN_AT_ONCE = re.compile(f"""["'`]{_SHOWS}""")
_VARIABLE = re.compile(r"""([\w$]{1,40})\s*=\s*[\w$.]{1,60}\(\s*["'`][#.]?$""")
_BRACE = re.compile("[{}]")
_LOAD_HOOK = r"""(?:DOMContentLoaded|load)["']\s*,|onload\s*=|(?:ready|\$|jQuery|setTimeout)\("""
_NAMED_FUNCTION = re.compile(r"function\s+([\w$]+)\s*\(\)\s*$")
_ON_LOAD = re.compile(
    rf"(?:{_LOAD_HOOK}|(?:^|[;}}\n])\s*[(!])"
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
        texts = [script.text(deep=False) for script in self._tree.tags("script")]
        if self._tree.body is not None:
            texts.append(self._tree.body.attrs.get("onload") or "")
        short = [text for text in texts if len(text) <= _MAX_SCRIPT_CHARS]
        return short[: bisect(list(accumulate(map(len, short))), _MAX_TOTAL_CHARS)]


def _shows(source: str, name: str) -> bool:
    for mention in islice(re.finditer(f"""(?<=["'`#.]){re.escape(name)}(?=["'`])""", source), 3):
        start, end = mention.span()
        statement = _SHOWN_AT_ONCE.match(source, end)
        variable = _VARIABLE.search(source[max(start - 110, 0) : start])
        if variable and not statement:
            statement = re.compile(rf"\b{re.escape(variable[1])}{_SHOWS}").search(source, end)
        if statement and _runs_on_load(source, statement.start()):
            return True
    as_global = re.search(
        rf"(?<![\w$.\"'`#-]){re.escape(name)}(?=\.)", source
    )  # an id is a variable
    if as_global is None or not _SHOWN_AT_ONCE.match("'" + source[as_global.end() :]):
        return False
    return _runs_on_load(source, as_global.start())


def _runs_on_load(source: str, place: int) -> bool:
    """Whether the code there is at the top level, or only inside handlers of loading."""
    before = source[:place]
    if _ON_EVENT.search(before[max(map(before.rfind, ";{}\n")) + 1 :]):
        return False
    opened: list[int] = []
    for brace in _BRACE.finditer(before):
        if brace[0] == "{":
            opened.append(brace.start())
        elif opened:
            opened.pop()
    return len(opened) < 5 and all(_is_entered(source, at) for at in opened)


def _is_entered(source: str, brace: int) -> bool:
    head = source[max(brace - 80, 0) : brace]
    function = _NAMED_FUNCTION.search(head)
    if function is None or _ON_LOAD.search(head):
        return _ON_LOAD.search(head) is not None
    name = re.escape(function[1])
    return (
        re.search(rf"(?:{_LOAD_HOOK})\s*{name}\b|(?:^|[;}}]|\n)\s?{name}\(\)", source) is not None
    )
