"""Writes what a page's own <style> sheets do to its text into each element's inline style.

A rule that hides, strikes, shifts or numbers text is matched, and then meets the cascade: any other
rule for the same property may outrank it. A rule that would do so in another state counts too,
since a reader can bring that state about: `:hover`, `:checked`, `[open]`, or a class that a script
adds. The rules that would hide most of the page are dropped. visibility.py judges the rest as it
does any inline style, so tabs and folds stay. Tests: test_sheets.py.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.walk import grids, selectors, styles
from odysseus_web_mcp.extract.html.walk.css_rules import (
    Rule,
    declarations,
    read_rules,
    split_selectors,
)
from odysseus_web_mcp.extract.html.walk.css_variables import resolve_values
from odysseus_web_mcp.extract.html.walk.grounds import Grounds
from odysseus_web_mcp.extract.html.walk.selectors import MAX_CHARS, Found, Matcher, SelectorBudget
from odysseus_web_mcp.extract.html.walk.visibility import FADES, FOLDED, NOT_CONTENT, class_traits

# A first look, which must be fast: it stops only at colons.
_MAY_MATTER = re.compile(
    r":(?:(?<=display:)\s*(?:n|table)|(?<=columns:)|(?<=bility:)\s*[hc]|(?<=opacity:)\s*(?:0?\.0|0(?!\.))|(?<=\s:)"
    r"|(?:(?<=size:)|(?<=font:))\s*(?:[0-2](?:px|pt|%)|0?\.[01]|0(?!\.))|(?<=clip:)|(?<=path:)"
    r"|(?<=color:)\s*(?:tr|\w+\([^;)]{0,40}[,/]\s*0?\.?0|#\w{3}0\b|#\w{6}0)|(?<=indent:)|\s*-\d{3}|\s*\d{4}"
    r"|(?<=overflow:)\s*[hc]|(?<=align:)\s*su|(?<=scale:)|\s*(?:scale[xy]?|opacity)\(0|\s*translate\w*\(-?\d{4}"
    r"|[\w ]{0,20}?(?:line-through|er-(?:alpha|roman|latin)|\\))",
)
_LETTERED = re.compile(r"(?:lower|upper)-(?:alpha|roman|latin)")
_OPENING = re.compile(r"(?:^|,)\s*(?!none|color|background|border|box-sh|fill|text-)[^\s,]")
# Words of the other declarations that undo a property.
_UNDONE_BY = {
    "color": ("background", "text-stroke", "text-shadow"),
    "height": ("min-height", "padding-bottom", "overflow:visible", "overflow: visible"),
    "width": ("min-width",),
    "display": ("all:",),
    **dict.fromkeys(("margin-left", "margin-top"), ("margin:",)),
    **dict.fromkeys(("left", "top", "right", "bottom", "clip"), ("static", "inset:")),
    **dict.fromkeys(("opacity", "visibility", "transform"), ("animation",)),
}
_AT_ANY_RANK = re.compile(r"animation(?:-name)?\s*:|-clip\s*:|text-stroke")
_HIDES = styles.GONE | styles.TRANSPARENT | styles.TEXT_UNSEEN
_INHERITED = ("font-size", "color", "visibility", "text-indent")
# One short spelling for each effect. The first that fits is written.
_SPELLINGS = (
    (styles.REMOVED, "display:none"),
    (styles.UNSEEN, "visibility:hidden"),
    (styles.TRANSPARENT, "opacity:0"),
    (styles.CLEAR_TEXT, "color:transparent"),
    (styles.INHERITED, "font-size:0"),
    (styles.TEXT_UNSEEN, "margin-left:-999px"),
    (styles.STRUCK, "text-decoration:line-through"),
    (styles.RAISED, "vertical-align:super"),
    (styles.LOWERED, "vertical-align:sub"),
)
_CLEAR_TEXT = ("color", "color:transparent")
_STATE = (
    r":(?:hover|focus[\w-]*|active|checked|target|defined|open|popover-open)\b"
    r"|\[(?:open|aria-(?:exp|sel|cur)|data-[\w-]*(?:state|open|active|show|expand))[^\[\]]*\]"
    r"|\.(?:[\w-]*[-_])?(?:active|open|opened|shown?|visible|expanded|selected|current|loaded|js)"
    r"(?![\w\\-])"
)
_STATES = re.compile(_STATE)
# Such a rule holds only until a script has run, or the reader has acted.
_PASSING = re.compile(
    rf":not\([^()]*(?:{_STATE})|:(?:hover|focus|active|checked|target)|cloak|no-?js|loading|preload"
    r"|[._-](?:collapsed|closed)\b|\[aria-expanded"
)
_OTHER_BROWSER = re.compile(r":-(?:ms|moz)-")  # ours drops the whole rule
_NOT_AN_ELEMENT = re.compile("::|:before|:after|:first-l")
_CLASS = re.compile(rf"(?=\.){selectors.NAME}|{selectors.BRACKETS}")
_PLAIN_SUBJECT = re.compile(r"[.#][\w-]++")
_LINKS_RULES = "link[rel~=stylesheet i], link[as=style], script[src*=tailwind]"
_NOT_PROSE = "script, style, noscript, option, a, a > *, a > * > *, a > * > * > *"
_PAGE_STEPS = 1_500_000  # the busiest real pages take a tenth of this
_SMALL_NODES = 30
_MAX_WRAPPERS = 5  # hidden ones, each inside the last
_MIN_PAGE_CHARS = 500  # with less, hidden text is a note and not the page

Rank = tuple[bool, bool, tuple[int, int, int], int]  # !important, layer, specificity, order
_INLINE: Rank = (False, True, (MAX_CHARS, 0, 0), 0)


@dataclass(slots=True, eq=False)
class _Claim:
    """One declaration that matters, and the elements on which it has not been outranked."""

    name: str
    style: str
    rank: Rank
    selector: str
    nodes: Found

    @property
    def hides(self) -> bool:
        return bool(styles.effects_of(self.style) & _HIDES)


class StyleSheets:
    """The sheets under one root. `is_page` says that no other sheet surrounds them."""

    def __init__(self, root: LexborNode, is_page: bool = False, steps: int = _PAGE_STEPS) -> None:
        sheets = [(node.text(), node.attrs.get("media") or "") for node in root.css("style")]
        self._rules = [rule for css, media in sheets for rule in read_rules(css, media)]
        has_all_rules = (
            is_page
            and not root.css_first(_LINKS_RULES)
            and not any("@import" in css or "@property" in css for css, _ in sheets)
        )
        resolve_values(self._rules, root, has_all_rules)
        self._budget = SelectorBudget(steps)
        self._has_all_rules = has_all_rules
        self._effects = cache(_what_it_does)
        self._notable = [
            order
            for order, (_, body, _) in enumerate(self._rules)
            if _MAY_MATTER.search(body) or _may_match_ground(body)
        ]

    def apply(self, root: LexborNode) -> None:
        matcher = Matcher(root, self._budget)
        claims = list(self._claims(matcher, self._notable, self._effects))
        if self._has_all_rules:
            claims += self._claims_by_ground(matcher, root)
        # A grid is only a hint, which grids.py checks.
        contested = [x for x in claims if not styles.effects_of(x.style) & styles.GRID]
        if contested:
            self._drop_outranked(contested, matcher)
            _spare_the_page(contested, matcher, root)
        written: set[tuple[int, str]] = set()
        for claim in sorted(claims, key=lambda claim: claim.rank, reverse=True):
            for key, node in claim.nodes.items():
                if (key, claim.name) in written:
                    continue
                written.add((key, claim.name))
                own = node.attrs.get("style") or ""
                is_overruled = (
                    own and claim.rank < _INLINE and claim.name in declarations(own[:2000])
                )
                if not is_overruled:
                    node.attrs["style"] = f"{claim.style};{own}"

    def _claims_by_ground(self, matcher: Matcher, root: LexborNode) -> Iterator[_Claim]:
        """Text that has the colour of what is behind it."""
        relaxed = partial(_in_any_state, matcher=matcher, hiders=set())
        grounds = Grounds(root, self._rules, matcher, relaxed)
        if not grounds.colours:
            return
        for node in grounds.hidden_inline():
            style = "color:transparent" if node.text(deep=False).strip() else "font-size:0"
            yield _Claim("color", style, _INLINE, "", {node.mem_id: node})
        for order, (_, body, _) in enumerate(self._rules):
            ink = declarations(body).get("color", "") if "color" in body else ""
            if not grounds.may_hide(ink):
                continue
            for claim in self._claims(matcher, [order], lambda _: [_CLEAR_TEXT]):
                nodes = claim.nodes if self._budget.spend(10 * len(claim.nodes)) else {}
                claim.nodes = {key: x for key, x in nodes.items() if grounds.hide(x, ink)}
                if claim.nodes:
                    yield claim

    def _claims(
        self, matcher: Matcher, orders: list[int], effects: Callable[[str], list[tuple[str, str]]]
    ) -> Iterator[_Claim]:
        for order in orders:
            rule = self._rules[order]
            if not self._budget.spend(1):
                return
            if not rule[2].holds or _OTHER_BROWSER.search(rule[0]):
                continue
            for selector in split_selectors(rule[0]):
                if not all(map(matcher.has, selectors.names_in(selector))):
                    continue
                if _NOT_AN_ELEMENT.search(selector) or not self._budget.spend(len(rule[1]) // 4):
                    continue
                for name, style in effects(rule[1]):
                    claim = _Claim(name, style, _rank(rule, order, selector, name), selector, {})
                    if not (claim.hides and _is_passing(selector[:MAX_CHARS], name)):
                        found = matcher.select(selector).items()
                        claim.nodes = {key: node for key, node in found if _may_take(node, claim)}
                    if claim.nodes:
                        yield claim

    def _drop_outranked(self, claims: list[_Claim], matcher: Matcher) -> None:
        # For each property and element, the claims that another rule there would undo.
        stakes: dict[str, dict[int, list[tuple[_Claim, int]]]] = {}
        nodes: dict[str, Found] = {}
        for claim in claims:
            for key, node in claim.nodes.items():
                reach = _SMALL_NODES if claim.name in _INHERITED else 1
                for part in islice(node.traverse(), reach if self._budget.spend(reach) else 1):
                    nodes.setdefault(claim.name, {})[part.mem_id] = part
                    at_stake = stakes.setdefault(claim.name, {})
                    at_stake.setdefault(part.mem_id, []).append((claim, key))
        names = {
            name: {x for node in found.values() for x in selectors.names_of(node)}
            for name, found in nodes.items()
        }
        hiders = {name for claim in claims for name in _subject_names(claim.selector)}
        notable = set(self._notable)
        for order, selector in self._rivals(names):
            rule = self._rules[order]
            contested = _properties_set(rule[1], stakes)
            if contested and order in notable:  # a rule that does the same undoes nothing
                contested -= dict(self._effects(rule[1])).keys()
            relaxed = _in_any_state(selector, matcher, hiders) if contested else ""
            for name in contested:
                found = matcher.select(relaxed, nodes[name])
                if not found:
                    continue
                rank = _rank(rule, order, selector, name)
                is_animated = name not in declarations(rule[1]) and _AT_ANY_RANK.search(rule[1])
                for key in found:
                    for claim, holder in stakes[name][key]:
                        if holder != key or is_animated or rank > claim.rank:
                            claim.nodes.pop(holder, None)
                    self._budget.spend(len(stakes[name][key]))
        for claim in claims if self._budget.left <= 0 else ():
            if claim.name != "display":  # unchecked, only a plain rule can be trusted
                claim.nodes = {}

    def _rivals(self, names: dict[str, set[str]]) -> Iterator[tuple[int, str]]:
        """The selectors that may set a property on a subject with its names, or none."""
        by_word: dict[str, set[str]] = {}
        for name, subjects in names.items():
            for word in (name.partition("-")[0], *_UNDONE_BY.get(name, ())):
                by_word.setdefault(word, set()).update(subjects)
        for order, (head, body, _) in enumerate(self._rules):
            at_stake = [subjects for word, subjects in by_word.items() if word in body]
            if not at_stake or not self._budget.spend(1):
                continue
            for selector in split_selectors(head):
                if len(selector) >= MAX_CHARS or _NOT_AN_ELEMENT.search(selector):
                    continue
                last = selector.strip().rpartition(" ")[2]
                is_tag = last.isalnum() and "\\" not in selector
                subject = [last.lower()] if is_tag else _subject_names(selector)
                if not subject or not all(x.isdisjoint(subject) for x in at_stake):
                    if not self._budget.spend(5 + len(body) // 8):
                        return
                    yield order, selector


def _spare_the_page(claims: list[_Claim], matcher: Matcher, root: LexborNode) -> None:
    """Drops the rules that hide most, until half of the text is left."""
    claims = [claim for claim in claims if claim.hides]
    for _ in range(_MAX_WRAPPERS):
        nodes = {key: node for claim in claims for key, node in claim.nodes.items()}
        chars = {key: _chars(node) for key, node in matcher.outermost(nodes).items()}
        hidden = sum(chars.values())
        if hidden <= _MIN_PAGE_CHARS:
            return
        most = max(_chars(root.css_first("body") or root) // 2, _MIN_PAGE_CHARS)
        if hidden <= most:
            return
        for claim in sorted(claims, key=lambda x: -sum([chars.get(key, 0) for key in x.nodes])):
            if hidden > most:
                hidden -= sum([chars.pop(key, 0) for key in claim.nodes])
                claim.nodes = {}


def _chars(node: LexborNode) -> int:
    """Without links, or a page's menus and teasers would outweigh its article."""
    unread = sum([len(x.text(deep=False, strip=True)) for x in node.css(_NOT_PROSE)])
    return len(node.text(strip=True)) - unread if node.tag != "a" else 0


