"""Marks the pictures that are content, so that a reader knows what there is to ask for.

A figure stands on its own line, is no icon and labels no link. Its mark holds its caption, or else
its description. A drawing, such as a chart or a screenshot, stays with the text around it, as an
embed does. A photograph stays where its caption or description does. Tests: test_drawn_content.py.
"""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.elements import images
from odysseus_web_mcp.extract.html.walk.blocks import (
    CODE,
    EMBED,
    HEADING,
    IMAGE,
    PARAGRAPH,
    TABLE,
    Layout,
)
from odysseus_web_mcp.extract.html.walk.builder import Builder
from odysseus_web_mcp.extract.html.walk.visibility import (
    Attributes,
    Visibility,
    hides_itself,
    lineage,
)
from odysseus_web_mcp.markdown import marks
from odysseus_web_mcp.markdown.escapes import unescape
from odysseus_web_mcp.text.characters import one_line

_NO_ADDRESS = "#"  # of a drawing that is written into the page
_ADDRESSES = ("data-src", "data-lazy-src", "data-original", "src", "data-srcset", "srcset")
_BARE = marks.figure("")
_NO_PLACE = frozenset({"td", "th", "h1", "h2", "h3", "h4", "h5", "h6"})
_SENTENCE_ENDS = tuple(".:!?)。：！？।؟")
_MIN_PIXELS = 100
_MAX_BLOCKS_BACK = 12
_SIZE = re.compile(r"(?<![-\w])(?:width|height): ?(\d{1,5})px")
_DECORATION = re.compile(
    r"logo|icon|avatar|emoji|emoticon|smil(?:ie|ey)|badge|shields\.io|spacer|divider|separator|pixel"
    r"|banner|button|spinner|loading|placeholder|ornament|decorat|signature|author|profile|hero"
    r"|background|sponsor|advert|qr-?code|headshot|portrait"
    r"|(?<![a-z])(?:ads?|bg|btn|blank|arrow|line|dot|[hw]-\d)(?![a-z\d])"
)
_ALSO_OF_CHARTS = re.compile("line|dot|profile|background|pixel|loading|arrow")
_DRAWN_FORMAT = re.compile(r"\.(?:png|svg|gif)\b")
_DRAWN_NAME = re.compile(
    r"(?<![a-z])(?:chart|graph|plot|diagram+|figure|fig|abb|abbildung|screenshot|infogra\w+|gr[aá]fi[ck]o?"
    r"|sch[eé]ma|рис)s?(?![a-z])|^[图圖図]"
)
_CHART = re.compile("chart|plot|graph(?!i)", re.IGNORECASE)
_UNDRAWN = frozenset({"defs", "symbol", "style", "script", "metadata", "desc", "title"})
_MAX_LABEL_CHARS = 600
_MAX_SVG_NODES = 3000


