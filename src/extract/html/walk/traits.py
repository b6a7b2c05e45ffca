"""What an element's classes say that it is, as bits.

A class that does what a style does has that style's bit, from styles.py. The bits of classes that
hide are in visibility.py.
"""

import re

from odysseus_web_mcp.extract.html.walk import grids, prices, styles, tabs
from odysseus_web_mcp.extract.html.walk.visibility import HIDING_CLASSES, class_traits

FORMULA = 1 << 16
MATHJAX = 1 << 17  # a formula as MathJax lays it out
LISTING = 1 << 18  # code that is laid out without <pre>
CODE_BOX = 1 << 19  # may be a listing, or only the frame around one
TAB_STRIP = 1 << 20
TAB_PANEL = 1 << 21
FOOTNOTE = 1 << 22
DROP_CAP = 1 << 23
PRICE = 1 << 24  # may be a former one
RATING = 1 << 26  # may be a row of stars
SIDE_LABEL = 1 << 28  # stands beside a heading, though it is written before it

_CLASSES = {
    FORMULA: "katex mwe-math-element",
    MATHJAX: """MathJax MathJax_Preview MathJax_Display MathJax_SVG MathJax_SVG_Display
        MathJax_CHTML MJXc-display MathJax_PHTML MathJax_MathML MathJax_PlainSource""",
    LISTING: """js-file-line-container hljs-ln cm-content CodeMirror-code syntaxhighlighter
        view-lines ace_text-layer""",
    CODE_BOX: "code-block codeblock code-lines fragment w3-code diff-table",
    TAB_STRIP: tabs.STRIP_CLASSES,
    TAB_PANEL: tabs.PANEL_CLASSES,
    FOOTNOTE: """sidenote marginnote footnote inline-footnote footnote-content footnote-text
        fn-text footnote-body footnote-inline footnote-ref footnote-marker footnote-button
        ltx_note_content modern-footnotes-footnote__note""",
    DROP_CAP: "dropcap drop-cap dropcaps drop_cap initial-letter first-letter",
    SIDE_LABEL: "rightside",
    PRICE: prices.DOUBTFUL_CLASSES,
    styles.STRUCK: f"""line-through text-decoration-line-through strike strikethrough strike-through
        text-strike a-text-strike struck striked strikeout crossed-out {prices.FORMER_CLASSES}""",
    styles.RAISED: "sup super superscript supscript align-super",
    styles.LOWERED: "sub subscript align-sub",
    styles.OWN_LINE: "block d-block",
}
_TRAITS = {name: trait for trait, names in _CLASSES.items() for name in names.split()}
_STARS = re.compile(r"(?<![a-z])(?:stars?|rating)(?![a-z])|Stars?(?![a-z])|Rating")
_KNOWN_NAMES = HIDING_CLASSES.union(_TRAITS)
_STRUCK_ON_WIDE_SCREENS = re.compile(r"(?<!\S)(?:(?:sm|md|lg|\d?xl):)?!?(?:tw-)?line-through\b")


class TraitsByClass(dict[str, int]):
    """What each class attribute says on one page, worked out when it is first looked up."""

    def __missing__(self, attribute: str) -> int:
        classes = attribute[:400]
        names = classes.split()
        traits = 0
        if (
            "hid" in classes
            or ("-none" in classes and "d-" in classes)
            or not _KNOWN_NAMES.isdisjoint(names)
        ):
            traits = class_traits(classes)
            for name in names:
                traits |= _TRAITS.get(name, 0)
        if prices.may_be_former(classes):
            traits |= PRICE
        if "line-through" in classes and _STRUCK_ON_WIDE_SCREENS.search(classes):
            traits |= styles.STRUCK
        if grids.HINT.search(classes):
            traits |= styles.GRID
        if ("tar" in classes or "ating" in classes) and _STARS.search(classes):
            traits |= RATING
        self[attribute] = traits
        return traits
