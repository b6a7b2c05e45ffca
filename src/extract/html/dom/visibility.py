"""Which elements a reader sees, or can open, judged without running styles or scripts."""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

Attributes = Mapping[str, str | None]

# What an element's classes say about it, as bits.
HIDDEN = 1
NOT_CONTENT = 2  # line numbers, copy buttons, icon names, a formula's second copy
FORMULA = 4
LISTING = 8  # code that is laid out without <pre>
BLOCK = 16
SCREEN_READER = 32  # shown only to screen readers
MATHJAX = 64  # a formula as MathJax lays it out
HIDDEN_BY_SHEET = 128  # by a <style> in the page

_TRAITS = {
    name: trait
    for trait, names in {
        HIDDEN: "hidden d-none is-hidden u-hidden hide display-none",
        NOT_CONTENT | SCREEN_READER: """sr-only visually-hidden visuallyhidden screen-reader-text
            screen-reader-only u-sr-only show-for-sr element-invisible u-visually-hidden""",
        NOT_CONTENT: """
            lineno linenos linenodiv line-number linenumber line-numbers-rows ln lnt blob-num
            hljs-ln-numbers react-syntax-highlighter-line-number CodeMirror-linenumber cm-gutters
            rouge-gutter crayon-nums line-numbers-wrapper
            copybtn copy-button copy-btn copy-code-button code-copy btn-copy copy-to-clipboard
            headerlink viewcode-link mw-editsection mw-cite-backlink
            material-icons material-icons-outlined material-symbols-outlined
            material-symbols-rounded MathJax_Preview MathJax_Display MathJax_SVG MathJax_CHTML""",
        FORMULA: "katex mwe-math-element",
        LISTING: "js-file-line-container hljs-ln cm-content CodeMirror-code syntaxhighlighter",
        BLOCK: "block d-block",
        MATHJAX: "MathJax",
    }.items()
    for name in names.split()
}
_TRAIT_NAMES = frozenset(_TRAITS)
_SHOWN_ON_WIDE_SCREENS = re.compile(
    r"\b(?:(?:sm|md|lg|xl):(?:block|flex|grid|inline|table|contents|not-sr)|d-(?:sm|md|lg|xl)-[bfgit])"
)
_HIDING_STYLE = re.compile(
    r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*(?:hidden|collapse)"
    r"|(?:left|top|text-indent)\s*:\s*-(?:\d{4}|999)|clip\s*:\s*rect\(\s*[01](?:px)?[ ,]+[01]"
    r"|clip-path\s*:\s*inset\((?:50|100)%\))",
    re.IGNORECASE,
)
# Wrappers use these for layout too, so they count only on an element with text of its own.
_SHRINKING_STYLE = re.compile(
    r"font-size:[01](?:px)?(?:r?em|pt|%)?(?<!1em)(?<!1rem)[;!]|(?<![\w-])color:transparent"
    r"|scale\(0\)"
    r"|(?<!line-)(?<!min-)(?:height|width):0(?:px)?;.*overflow:hidden"
    r"|(?<![\w-])color:([^;]+);.*background(?:-color)?:\1;"
    r"|background(?:-color)?:([^;]+);(?:.*;)?color:\2;"
)
_TRANSPARENT_STYLE = re.compile(r"(?<![\w-])opacity:0(?:\.0+)?[;!]")
_ANIMATED = re.compile("transform|transition|animation|will-change|background-clip")
_COLLAPSED = re.compile(
    r"(?<![a-z])(?:tabs?(?![a-z])|tab-?(?:pane|content|item|body)|tabbed|panel?(?![a-z]))"
    r"|accordion|collaps|faq|answer|spoiler|expand|toggle|read-?more|show-?more|disclosure",
    re.IGNORECASE,
)
_TOGGLE = re.compile("accordion|faq|question|collapsible", re.IGNORECASE)
_READ_MORE = re.compile(r"(?:read|show|see) more\W*$", re.IGNORECASE)
_MAX_TOGGLE_NODES = 30
_SIMPLE_SELECTOR = re.compile(r"[.#][\w-]+")
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_CSS_PIECE = re.compile(r"([^{}]*)([{}]|$)")
_MAX_STYLE_SHEET = 10_000  # a larger one is a framework's, with rules that undo each other


@lru_cache(maxsize=4096)
def class_traits(classes: str) -> int:
    traits = 0
    for name in _TRAIT_NAMES.intersection(classes.split()):
        traits |= _TRAITS[name]
    if traits & (HIDDEN | NOT_CONTENT) and _SHOWN_ON_WIDE_SCREENS.search(classes):
        traits &= ~(HIDDEN | NOT_CONTENT)
    return traits


def hides_itself(attributes: Attributes, classes: str) -> bool:
    hidden = "hidden" in attributes or class_traits(classes[:400]) & HIDDEN
    return bool(hidden or _HIDING_STYLE.search(attributes.get("style") or ""))


@lru_cache(maxsize=1024)
def _may_hide(style: str) -> bool:
    """A page repeats a few styles many times, and nearly all of them are harmless."""
    tight = style[:300].replace(" ", "").lower() + ";"
    if len(style) == 1000 or "opacity:0" in tight:
        return True
    return bool(_HIDING_STYLE.search(style) or _SHRINKING_STYLE.search(tight))