class Figures:
    """Notes each figure during the walk. The model judges its words without our marks."""

    def __init__(self, out: Builder, visibility: Visibility) -> None:
        self._out, self._visibility = out, visibility
        self._captions: dict[int, tuple[str, bool]] = {}  # by mem_id: address, and if it's drawn
        self._seen: set[str] = set()

    def may_start(self) -> bool:
        out = self._out
        if out.line.parts and out.line.gap != "\n":
            return False
        return out.link < 0 or images.is_picture(out.layout.hrefs[out.link])

    def image(self, node: LexborNode, attributes: Attributes, first_block: int) -> None:
        """After its alt text was read. That is a block if there is one at `first_block`."""
        blocks = self._out.layout.blocks
        address = _address(attributes)
        name = address.partition("?")[0][-200:].lower()
        alt = (attributes.get("alt") or "")[:200].lower()
        if not address or not self.may_start() or _is_small(attributes):
            return
        caption = _caption(node)
        if caption is None and not self._is_content(attributes, name):
            return
        words = caption.text()[:40].strip().lower() if caption else ""
        is_named = any(map(_DRAWN_NAME.search, (name.rpartition("/")[2], alt[:40], words)))
        # With no words to go by, a picture in any format may be a chart.
        may_be_drawn = _DRAWN_FORMAT.search(name) or not (caption or images.alt_text(attributes))
        is_drawn = is_named or bool(may_be_drawn and self._is_in_prose(first_block))
        is_drawn = is_drawn and address not in self._seen  # only an ornament comes twice
        self._seen.add(address)
        if caption and caption.mem_id not in self._captions:
            self._captions[caption.mem_id] = address, is_drawn
            return
        if len(blocks) == first_block or blocks[-1].kind != IMAGE:
            if not is_drawn:
                return
            alt = images.alt_text(attributes)
            self._out.add_block(IMAGE, f"![{alt}]" if alt else _BARE)
        blocks[-1].picture = address
        if is_drawn:
            blocks[-1].part = EMBED

    def _is_in_prose(self, block: int) -> bool:
        """Whether it follows a sentence of the same text, or a heading, a list or a figure that
        does. A card's picture doesn't."""
        layout = self._out.layout
        if self._out.line.parts or not block:
            return bool(self._out.line.parts)
        holders = list(layout.lineage(self._out.element, 4))
        for before in reversed(layout.blocks[max(block - _MAX_BLOCKS_BACK, 0) : block]):
            is_sentence = before.kind == PARAGRAPH and before.text.endswith(_SENTENCE_ENDS)
            element = layout.elements[before.element]
            is_near = before.element in holders or element.parent in holders
            if is_near and (is_sentence or before.kind in (CODE, TABLE)):
                return True
            if not (before.picture or element.tag == "li" or (is_near and before.kind == HEADING)):
                break
        return False

    def _is_content(self, attributes: Attributes, name: str) -> bool:
        layout = self._out.layout
        element, *around = [layout.elements[at] for at in layout.lineage(self._out.element, 3)]
        if any(x.tag in _NO_PLACE for x in (element, *around)):
            return False
        if attributes.get("role") in ("presentation", "none") or "aria-hidden" in attributes:
            return False
        alt, classes = attributes.get("alt") or "", (attributes.get("class") or "")[:200]
        names = [*name.split("/")[-2:], classes, element.names, alt if len(alt) < 20 else ""]
        words = " ".join(names).lower()
        if _DRAWN_NAME.search(name.rpartition("/")[2]):  # line-chart.png
            words = _ALSO_OF_CHARTS.sub("", words)
        return not _DECORATION.search(words)

    def canvas(self, node: LexborNode, _tag: str, attributes: Attributes) -> None:
        """A chart that a script draws. Most other canvases are effects."""
        if not self.may_start() or _is_small(attributes):
            return
        caption, label = _caption(node), one_line((attributes.get("aria-label") or "")[:200])
        names = [f"{x.id} {x.attrs.get('class')}"[:200] for x in lineage(node, 2)]
        if caption:
            self._captions.setdefault(caption.mem_id, (_NO_ADDRESS, True))
        elif _CHART.search(" ".join(names)) or (label and attributes.get("role") == "img"):
            self._add_unlinked(label)

    def drawing(self, svg: LexborNode, attributes: Attributes) -> None:
        """An <svg> that has words in it or a caption, or is large and has a name."""
        if not self.may_start() or _is_small(attributes):
            return
        caption, labels = _caption(svg), self._labels(svg)
        if caption:
            self._captions.setdefault(caption.mem_id, (_NO_ADDRESS, True))
        title = next((part.text() for part in svg.iter() if part.tag == "title"), "")
        title = one_line((attributes.get("aria-label") or title)[:200])
        if len(labels) > 1:
            text = " · ".join(labels)
            if len(text) > _MAX_LABEL_CHARS:
                text = text[:_MAX_LABEL_CHARS].rpartition(" ")[0] + " …"
            self._out.add_block(IMAGE, f"![{title}: {text}]" if title else f"![{text}]")
            block = self._out.layout.blocks[-1]
            block.part, block.picture = EMBED, "" if caption else _NO_ADDRESS
        elif not caption and _is_large(svg) and images.is_description(title):
            self._add_unlinked(title)

    def _add_unlinked(self, words: str) -> None:
        self._out.add_block(IMAGE, f"![{words}]" if words else _BARE)
        block = self._out.layout.blocks[-1]
        block.part, block.picture = EMBED, _NO_ADDRESS

    def _labels(self, svg: LexborNode) -> list[str]:
        labels: list[list[str]] = []
        pending: list[tuple[LexborNode, list[str] | None]] = [(svg, None)]
        for _ in range(_MAX_SVG_NODES):
            if not pending:
                break
            node, label = pending.pop()
            if node.is_text_node and label is not None:
                label.append(node.text_content or "")
            elif node.first_child and node.tag not in _UNDRAWN and not self._is_unseen(node):
                if label is None and node.tag in ("text", "foreignObject", "foreignobject"):
                    label = []
                    labels.append(label)
                parts = list(islice(node.iter(include_text=True), _MAX_SVG_NODES - len(pending)))
                pending += [(part, label) for part in reversed(parts)]
        texts = (one_line(" ".join(label)[:_MAX_LABEL_CHARS]) for label in labels)
        return list(dict.fromkeys(filter(None, texts)))

    def _is_unseen(self, node: LexborNode) -> bool:
        """In SVG, an attribute does what a style does."""
        attributes = node.attributes
        keys = ("display", "visibility", "opacity", "font-size")
        style = "".join([f"{key}:{attributes[key]};" for key in keys if key in attributes])
        style += attributes.get("style") or ""
        has_no_ink = (
            attributes.get("fill") in ("none", "transparent") and "stroke" not in attributes
        )
        if node.tag in ("text", "tspan") and (has_no_ink or attributes.get("fill-opacity") == "0"):
            return True
        return self._visibility.hides(node, {"style": style}) or hides_itself(attributes)

    def mark_captions(self) -> None:
        layout = self._out.layout
        for element in layout.elements if self._captions else ():
            figure = self._captions.get(element.node.mem_id) if element.node else None
            first = layout.blocks[element.start] if element.start < element.end else None
            if figure and first and first.kind == PARAGRAPH:
                first.picture = figure[0]
                if figure[1] and not first.part:
                    first.part = EMBED


