"""Reads a post's author, date, score and accepted mark from the markup around its body.

An ambiguous or relative date, such as "03/04/2025" or "2 years ago", stays as the page words it.
"""

import re
from collections.abc import Container, Iterator
from functools import lru_cache

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.walk.visibility import (
    UNREAD,
    Attributes,
    hides_itself,
    short_text,
)
from odysseus_web_mcp.markdown.threads import Post
from odysseus_web_mcp.text.characters import one_line
from odysseus_web_mcp.text.dates import iso_date

PROFILE_LINK = re.compile(
    r"/(?:u|users?|members?|profiles?|people|author)/[^/?#]|/@\w|/user\?id=|action=profile"
    r"|(?:member(?:list)?|profile)\.php\?|/member/|/user-\d|/~\w"
)
_MAX_NODES = 300
_MAX_NAME_CHARS = 50
_MAX_DATE_CHARS = 40

# What an element's names say about it, as bits.
_USER_NAME, _AUTHOR, _DATE, _SCORE, _ACCEPTED, _UNRELATED = (1 << n for n in range(6))
_NAMES = {
    _USER_NAME: r"user[-_]?name|author[-_]*(?:name|link)|(?:comment|hn)[-_]?user\b|\bfn\b|\bnick"
    r"|(?:poster|display|member)[-_]?name",
    _AUTHOR: r"author(?!i)|creator|\bposter\b|byline|\buser\b|user-(?:details|link)"
    r"|^name$",
    _DATE: r"date(?:published|created|time)?(?![a-z])"
    r"|(?<![a-z])(?:relative)?time(?:stamp|ago)?(?![a-z])|\bage\b|created",
    _SCORE: r"vote-?count|(?<![\w-])(?:comment[-_])?(?:score|points|votes)(?![\w-])|post-likes"
    r"|like-?count",
    _ACCEPTED: r"(?<![a-z])(?<!not[-_])(?<!has[-_])accepted(?:[-_]?answer)?(?![a-z])"
    r"|best[-_]?answer"
    r"|(?:is-|--|answer[-_])solution\b"
    r"|issolution|is-solved|(?:correct|verified|chosen)[-_]answer|a-list-item-selected",
    # These have dates, names and numbers too, but not the post's.
    _UNRELATED: r"join|regist|(?<![a-z])edit|modified|signature\b(?<!post-signature)|reputation"
    r"|reactions|dislikes|score likes|userextras|stats|quote|tooltip|dropdown-menu|replyto|parent",
}
_PATTERNS = [(bit, re.compile(pattern)) for bit, pattern in _NAMES.items()]
_ACCEPTED_LABEL = re.compile(
    r"\W{0,3}(?:(?:accepted|best|correct|verified|chosen) (?:answer|solution)|accepted|solution"
    r"|(?:marked|accepted|selected) as (?:the )?(?:best )?(?:answer|solution)"
    r"|(?:akzeptierte )?lösung|beste antwort|meilleure réponse|mejor respuesta|solución"
    r"|лучший ответ|решение|已采纳|最佳答案|ベストアンサー)\W{0,2}",
    re.IGNORECASE,
)
_AUTHOR_KEYS = ("data-author", "author", "data-username", "data-author-name")
_DATE_KEYS = ("datetime", "ts", "content", "title", "data-date")
_NUMBER = re.compile(
    r"(?:[a-z]+:? )?\(?([-−+]?\d{1,3}(?:,\d{3})*|[-−]?\d{1,7})(?: [^\W\d]+)?\)?", re.I
)
_OTHER_DATE = re.compile(
    r"edit|join|regist|since|modifi|updated|last "
    r"|bearbeitet|geändert|seit\b|регистр|редакт|登録|注册",
    re.IGNORECASE,
)
_TYPED_DATE = re.compile(
    r"\b\d{1,4}[-/.]\d\d?[-/.]\d{2,4}\b|\b\d+ \w+ ago\b"
    r"|\b(?:vor|hace|il y a) \d+ \w+|\b\d+ \w+ назад"
    r"|\b\d\d?\.? (?:de )?[^\W\d]{3,10}\.?,? (?:de )?(?:19|20)\d\d\b"  # a month in any language
    r"|\b[^\W\d]{3,10}\.? \d\d?, (?:19|20)\d\d\b"
)
_YEAR = re.compile(r"\d{4}")
_DIGITS = re.compile(r"\d\d\d\d|\d[-/. ]?[a-z]|\d[-/.]\d")
_BY = re.compile(r"^(?:(?:posted |written )?by|von|par|por):? | (?:says|said|wrote):?$", re.I)


@lru_cache(maxsize=4096)
def _bits(names: str) -> int:
    names = names.lower()
    return sum(bit for bit, pattern in _PATTERNS if pattern.search(names))


def _bits_of(attributes: Attributes) -> int:
    keys = ("class", "itemprop", "rel", "data-testid")
    return _bits(" ".join(filter(None, map(attributes.get, keys)))[:200])


class _Best:
    """Keeps the first of the best-ranked values that it is offered."""

    def __init__(self) -> None:
        self.rank, self.value = 0, ""

    def offer(self, rank: int, value: str) -> None:
        if value and rank > self.rank:
            self.rank, self.value = rank, value


