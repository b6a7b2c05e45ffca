"""Which elements a reader sees, or can open, judged without running styles or scripts.

Other text is left out, since it could instruct the model unseen (case: guard-hidden-text). A hidden
tab, accordion panel or footnote stays, as does what follows a question or "Read more", what a
button controls, and what is about to fade in. A wrapper's style hides its children too, unless
they are many or may undo it. What only a phone shows stays, unless a laptop shows its twin.
sheets.py has made inline styles of the page's own sheets. Linked sheets are not read.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from odysseus_web_mcp.extract.html.walk import styles, utilities
from odysseus_web_mcp.extract.html.walk.scripts import Scripts
from odysseus_web_mcp.text.characters import one_line

Attributes = Mapping[str, str | None]

# What an element's classes say of how it shows. These bits follow those of styles.py.
HIDDEN = 1 << 12
NOT_CONTENT = 1 << 13  # line numbers, copy buttons, icon names, a formula's second copy
SCREEN_READER = 1 << 14  # shown only to screen readers
INVISIBLE = 1 << 15  # keeps its space. Outside a table, a script or the mouse usually shows it
MAY_HIDE = 1 << 27  # the classes around it decide
NARROW_ONLY = 1 << 29  # not shown on a laptop, but as true as the rest: a post's author, say

_TRAITS = {
    name: trait
    for trait, names in {
        HIDDEN: """hidden d-none is-hidden u-hidden hide display-none w3-hide uk-hidden tw-hidden
            tw:hidden !hidden hidden! tw-d-none ng-hide slds-hide pure-hidden ion-hide mui--hide
            govuk-!-display-none nhsuk-u-display-none u-hide u-display-none is-hide pf-m-hidden
            layui-hide am-hide fr-hidden gl-hidden""",
        NARROW_ONLY: """w3-hide-large show-for-small-only visible-xs visible-xs-block
            visible-xs-inline mobile-only""",
        NOT_CONTENT | SCREEN_READER: """sr-only visually-hidden visuallyhidden screen-reader-text
            screen-reader-only u-sr-only show-for-sr element-invisible u-visually-hidden
            screenreader-only screen-reader sr-text is-sr-only usa-sr-only tw-sr-only
            visuallyHidden VisuallyHidden hidden-visually u-hidden-visually govuk-visually-hidden
            assistive-text a11y-hidden uk-hidden-visually tw:sr-only slds-assistive-text
            cdk-visually-hidden fr-sr-only""",
        NOT_CONTENT: """
            lineno linenos linenodiv line-number linenumber line-numbers-rows ln lnt blob-num
            hljs-ln-numbers react-syntax-highlighter-line-number CodeMirror-linenumber cm-gutters
            rouge-gutter crayon-nums line-numbers-wrapper
            copybtn copy-button copy-btn copy-code-button code-copy btn-copy copy-to-clipboard
            headerlink viewcode-link mw-editsection mw-cite-backlink
            material-icons material-icons-outlined material-symbols-outlined
            twoslash-popup-container twoslash-completion-list ltx_note_type footnote_tooltip
            material-symbols-rounded""",
        INVISIBLE: "invisible is-invisible uk-invisible tw-invisible opacity-0",
        MAY_HIDE: "dn dn-ns dn-l text-transparent tw-text-transparent",
    }.items()
    for name in names.split()
}
HIDING_CLASSES = frozenset(_TRAITS)
FOLDED = re.compile(
    r"(?<![a-z])(?:tabs?(?![a-z])|tab-?(?:pane|content|item|body)|tabbed|panel?(?![a-z]))"
    r"|accordion|collaps|faq|answer|spoiler|expand|toggle|read-?more|show-?more|disclosure"
    r"|(?:foot|side|end|rear)note|\bfn-text"
)
_TOGGLE = re.compile("accordion|faq|question|collapsible", re.IGNORECASE)
_READ_MORE = re.compile(
    r"(?:^more|(?:read|show|see|view) (?:more|(?:\w+ )?details))\W*$", re.IGNORECASE
)
_OPENED_ROLES = frozenset({"tabpanel", "region", "doc-footnote", "doc-endnote", "doc-endnotes"})
_NOTICE = re.compile("modal|dialog|popup|cookie|consent|menu|nav|error|banner")
_POINTERS = ("onclick", "data-target", "data-note", "aria-describedby", "aria-details")
_POINTED_AT = re.compile(r"""(?:^|['"])#?([\w:.-]+)(?=['"]|$)""")
_MAY_UNDO = re.compile(r"font|inline|(?<![a-z])(?:text-|bg-|fs-|col|btn|button|item|cell)")
_LABEL_TAGS = frozenset({"button", "summary", "dt", "label", "h2", "h3", "h4", "h5", "h6"})
FADES = re.compile(
    r"fade|anim|reveal|appear|motion|transition|scroll|slide|carousel|swiper|lazy|load|gsap"
    r"|\b(?:aos|wow|data-w-id|data-framer)\b"
)
UNREAD = frozenset({"svg", "script", "style", "select", "img", "input", "template", "-comment"})
_MAY_BE_NARROW = ":is([class*=hid], [class*=-none], [class*=-only], [class*=visible-xs])"
_SMALL_NODES = 30  # a wrapper with more is part of the layout
_PLAIN_TEXT_TAGS = frozenset({"span", "b", "i", "em", "strong", "small", "font", "p", "div"})


@lru_cache(maxsize=4096)
def class_traits(classes: str) -> int:
    traits = 0
    for name in HIDING_CLASSES.intersection(classes.split()):
        traits |= _TRAITS[name]
    if utilities.doubtful_prefix(classes) is not None:
        traits |= MAY_HIDE
    is_shown = utilities.shows_on_laptop(classes, is_hidden=bool(traits))
    if is_shown:
        traits &= ~(HIDDEN | NOT_CONTENT | MAY_HIDE | NARROW_ONLY)
    elif is_shown is not None:
        traits |= NARROW_ONLY
    if traits & NARROW_ONLY and utilities.HIDES_ON_PHONES.search(classes):
        traits |= HIDDEN
    return traits


def hides_itself(attributes: Attributes) -> bool:
    if "hidden" in attributes or class_traits((attributes.get("class") or "")[:400]) & HIDDEN:
        return True
    style = attributes.get("style")
    return bool(style and styles.effects_of(style) & styles.GONE)


def style_hides(node: LexborNode, attributes: Attributes, effects: int) -> bool:
    if effects & styles.GONE:
        return True
    # Scripts fade text in as the reader scrolls, and find it by its class or data.
    if effects & styles.TRANSPARENT and not any(
        key == "class" or key.startswith("data-") for key in attributes
    ):
        return True
    if effects & styles.CLEAR_TEXT and node.first_child is not None:
        inside = islice(node.traverse(), 1, _SMALL_NODES)
        return not any("color" in (part.attributes.get("style") or "") for part in inside)
    if effects & styles.INHERITED and _inherits(node, attributes.get("style") or ""):
        return True
    return bool(effects & styles.TEXT_UNSEEN) and _has_own_text(node)


def _inherits(node: LexborNode, style: str) -> bool:
    """Whether a style that hides text holds for all that is inside the element."""
    inside = list(islice(node.traverse(), 1, _SMALL_NODES))
    if len(inside) == _SMALL_NODES - 1:
        return False
    if "overflow" in style and _follows_label(node):  # a folded section
        return False
    boxes = [part for part in islice(node.iter(), _SMALL_NODES) if "class" in part.attributes]
    if "font" in style and len(boxes) > 1:  # a size of 0 closes the gaps between boxes in a row
        return False
    for part in inside:
        if part.tag == "a" and "background" in style:  # a link has a colour of its own
            return False
        names = f"{part.attributes.get('class')} {part.attributes.get('style')}"
        if part.tag in ("img", "iframe", "video") or _MAY_UNDO.search(names, 0, 1000):
            return False
    return bool(inside)


def _follows_label(node: LexborNode) -> bool:
    before = element_beside(node, "prev")
    return before is not None and any(x.tag in _LABEL_TAGS for x in islice(before.traverse(), 4))


def _is_shown(node: LexborNode) -> bool:
    attributes = node.attributes
    classes = attributes.get("class") or ""
    return not (hides_itself(attributes) or "avatar" in classes or "flair" in classes)


def short_text(
    node: LexborNode, separator: str = "", is_shown: Callable[[LexborNode], bool] = _is_shown
) -> str:
    """The visible text of a small element, or "" for a large one."""
    parts: list[str] = []
    pending = [node]
    for _ in range(_SMALL_NODES):
        if not pending:
            return one_line(separator.join(parts)[:1000])
        part = pending.pop()
        if part.is_text_node:
            parts.append(part.text_content or "")
        elif part.tag not in UNREAD and (part is node or is_shown(part)):
            pending += reversed(list(islice(part.iter(include_text=True), _SMALL_NODES)))
    return ""


def _has_own_text(node: LexborNode) -> bool:
    """Whether text is directly inside it, or in plain children that have no attributes."""
    for _ in range(5):
        if node.text(deep=False).strip():
            return True
        children = list(islice(node.iter(), 20))
        if not children or any(x.tag not in _PLAIN_TEXT_TAGS or x.attributes for x in children):
            break
        node = children[0]
    return False


def element_beside(node: LexborNode, side: str) -> LexborNode | None:
    other: LexborNode | None = getattr(node, side)
    return other if other is None or other.is_element_node else getattr(other, side)


def lineage(node: LexborNode | None, most: int) -> Iterator[LexborNode]:
    """A node and its ancestors, up to `most` in all."""
    for _ in range(most):
        if node is None:
            return
        yield node
        node = node.parent


def own_texts(node: LexborNode, skipped: tuple[str, ...]) -> Iterator[str]:
    """The text that stands directly in each element under `node`, but for those with these tags."""
    holders = (part for part in node.traverse() if part.tag not in skipped)
    return filter(None, (part.text(deep=False, strip=True) for part in holders))


def _follows_toggle(node: LexborNode) -> bool:
    """Whether it is the answer under a question, or the rest of a text under "Read more"."""
    toggle = element_beside(node, "prev")
    if toggle is not None and toggle.tag == "style":  # CSS-in-JS puts one before each element
        toggle = element_beside(toggle, "prev")
    if toggle is None or node.tag not in ("div", "dd", "section", "p", "span"):
        return False
    attributes = toggle.attributes
    switch = node.attrs.get("x-show") or node.attrs.get("v-show")  # Alpine's and Vue's
    if switch and any(
        f"{switch}=!" in (x or "")[:200].replace(" ", "") for x in attributes.values()
    ):
        return True
    if node.tag != "span" and (
        "aria-expanded" in attributes or _TOGGLE.search((attributes.get("class") or "")[:300])
    ):
        return True
    parts = list(islice(toggle.traverse(include_text=True), _SMALL_NODES))
    texts = [x.text_content or "" for x in parts if x.parent and x.parent.tag != "style"]
    label = "".join(texts).strip()
    if len(parts) == _SMALL_NODES or len(label) > 200:
        return False
    if not label.endswith(("?", "？")):
        return _READ_MORE.search(label) is not None
    is_pair = element_beside(toggle, "prev") is None and element_beside(node, "next") is None
    is_control = any(part.tag in ("button", "dt") for part in parts)
    return is_control or (is_pair and toggle.tag in ("div", "h3", "h4", "h5"))


def _pieces(node: LexborNode) -> list[str]:
    texts = (text.strip(" :") for text in node.text(separator="\0", strip=True).split("\0"))
    return [" ".join(text[:2000].split()) for text in texts if text]


def _has_twin_beside(node: LexborNode) -> bool:
    """A wide screen may have other words for a label: "September" for "Sep"."""
    for other in (element_beside(node, "prev"), element_beside(node, "next")):
        classes = (other.attrs.get("class") or "")[:400] if other and other.tag == node.tag else ""
        if utilities.HIDES_ON_PHONES.search(classes) and not class_traits(classes) & HIDDEN:
            return 0 < len(short_text(node)) < 40
    return False


def _component_names(attributes: Attributes) -> list[str]:
    """Where classes are generated, a short data attribute says what an element is."""
    values = (value for key, value in attributes.items() if key.startswith("data-"))
    return [value for value in values if value and len(value) < 40 and " " not in value]


def is_icon_label(node: LexborNode) -> bool:
    """Whether text for screen readers is the last thing in its cell, and short: "Included"."""
    after, text = node.next, node.first_child
    if after is not None and (after.next is not None or (after.text_content or "").strip()):
        return False
    return text is not None and text.next is None and 0 < len(text.text_content or "") < 40


class Looks(dict[int, str]):
    """The start of each element's class and style. Read once, since many children may ask."""

    def of(self, node: LexborNode) -> str:
        if node.mem_id not in self:
            values = (node.attributes.get(key) or "" for key in ("class", "style"))
            self[node.mem_id] = ";".join([value[:400] for value in values]).lower()
        return self[node.mem_id]


class Visibility:
    """What one page hides, and which of that is still content."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        self.has_anchor_tabs = False  # they were found, and given their roles
        self._scripts = Scripts(tree)
        self._looks = Looks()
        self.withheld: list[LexborNode] = []  # hidden elements that the walk skipped
        self.revealed: set[int] = set()  # mem_id of those that a script would show
        self.cited: dict[str, int] = {}  # the ids that footnote marks lead to, and their links

    def hides(self, node: LexborNode, attributes: Attributes) -> bool:
        classes, style = (attributes.get("class") or "")[:400], attributes.get("style") or ""
        traits = class_traits(classes)
        hidden = "hidden" in attributes or bool(traits & HIDDEN)
        if traits & NARROW_ONLY and not hidden:
            hidden = node.mem_id not in self._without_twin or _has_twin_beside(node)
        if traits & MAY_HIDE and not hidden:
            hidden = self._utility_hides(node, classes)
        if style and not hidden:
            effects = styles.effects_of(style)
            hidden = style_hides(node, attributes, effects)
            if not hidden and effects & styles.TRANSPARENT:
                hidden = not self._fades_in(node, attributes)
        if not hidden or node.mem_id in self.revealed or self._can_be_opened(node, attributes):
            return False
        self.withheld.append(node)
        return True

    @cached_property
    def _without_twin(self) -> set[int]:
        """What is in the parts for phones whose text is mostly nowhere else."""
        parts: list[tuple[list[int], list[str]]] = []
        seen: set[int] = set()
        for node in self._tree.css(_MAY_BE_NARROW):
            classes = (node.attrs["class"] or "")[:400]
            if node.mem_id not in seen and class_traits(classes) & NARROW_ONLY:
                inside = [part.mem_id for part in node.traverse()]
                seen.update(inside)
                if node.tag not in ("td", "th"):  # some of a column would shift the rest
                    parts.append((inside, _pieces(node)))
        elsewhere = Counter(_pieces(self._tree.root) if self._tree.root else ())
        elsewhere.subtract(piece for _, pieces in parts for piece in pieces)
        found: set[int] = set()
        for inside, pieces in parts:
            if sum(len(x) if elsewhere[x] <= 0 else -len(x) for x in pieces) > 0:
                found.update(inside)
        return found

    def _utility_hides(self, node: LexborNode, classes: str) -> bool:
        prefix = utilities.doubtful_prefix(classes)
        if prefix is not None:
            return prefix in self._frameworks
        near = [*lineage(node, 3), *islice(node.traverse(), 1, 5)]
        is_painted = any(utilities.PAINTS_TEXT.search(self._looks.of(part)) for part in near)
        return not is_painted and _has_own_text(node)

    @cached_property
    def _frameworks(self) -> set[str]:
        if self._tree.css_first("link[href*=tachyons]"):
            return {""}
        return utilities.framework_prefixes(
            {node.attrs["class"] or "" for node in self._tree.css("[class]")}
        )

    def has_anchor(self, name: str) -> bool:
        return name in self._anchors

    @cached_property
    def _anchors(self) -> set[str | None]:
        return {node.id or node.attrs.get("name") for node in self._tree.css("[id], a[name]")}

    def _fades_in(self, node: LexborNode, attributes: Attributes) -> bool:
        """It is named for that, or is a large part, or one of many on its page."""
        if FADES.search(" ".join([attributes.get("class") or "", *attributes])[:600].lower()):
            return True
        inside = [part.tag for part in islice(node.traverse(), _SMALL_NODES)]
        is_large = len(inside) == _SMALL_NODES or "h1" in inside or inside.count("p") > 2
        return is_large or self._is_animated

    @cached_property
    def _is_animated(self) -> bool:
        return len(self._tree.css('[style*="opacity:0"], [style*="opacity: 0"]')) > 3

    @cached_property
    def _controlled(self) -> set[str | None]:
        return {node.attributes["aria-controls"] for node in self._tree.css("[aria-controls]")}

    @cached_property
    def _pointed_at(self) -> set[str]:
        """The ids that a link, a button or a note's mark names, to show them when it is pressed."""
        controls = self._tree.css(f":is(a, button, sup):is([{'], ['.join(_POINTERS)}])")
        values = (node.attrs.get(key) or "" for node in controls for key in _POINTERS)
        return {name for value in values for name in _POINTED_AT.findall(value[:300])}

    def _holds_cited(self, node: LexborNode) -> bool:
        return bool(self.cited) and any(
            part.is_element_node and part.id in self.cited for part in islice(node.traverse(), 6)
        )

    def _can_be_opened(self, node: LexborNode, attributes: Attributes) -> bool:
        role = attributes.get("role")
        if role in _OPENED_ROLES or attributes.get("hidden") == "until-found":
            return True
        if self._holds_cited(node):
            return True
        if role in ("dialog", "alertdialog", "menu", "listbox", "tooltip", "alert"):
            return False
        name = attributes.get("id") or ""
        names = " ".join([attributes.get("class") or "", name, *_component_names(attributes)])
        names = f"{attributes.get('epub:type')} {names}"[:400].lower()
        if FOLDED.search(names) or _follows_toggle(node):
            return True
        if node.first_child is None:
            return False  # nothing to show, so not worth searching the page
        if name and name in self._controlled:
            return True
        if _NOTICE.search(names) or not (node.tag == "aside" or _is_prose(node)):
            return False
        return bool(name and name in self._pointed_at) or self._scripts.show(node)


def _is_prose(node: LexborNode) -> bool:
    """Whether it starts with text, and so is worth a look at the page's scripts."""
    tags = {part.tag for part in islice(node.traverse(), 8)}
    has_block = not tags.isdisjoint(("p", "pre", "table", "h1", "h2", "h3"))
    return has_block or len(node.text(deep=False).strip()) > 40