def apply_sheets(root: LexborNode | None, is_page: bool = False) -> None:
    """A page may have thousands of frames and shadow roots, so each gets a budget by its size."""
    if root is not None and is_page:
        StyleSheets(root, is_page).apply(root)
    elif root is not None:
        chars = sum([len(node.text()) for node in root.css("style")])
        StyleSheets(root, steps=min(200 + 10 * chars, _PAGE_STEPS)).apply(root)


def _properties_set(body: str, names: Iterable[str]) -> set[str]:
    values = declarations(body)
    return {
        name
        for name in names
        if not values.get(name, "inherit").startswith("inherit")
        or any(word in body for word in _UNDONE_BY.get(name, ()))
    }


def _may_match_ground(body: str) -> bool:
    if "background" not in body or body.count("color") == body.count("-color"):
        return False
    return styles.has_colour_of_ground("".join(f";{body};".split()))


def _what_it_does(body: str) -> list[tuple[str, str]]:
    """Each property that matters here, with its inline style."""
    values = declarations(body)
    whole = styles.effects_of(";".join([f"{name}:{value}" for name, value in values.items()]))
    if _OPENING.search(values.get("transition", "").partition("(")[0]):
        whole &= ~_HIDES  # it is made to open
    found = []
    for name, value in values.items():
        effects = whole and whole & styles.effects_of(f"{name}:{value}")
        lettered = _LETTERED.search(value) if name == "list-style" else None
        if effects & styles.GRID:
            found.append((name, f"{name}:{value[:200]}"))
        elif lettered:
            found.append((name, f"list-style:{lettered[0]}"))
        elif effects:
            found += [(name, style) for effect, style in _SPELLINGS if effects & effect][:1]
    if whole & styles.INHERITED and not found:  # two declarations hide it together
        if "overflow" not in body:
            return [_CLEAR_TEXT]
        sizes = (x for x in ("height", "width") if values.get(x, "").startswith(("0", "1px")))
        name = next(sizes, "text-indent")
        return [(name, "height:0;overflow:hidden")]
    return found