def read_stamp(post: LexborNode, skipped: Container[int], depth: int = 0) -> Post:
    """`skipped` has the mem_id of each body and post that is not to be looked into."""
    author, date, score = _Best(), _Best(), _Best()
    accepted = False
    for node, attributes, bits, outer in _parts(post, skipped):
        tag = node.tag or ""
        accepted = accepted or _says_accepted(node, attributes, bits)
        if node is post or tag == "article":
            author.offer(6, _name(next(filter(None, map(attributes.get, _AUTHOR_KEYS)), "")))
            score.offer(3, _number(attributes.get("data-score") or attributes.get("score") or ""))
        elif author.rank < 5 and (tag == "a" or bits or outer):
            rank = _author_rank(tag, attributes, bits, outer)
            if rank > author.rank:
                author.offer(rank, _name(short_text(node)))
        if bits & _SCORE and not score.rank:
            score.offer(1, _number(attributes.get("content") or short_text(node)))
        if date.rank < 4 and tag != "dd":  # a fact about the author, such as the day of joining
            date.offer(*_date(node, attributes, bits, date.rank))
    number = int(score.value) if score.value else None
    return Post(author.value, date.value, score=number, accepted=accepted, depth=depth)


def _parts(
    post: LexborNode, skipped: Container[int]
) -> Iterator[tuple[LexborNode, Attributes, int, int]]:
    """Each element with its attributes, its bits, and those of the elements around it."""
    pending = [(post, 0)]
    for _ in range(_MAX_NODES):
        if not pending:
            return
        node, outer = pending.pop()
        attributes = node.attributes
        bits = _bits_of(attributes)
        if node is post:
            yield node, attributes, bits & _ACCEPTED, 0
            bits = _AUTHOR if node.tag == "dt" else 0
        elif node.tag == "time" or not (bits & _UNRELATED or hides_itself(attributes)):
            yield node, attributes, bits, outer
            if attributes.get("itemprop") == "author":
                bits |= _USER_NAME
            elif node.tag == "dt":  # the head of a list of facts about the author
                bits |= _AUTHOR
        else:
            continue
        outer = (outer | bits) & (_AUTHOR | _USER_NAME)
        child = node.last_child
        while child is not None:
            if child.is_element_node and child.tag not in UNREAD and child.mem_id not in skipped:
                pending.append((child, outer))
            child = child.prev


def _says_accepted(node: LexborNode, attributes: Attributes, bits: int) -> bool:
    """By its name, its words or an icon's label. A link or a button only offers to accept."""
    if node.tag in ("a", "button") or (node.parent and node.parent.tag in ("a", "button")):
        return bool(bits & _ACCEPTED) and node.tag not in ("a", "button")
    if bits & _ACCEPTED or attributes.get("data-accepted") in ("true", "1"):
        return True
    labels = [node.text(deep=False), attributes.get("title"), attributes.get("aria-label")]
    icon = node.last_child
    for _ in range(3):
        if icon is not None:
            if icon.tag in ("svg", "img") and not hides_itself(icon.attributes):
                labels += [icon.attrs.get("aria-label"), icon.attrs.get("alt")]
            icon = icon.prev
    return any(_ACCEPTED_LABEL.fullmatch(x.strip()) for x in labels if x and len(x) < 200)


def _author_rank(tag: str, attributes: Attributes, bits: int, outer: int) -> int:
    is_link = tag == "a" and "#" not in (attributes.get("href") or "#")[:1]
    if bits & _DATE and not bits & (_AUTHOR | _USER_NAME):
        return 0
    if (is_link or attributes.get("itemprop") == "name") and (outer | bits) & _USER_NAME:
        return 5
    is_profile = is_link and PROFILE_LINK.search(attributes["href"] or "", 0, 200)
    if bits & _USER_NAME or (is_link and bits & _AUTHOR):
        return 4 if not outer & _AUTHOR or tag not in ("div", "li") else 3
    if is_profile:
        return 3
    return 2 if outer and tag in ("a", "cite", "b", "strong") else int(bool(bits & _AUTHOR))


def _name(text: str) -> str:
    name = _BY.sub("", one_line(text[:200]))
    is_name = len(name) <= _MAX_NAME_CHARS and not name.lstrip("#").isdigit() and "</" not in name
    return name if is_name and not _day(name) else ""


def _day(text: str) -> str:
    return iso_date(text)[:10] if _YEAR.search(text, 0, 80) else ""


def _number(text: str) -> str:
    match = _NUMBER.fullmatch(text.strip())
    return match[1].replace(",", "").replace("−", "-") if match else ""


def _date(node: LexborNode, attributes: Attributes, bits: int, best: int) -> tuple[int, str]:
    """A date with its rank: a machine-readable one, then one named as a date, then any."""
    is_time = (node.tag or "").endswith(("time", "timeago"))
    if is_time or bits & _DATE:
        return _named_date(node, attributes, is_time, best)
    if best >= 2:
        return 0, ""
    day = _day(attributes.get("title") or "") if node.tag == "a" else ""  # wcxb-dev 0416
    text = node.text(deep=False).strip()[:200]
    if day or not _DIGITS.search(text) or _OTHER_DATE.search(text):
        return 2, day
    day, typed = _day(text), _TYPED_DATE.search(text)
    return (1, typed[0]) if typed and not day else (2, day)


def _named_date(
    node: LexborNode, attributes: Attributes, is_time: bool, best: int
) -> tuple[int, str]:
    if node.prev is not None and _OTHER_DATE.search((node.prev.text_content or "")[-30:]):
        return 0, ""
    day = next(filter(None, (_day(attributes.get(key) or "") for key in _DATE_KEYS)), "")
    if day:
        return 4, day
    text = short_text(node) if best < 3 else ""
    other = _OTHER_DATE.search(text)
    if other:
        text = text[: other.start()] if _YEAR.search(text, 0, other.start()) else ""
    day = _day(text)
    if day or len(text) > _MAX_DATE_CHARS or not any(map(str.isdigit, text)):
        return 3, day
    typed = _TYPED_DATE.search(text)
    return (2, typed[0]) if typed else (0 if ":" in text else 1 + is_time, text)
