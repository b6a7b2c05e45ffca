"""The next page of a paged article, thread or list. Cases: next-page-rel, next-page-link.

It comes from `rel=next`, or the pager's "Next" or next number. An icon counts by its hidden label.
"Next" from /item/12 to /item/13 counts only beside a numbered pager.
"""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import parse_qsl

from selectolax.lexbor import LexborHTMLParser

from odysseus_web_mcp.extract.html.walk.blocks import Layout
from odysseus_web_mcp.text.urls import web_url

_MAX_CANDIDATES = 20
_OFFSET = -9  # in place of the number of a page that is picked by an offset or a cursor
_NEXT_PAGE = """next page, older posts, older entries,
    older articles, nächste seite, zur nächsten seite, page suivante, aller à la page suivante,
    página siguiente, siguiente página, ir a la página siguiente,
    próxima página, pagina successiva, volgende pagina, następna strona, следующая страница, 下一页,
    下一頁, 次のページ, 次のページへ, 다음 페이지"""
_NEXT = """next 10, next 20, next 25, next 50, next 100, next results, more results, older comments,
    next, older, more, load more, show more, weiter, nächste, suivant, suivante, siguiente,
    próxima, próximo, seguinte, successiva, successivo, avanti, volgende, następna, nästa, sonraki,
    далее, вперед, вперёд, следующая, 次へ, 다음, ›, >, →, »"""
_PAGE_LABELS = frozenset(map(str.strip, _NEXT_PAGE.split(",")))  # these lead to the same series
_ONWARD_LABELS = _PAGE_LABELS.union(map(str.strip, _NEXT.split(",")))
_SAYS_NEXT_PAGE = re.compile(
    r"(?:(?:go ?to|view|show|load) )?(?:the )?next (?:results? )?page"
    r"(?: of \w+)?\W*(?:page )?\d*\)?"
)
_PAGED_HREF = re.compile(
    r"[?&][\w-]{0,20}(?:pag|seite|start|offset|from|skip|after|cursor|next|token|\bp[gn]?=)"
    r"|(?:/|page?[_-]?|seite-)\d{1,3}(?:/|\.html?)?$",
    re.IGNORECASE,
)
_ARROWS = " ›>→»←«‹<▶►❯….[]"
_PAGE_KEY = re.compile(r"(?:.*[-_])?(?:page?d?|pg|pn|p|pagina|seite)(?:[-_]?n\w{0,5})?", re.I)
_POSITION_KEY = re.compile(r"start|offset|from|skip|after|cursor|next|max-results", re.IGNORECASE)
_SESSION_KEYS = ("sid", "phpsessid", "jsessionid")
_PAGE_IN_PATH = re.compile(r"(?:[/_,-](?:page|pagina|seite|p)[/_-]?(\d{1,5})|[/_-](\d{1,3}))$")
_PATH_ENDING = re.compile(r"(?:/index)?(?:\.[a-z]{3,5})?/?$")

_Series = tuple[str, frozenset[tuple[str, str]]]  # a path and a query, without the page number


def find_next_page(
    tree: LexborHTMLParser, layout: Layout, base: str, url: str, is_post: bool
) -> str:
    """On a blog post, `rel=next` and "Next" mostly lead to another post, which is no next page."""
    series, number = _place_in_series(url)

    def resolve(href: str) -> str:
        target = web_url(href, base)
        return "" if target.partition("#")[0] == url.partition("#")[0] else target

    def continues(target: str) -> bool:
        other_series, other_number = _place_in_series(target)
        following = (1, 2) if number is None else (number + 1,)  # some sites count from 0
        return other_series == series and other_number in (_OFFSET, *following)

    for node in tree.css('[rel~="next" i]')[:_MAX_CANDIDATES]:
        target = resolve(node.attrs.get("href") or "#")
        if target and (not is_post or continues(target) or _is_later_page(target)):
            return target

    numbered, onward = _pager_links(tree, layout)
    if number is not None and _may_be_id(url) and not _has_pager(numbered, base, series):
        return next((resolve(href) for label, href in onward if label in _PAGE_LABELS), "")
    for label, href in onward[-_MAX_CANDIDATES:]:
        is_in_pager = href in numbered and label != "»"  # which may lead to the last page
        target = resolve(href)
        is_back = number is not None and 0 <= (_place_in_series(target)[1] or -1) < number
        if target and not is_back and (label in _PAGE_LABELS or is_in_pager or continues(target)):
            return target
    following = [href for href, text in numbered.items() if text == str((number or 1) + 1)]
    targets = filter(None, map(resolve, following[:_MAX_CANDIDATES]))
    target = next((target for target in targets if continues(target)), "")
    if target:
        return target
    # Whatever its label and language, a link to this address with the next page number.
    wanted = re.compile(rf"(?:paged?|seite|pagina)[/=-]{(number or 1) + 1}(?!\d)")
    paged = [href for href in layout.hrefs if "pag" in href or "seite" in href]
    targets = filter(None, map(resolve, list(filter(wanted.search, paged))[:_MAX_CANDIDATES]))
    return next((target for target in targets if number != _OFFSET and continues(target)), "")