def _rank(rule: Rule, order: int, selector: str, name: str) -> Rank:
    is_important = "!" in rule[1] and "important" in declarations(rule[1]).get(name, "")
    return is_important, rule[2].is_layered == is_important, selectors.specificity(selector), order


def _is_passing(selector: str, name: str) -> bool:
    fades = name in ("opacity", "visibility", "transform") and FADES.search(selector.lower())
    return bool(fades or FOLDED.search(selector.lower()) or _PASSING.search(selector))


def _may_take(node: LexborNode, claim: _Claim) -> bool:
    """Text for screen readers has its own rules, and a hidden <body> is read anyway."""
    if node.first_child is None and node.tag not in ("img", "iframe", "input", "td", "th"):
        return False
    if (
        node.tag in ("html", "body")
        or class_traits((node.attrs.get("class") or "")[:400]) & NOT_CONTENT
    ):
        return False
    if styles.effects_of(claim.style) & styles.GRID:
        return grids.may_be_table(node)
    if claim.name in ("color", "font-size"):  # in a large part, we could miss what undoes it
        return next(islice(node.traverse(), _SMALL_NODES, None), None) is None
    return True


def _subject_names(selector: str) -> list[str]:
    plain = _PLAIN_SUBJECT.fullmatch(selector.rpartition(" ")[2])
    if plain and "\\" not in selector:  # as most are
        return [plain[0]]
    steps = selectors.steps_of(selector[:MAX_CHARS])
    return selectors.names_in(steps[-1][1]) if steps else []


