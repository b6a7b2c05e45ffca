"""What a page's own small <style> sheets do to its text."""

import re
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from odysseus_web_mcp.extract.html.walk import styles

_SIMPLE_SELECTOR = re.compile(r"[.#][\w-]+")
_CSS_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_CSS_PIECE = re.compile(r"([^{}]*)([{}]|$)")
_SHEET_WORDS = ("none", "hidden", "-99", "line-through", "list-style", "align:su", "align: su")
_LETTERED = re.compile(r"list-style[^;]{0,30}(?:lower|upper)-(?:alpha|roman|latin)")
_SHORT_SELECTOR = re.compile(r"[\w.#-]{1,60}(?:[ >]{1,3}[\w.#-]{1,60}){0,2}")
_MAX_COPIED_RULES = 20
_SHEET_RULE = re.compile(r"display|visibility|clip|line-through|-\d{3}|align: ?su")
_MAX_STYLE_SHEET = 10_000  # a larger one is a framework's, with rules that undo each other


def _copy_into_style(tree: LexborHTMLParser, selector: str, declaration: str) -> None:
    """Gives the elements that a rule selects its declaration as an inline style."""
    if _SHORT_SELECTOR.fullmatch(selector):
        with suppress(SelectolaxError):
            for node in tree.css(selector):
                style = node.attributes.get("style") or ""
                if "list-style" not in style and "text-decoration" not in style:
                    node.attrs["style"] = f"{declaration};{style}"


def effects_by_name(tree: LexborHTMLParser) -> dict[str, int]:
    """Each class and #id that is hidden for good, struck out or shifted, with that one effect."""
    found: dict[str, int] = {}
    other_selectors: list[str] = []
    copied: list[tuple[str, str]] = []
    for sheet in tree.tags("style"):
        css = sheet.text(deep=False)
        if len(css) > _MAX_STYLE_SHEET or sheet.attributes.get("media") not in (None, "all"):
            continue
        if not any(word in css for word in _SHEET_WORDS):
            continue
        open_rules: list[str] = []
        for text, brace in _CSS_PIECE.findall(_CSS_COMMENT.sub("", css)):
            if brace == "{":
                open_rules.append(text)
            elif open_rules:
                selector = open_rules.pop()
                effects = 0 if open_rules or not _SHEET_RULE.search(text) else styles.keywords(text)
                lettered = None if open_rules else _LETTERED.search(text)
                if effects & styles.STRUCK:
                    copied += [(x, "text-decoration:line-through") for x in selector.split(",")]
                elif lettered:
                    copied += [(x, lettered[0]) for x in selector.split(",")]
                if effects & (styles.GONE | styles.STRUCK):
                    effect = styles.REMOVED if effects & styles.GONE else styles.STRUCK
                    found |= dict.fromkeys(map(str.strip, selector.split(",")), effect)
                elif effects & (styles.RAISED | styles.LOWERED):
                    effect = styles.RAISED if effects & styles.RAISED else styles.LOWERED
                    names = (x.strip().removeprefix("span") for x in selector.split(","))
                    found |= dict.fromkeys(names, effect)
                elif "display" in text or "visibility" in text:
                    other_selectors.append(selector)
    for selector, declaration in copied[:_MAX_COPIED_RULES]:
        _copy_into_style(tree, selector.strip(), declaration)
    undone = set(_SIMPLE_SELECTOR.findall(" ".join(other_selectors))) if found else ()
    return {
        name.lstrip("."): effect
        for name, effect in found.items()
        if _SIMPLE_SELECTOR.fullmatch(name) and (effect != styles.REMOVED or name not in undone)
    }