def _pager_links(
    tree: LexborHTMLParser, layout: Layout
) -> tuple[dict[str, str], list[tuple[str, str]]]:
    """The number that each numbered link shows, and the label and href of each onward one."""
    numbered: dict[str, str] = {}
    onward, icons = [], []
    for text, href in zip(layout.link_texts, layout.hrefs, strict=True):
        if text.isdecimal():
            numbered[href] = text
            continue
        label = _onward_label(text)
        if label:
            onward.append((label, href))
        if len(text) < 2:
            icons.append(href)
    return numbered, [*onward, *_icon_labels(tree, icons)]


def _onward_label(text: str) -> str:
    """Which of the known labels a link's text is, or ""."""
    label = text.strip(_ARROWS).lower() or text
    if "next" in label and _SAYS_NEXT_PAGE.fullmatch(label):
        return "next page"
    return label if label in _ONWARD_LABELS else ""


def _icon_labels(tree: LexborHTMLParser, hrefs: list[str]) -> Iterator[tuple[str, str]]:
    """Of links that show only an icon or an arrow, those whose hidden label says "next"."""
    wanted = {href for href in hrefs if _PAGED_HREF.search(href, 0, 500)}
    links = (x for x in tree.tags("a") if x.attrs.get("href") in wanted) if wanted else iter(())
    for link in islice(links, _MAX_CANDIDATES):
        parts = [x for x in (*islice(link.traverse(), 6), link.parent or link) if x.is_element_node]
        labels = [part.attrs.get(key) or "" for part in parts for key in ("aria-label", "title")]
        labels += [part.text(deep=False) for part in parts]
        onward = [x for x in (_onward_label(label[:80].strip()) for label in labels) if len(x) > 1]
        if onward:
            yield onward[0], link.attrs.get("href") or ""


def _has_pager(numbered: dict[str, str], base: str, series: _Series) -> bool:
    """A pager leads to the first pages, which a link to the next item does not."""
    first_pages = [href for href, text in numbered.items() if text in ("1", "2")][:_MAX_CANDIDATES]
    return any(_place_in_series(web_url(href, base))[0] == series for href in first_pages)


def _may_be_id(url: str) -> bool:
    """As in /item/12. After an article's slug or the word "page", a number is a page's."""
    path, query = _path_and_query(url)
    match = _PAGE_IN_PATH.search(path)
    if not match or match[1] or any(_PAGE_KEY.fullmatch(k[:40]) for k, _ in parse_qsl(query)):
        return False
    return "-" not in path[: match.start()].rpartition("/")[2]


def _is_later_page(url: str) -> bool:
    return re.search(r"\bpaged?[/=-]\d", url) is not None


def _path_and_query(url: str) -> tuple[str, str]:
    address, _, query = url.partition("#")[0].partition("?")
    return _PATH_ENDING.sub("", "/" + address.split("/", 3)[-1][-300:]), query


def _place_in_series(url: str) -> tuple[_Series, int | None]:
    """What the pages of a series have in common, and this one's number."""
    path, query = _path_and_query(url)
    number, others = None, set()
    match = _PAGE_IN_PATH.search(path)
    if match:
        path, number = path[: match.start()], int(match[1] or match[2])
    for key, value in parse_qsl(query):
        if _PAGE_KEY.fullmatch(key[:40]) and value.isdecimal() and len(value) < 6:
            number = int(value)
        elif _POSITION_KEY.fullmatch(key):
            number = _OFFSET
        elif key.lower() not in _SESSION_KEYS:
            others.add((key, value))
    return (path, frozenset(others)), number