def _in_any_state(selector: str, matcher: Matcher, hiders: set[str]) -> str:
    """The selector without the conditions that a reader or a script could still meet."""
    steps = selectors.steps_of(selector)
    parts: list[str] = []
    for number, (combinator, compound) in enumerate(steps, 1):
        is_subject = number == len(steps)
        names = selectors.names_in(compound)
        if is_subject and not hiders.isdisjoint(names):
            added = set(names) - hiders
        else:
            added = {name for name in names if not matcher.has(name)}
        rest = _without_classes(compound, added)
        if not (is_subject and _STATES.fullmatch(rest)):
            rest = _STATES.sub("", rest).replace(":not()", "")
        if is_subject and names and not selectors.names_in(rest) and len(steps) == 1:
            return selector  # `.open` alone could be put on anything
        if rest or parts:
            parts.append(f"{combinator if parts else ''} {rest or '*'}")
    relaxed = " ".join(parts)
    is_anchored = selectors.names_in(relaxed) or not selectors.names_in(_STATES.sub("", selector))
    return relaxed if is_anchored and not relaxed.endswith("*") else selector


def _without_classes(compound: str, names: set[str]) -> str:
    def kept(match: re.Match[str]) -> str:
        return match[0] if names.isdisjoint(selectors.names_in(match[0])) else ""

    return _CLASS.sub(kept, compound) if names else compound