def is_drawing(svg: LexborNode) -> bool:
    """A first look, for the many icons of a page."""
    parent = svg.parent
    if parent is not None and parent.tag == "figure":
        return True
    return _is_large(svg) or svg.css_first("text, foreignObject") is not None


def _is_large(svg: LexborNode) -> bool:
    sizes = [(svg.attrs.get(key) or "").removesuffix("px")[:6] for key in ("width", "height")]
    return all(size.isdecimal() and int(size) >= 2 * _MIN_PIXELS for size in sizes)


def write_marks(layout: Layout) -> None:
    """Once the main content is chosen, puts each figure's words in its mark, and links it."""
    for block in layout.blocks:
        if block.picture and block.kind in (IMAGE, PARAGRAPH):
            words = block.text[2:-1] if block.kind == IMAGE else block.text.replace("\n", " ")
            words = "" if block.text == _BARE else words
            block.text = marks.figure(unescape(words))
            shift = len(block.text) - len(words) - 1
            block.spots = [(0, len(layout.hrefs)), *[(at + shift, x) for at, x in block.spots]]
            layout.hrefs.append(block.picture)
            layout.link_texts.append(f"Figure: {words[:80]}" if words else "Figure")


def _address(attributes: Attributes) -> str:
    for key in _ADDRESSES:
        address = (attributes.get(key) or "").strip()
        if address and not address.startswith("data:"):
            return address.split()[0].rstrip(",") if "srcset" in key else address
    return _NO_ADDRESS if len(attributes.get("src") or "") > 5000 else ""


def _is_small(attributes: Attributes) -> bool:
    sizes = [(attributes.get(key) or "").removesuffix("px")[:6] for key in ("width", "height")]
    sizes += _SIZE.findall((attributes.get("style") or "")[:300])
    pixels = [int(size) for size in sizes if size.isdecimal()]
    return bool(pixels) and (max(pixels) < _MIN_PIXELS or min(pixels) < _MIN_PIXELS // 2)


def _caption(picture: LexborNode) -> LexborNode | None:
    """The caption beside the picture or one of its wrappers."""
    for wrapper in islice(lineage(picture, 5), 1, None):
        children = list(islice(wrapper.iter(), 6))
        if len(children) == 6 or wrapper.tag in ("article", "main", "body"):
            break
        for child in children:
            is_named = child.tag in ("p", "div") and "caption" in (child.attrs.get("class") or "")
            if (is_named or child.tag == "figcaption") and child.css_first("img, svg text") is None:
                return child if child.text(strip=True) else None
    return None
