"""Edits an EPUB's chapters to be what their styles show, and reads their passages for the check."""

import posixpath
import re
from contextlib import suppress
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from odysseus_web_mcp.extract.html.walk import styles
from odysseus_web_mcp.extract.html.walk.parsing import parse
from odysseus_web_mcp.extract.html.walk.visibility import Visibility
from odysseus_web_mcp.extract.office.markup import passages_of
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.office.pieces import SecondReading
from odysseus_web_mcp.extract.office.runs import Look, is_symbol_font
from odysseus_web_mcp.extract.office.writing import tick
from odysseus_web_mcp.extract.positions import LOWERED, RAISED
from odysseus_web_mcp.text.charset import decode

_Rule = tuple[str, Look]  # a selector, and how it makes text look

_SELF_CLOSED = re.compile(r"<(?!br\b)([\w:]++)(\s[^<>]*|)/>")
_VOID = re.compile(r"<((?:img|br|hr|input|col|wbr|source|embed|area|param|track)\b[^<>]*+)>")
_CDATA = re.compile(r"<!\[CDATA\[([^<>]*?)\]\]>")  # text in XHTML, but a comment in HTML
_BLOCK_TAG = re.compile(
    r"</?(?:p|div|h[1-6]|li|t[dh]|d[dt]|br|pre|blockquote|(?:fig)?caption|section|aside|text)"
    r"\b[^<>]*>|<(?:\w+:)?math\b(?:[^<]++|<(?!/?(?:\w+:)?math\b))*+"
)
# Comments, and rules that hold only for some devices.
_NO_RULES = re.compile(r"/\*.*?(?:\*/|\Z)|@[^{};@]*+(?:;|\{(?:[^{}]++|\{[^{}]*+\})*+\})", re.DOTALL)
_FONT = re.compile(r"font-family\s*:\s*[\"']?([\w ]+)", re.IGNORECASE)
_TINY = re.compile(r"font-size\s*:\s*[0-2](?:\.\d+)?p[tx]", re.IGNORECASE)
_WHITE = re.compile(r"(?<![\w-])color\s*:\s*(?:white|#fff(?:fff)?)\b", re.IGNORECASE)
_BACKDROP = re.compile(r"background(?![\w-]*\s*:\s*(?:transparent|none))|bgcolor|absolute|@media")
_ROOT = (
    '<html xmlns="http://www.w3.org/1999/xhtml" xmlns:epub="http://www.idpf.org/2007/ops"'
    ' xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:m="http://www.w3.org/1998/Math/MathML"'
    ' xmlns:mml="http://www.w3.org/1998/Math/MathML">'
)
_MAX_RULES = 100
_TAG_RULES = [("sup", Look(position=RAISED)), ("sub", Look(position=LOWERED))]


def prepare_epub(package: Package) -> SecondReading:
    reading = SecondReading()
    root = package.xml("META-INF/container.xml").find(".//{*}rootfile")
    index = "" if root is None else root.get("full-path", "")
    book = package.xml(index)
    files = {
        item.get("id"): package.resolve(posixpath.dirname(index), item.get("href", ""))
        for item in book.iter("{*}item")
        if "html" in item.get("media-type", "html")
    }
    sheets: dict[str, list[_Rule]] = {}
    css = (name for name in package.names if name.lower().endswith(".css"))
    has_backdrop = any(_BACKDROP.search(package.read(name).decode("latin-1")) for name in css)
    for name in dict.fromkeys(files.get(entry.get("idref")) for entry in book.iter("{*}itemref")):
        package.is_damaged |= name is not None and name not in package.names
        if name not in package.names:
            continue
        source = _CDATA.sub(lambda found: escape(found[1]), decode(package.read(name)))
        tree = parse(_SELF_CLOSED.sub(r"<\1\2></\1>", source))
        rules = [rule for style in tree.css("style") for rule in _rules(style.text())]
        for link in tree.css("link[rel=stylesheet]"):
            sheet = package.resolve(posixpath.dirname(name), link.attributes.get("href") or "")
            if sheet not in sheets:
                sheets[sheet] = _rules(decode(package.read(sheet)))
            rules += sheets[sheet]
        _as_shown(tree, rules[:_MAX_RULES], has_backdrop or bool(_BACKDROP.search(source)), reading)
        body = _VOID.sub(r"<\1/>", (tree.body and tree.body.html) or "").replace("&nbsp;", "\xa0")
        package.replaced[name] = f"{_ROOT}{body}</html>".encode()
        reading.passages += passages_of(body, _BLOCK_TAG)
    return reading


def _rules(sheet: str) -> list[_Rule]:
    """Only those that change what text means."""
    rules = (rule.rpartition("{") for rule in _NO_RULES.sub("", sheet).split("}"))
    looks = ((selector.strip(), _look(style)) for selector, _, style in rules)
    return [rule for rule in looks if rule[1] != Look() and ":" not in rule[0]]


def _look(style: str) -> Look:
    effects, font = styles.effects_of(style), _FONT.search(style)
    return Look(
        font[1].strip() if font and is_symbol_font(font[1].strip()) else "",
        RAISED if effects & styles.RAISED else LOWERED if effects & styles.LOWERED else "",
        is_hidden=bool(effects & styles.GONE),
        is_tiny=bool(_TINY.search(style)),
        is_white=bool(_WHITE.search(style)),
        is_struck=bool(effects & styles.STRUCK),
    )


def _as_shown(
    tree: LexborHTMLParser, rules: list[_Rule], has_backdrop: bool, reading: SecondReading
) -> None:
    visibility = Visibility(tree)
    found: list[tuple[LexborNode, Look]] = []
    for selector, look in [*_TAG_RULES, *rules]:
        with suppress(SelectolaxError):
            found += ((node, look) for node in tree.css(selector))
    for node in tree.css("[style], [hidden], .hidden"):
        look = _look(node.attributes.get("style") or "")
        found.append((node, look._replace(is_hidden=visibility.hides(node, node.attributes))))
    looks: dict[int, tuple[LexborNode, Look]] = {}
    for node, stated in found:
        # An element inside may set another size or colour.
        is_leaf = next(node.iter(), None) is None
        is_white = stated.is_white and is_leaf and not has_backdrop
        look = stated._replace(is_tiny=stated.is_tiny and is_leaf, is_white=is_white)
        if look == Look():
            continue
        for part in node.traverse(include_text=True):
            if part.is_text_node:
                earlier = looks.get(part.mem_id, (part, Look()))[1]
                looks[part.mem_id] = part, look.over(earlier)
            elif look.is_hidden and part.tag == "img":
                part.attrs["alt"] = ""
    for part, look in looks.values():
        text = part.text_content or ""
        if text.strip():
            part.replace_with(reading.shown(text, look))
    for box in tree.css("input[type=checkbox], input[type=radio]"):
        box.replace_with(tick("checked" in box.attributes))
    tree.strip_tags(["script", "style", "template", "rt", "rp"])
