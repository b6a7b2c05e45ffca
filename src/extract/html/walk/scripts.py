"""Finds the hidden elements that a page's own inline scripts show as soon as it loads."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_MAX_SCRIPT_CHARS = 10_000  # a longer one is a library or data
_MAX_SCRIPTS_CHARS = 100_000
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
        self._sources: list[str] | None = None
        self._lookups = 0

    def show(self, node: LexborNode) -> bool:
        names = [node.id or "", *(node.attributes.get("class") or "").split()[:1]]
        if any(names) and self._sources is None:
            self._sources = self._read()
        self._lookups += 1
        if not self._sources or self._lookups > _MAX_LOOKUPS:
            return False
        return any(
            _shows(source, name)
            for name in names
            if name
            for source in self._sources
            if name in source
        )

    def _read(self) -> list[str]:
        sources, total = [], 0
        for script in self._tree.tags("script"):
            text = script.first_child
            if text is not None and 0 < len(source := text.text_content or "") <= _MAX_SCRIPT_CHARS:
                sources.append(source)
                if (total := total + len(source)) > _MAX_SCRIPTS_CHARS:
                    break
        return sources


def _shows(source: str, name: str) -> bool:
    start = -1
    for _ in range(3):
        if (start := source.find(name, start + 1)) < 1:
            return False
        end = start + len(name)
        if source[start - 1] not in "\"'`#." or source[end : end + 1] not in ("'", '"', "`"):
            continue
        statement = _SHOWN_AT_ONCE.match(source, end)
        if not statement and (variable := _VARIABLE.search(source[max(start - 110, 0) : start])):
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