def _is_faded(node: LexborNode, attributes: Attributes, style: str) -> bool:
    style = style[:300].replace(" ", "").lower() + ";"
    if "opacity:0" in style and _TRANSPARENT_STYLE.search(style) and not _ANIMATED.search(style):
        # Scripts fade text in as the reader scrolls, and find it by its class or data.
        return not any(key == "class" or key.startswith("data-") for key in attributes)
    if node.first_child is None or not _SHRINKING_STYLE.search(style):
        return False
    return not _ANIMATED.search(style.replace("transform:scale(0)", "")) and _has_own_text(node)


def _has_own_text(node: LexborNode) -> bool:
    """Whether text is directly inside it, or in a lone inline child without attributes."""
    child = node.first_child
    if child is not None and child.tag in ("span", "b", "i") and not child.attributes:
        node = child if child.next is None else node
    return bool(node.text(deep=False).strip())


def _element_beside(node: LexborNode, side: str) -> LexborNode | None:
    other: LexborNode | None = getattr(node, side)
    return other if other is None or other.is_element_node else getattr(other, side)


def _follows_toggle(node: LexborNode) -> bool:
    """Whether it is the answer under a question, or the rest of a text under "Read more"."""
    toggle = _element_beside(node, "prev")
    if toggle is None or node.tag not in ("div", "dd", "section", "p", "span"):
        return False
    attributes = toggle.attributes
    if node.tag != "span" and (
        "aria-expanded" in attributes or _TOGGLE.search((attributes.get("class") or "")[:300])
    ):
        return True
    parts = list(islice(toggle.traverse(include_text=True), _MAX_TOGGLE_NODES))
    label = "".join([part.text_content or "" for part in parts]).strip()
    if len(parts) == _MAX_TOGGLE_NODES or len(label) > 200:
        return False
    if not label.endswith(("?", "？")):
        return _READ_MORE.search(label) is not None
    is_pair = _element_beside(toggle, "prev") is None and _element_beside(node, "next") is None
    is_control = any(part.tag in ("button", "dt") for part in parts)
    return is_control or (is_pair and toggle.tag in ("div", "h3", "h4", "h5"))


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


class _TraitsByClass(dict[str, int]):
    """What each class attribute says on one page, worked out when it is first looked up."""

    def __init__(self, hidden_by_sheet: set[str]) -> None:
        self._hidden_by_sheet = hidden_by_sheet
        self._known_names = _TRAIT_NAMES | hidden_by_sheet

    def __missing__(self, classes: str) -> int:
        names = classes[:400].split()
        traits = 0
        if not self._known_names.isdisjoint(names):
            traits = class_traits(classes[:400])
            traits |= 0 if self._hidden_by_sheet.isdisjoint(names) else HIDDEN_BY_SHEET
        self[classes] = traits
        return traits


class Visibility:
    """What one page hides, and which of that is still content."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        selectors = _hidden_by_style_sheets(tree)
        self.traits_of = _TraitsByClass(selectors)
        self.hidden_ids = {name[1:] for name in selectors if name.startswith("#")}
        self._controlled: set[str] | None = None
        self.withheld: list[LexborNode] = []  # hidden elements that the walk skipped
        self.revealed: set[int] = set()  # mem_id of those that a script would show

    def hides(self, node: LexborNode, attributes: Attributes, traits: int) -> bool:
        hidden = traits & HIDDEN or "hidden" in attributes
        if not hidden and (style := attributes.get("style")) and _may_hide(style[:1000]):
            hidden = bool(_HIDING_STYLE.search(style)) or _is_faded(node, attributes, style)
        if not hidden and (traits & HIDDEN_BY_SHEET or attributes.get("id") in self.hidden_ids):
            hidden = "display" not in (attributes.get("style") or "")
        if not hidden or node.mem_id in self.revealed or self._can_be_opened(node, attributes):
            return False
        self.withheld.append(node)
        return True

    def _can_be_opened(self, node: LexborNode, attributes: Attributes) -> bool:
        role = attributes.get("role")
        if role in ("tabpanel", "region") or attributes.get("hidden") == "until-found":
            return True
        if role in ("dialog", "alertdialog", "menu", "listbox", "tooltip", "alert"):
            return False
        name = attributes.get("id") or ""
        names = " ".join([attributes.get("class") or "", name, *_component_names(attributes)])
        if _COLLAPSED.search(names[:400]) or _follows_toggle(node):
            return True
        if name and self._controlled is None:
            controls = self._tree.css("[aria-controls]")
            self._controlled = {node.attributes["aria-controls"] or "" for node in controls}
        return bool(name) and name in (self._controlled or ())


def _hidden_by_style_sheets(tree: LexborHTMLParser) -> set[str]:
    """Each class, and each #id, that the page's own styles hide, and mention nowhere else."""
    hiding: list[str] = []
    other_selectors: list[str] = []
    for sheet in tree.tags("style"):
        css = sheet.text()
        if len(css) > _MAX_STYLE_SHEET or sheet.attributes.get("media") not in (None, "all"):
            continue
        if "none" not in css and "hidden" not in css and "-99" not in css:
            continue
        open_rules: list[str] = []
        for text, brace in _CSS_PIECE.findall(_CSS_COMMENT.sub("", css)):
            if brace == "{":
                open_rules.append(text)
            elif open_rules:
                selector = open_rules.pop()
                if not open_rules and _HIDING_STYLE.search(text):
                    hiding += [part.strip() for part in selector.split(",")]
                elif "display" in text or "visibility" in text:
                    other_selectors.append(selector)
    if not hiding:
        return set()
    undone = set(_SIMPLE_SELECTOR.findall(" ".join(other_selectors)))
    return {name.lstrip(".") for name in set(hiding) - undone if _SIMPLE_SELECTOR.fullmatch(name)}
