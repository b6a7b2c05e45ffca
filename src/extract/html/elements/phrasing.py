"""Openers for the elements inside a block: links, code spans, images, formulas and the like."""

import re
from collections.abc import Callable
from functools import partial
from itertools import islice

from selectolax.lexbor import LexborNode

from odysseus_web_mcp.extract.html.elements import icons, images, maths, notes, ratings
from odysseus_web_mcp.extract.html.walk.blocks import IMAGE, PARAGRAPH
from odysseus_web_mcp.extract.html.walk.builder import Builder, Closer
from odysseus_web_mcp.extract.html.walk.line import Styler
from odysseus_web_mcp.extract.html.walk.visibility import (
    SCREEN_READER,
    Attributes,
    class_traits,
    short_text,
)
from odysseus_web_mcp.markdown import marks


def _quoted(text: str, _before: str) -> str:
    return text if text[0] in "\"'“‘«„「" else f"“{text}”"


def _unless_permalink(text: str, _before: str) -> str:
    """Drops the sign by which a heading links to itself, or a footnote back to its mark."""
    return "" if text.rstrip("\ufe0e\ufe0f") in ("¶", "#", "§", "🔗", "↩", "^", "↑") else text


STYLERS: dict[str, Styler] = {
    **dict.fromkeys(("code", "kbd", "samp", "tt"), marks.code_span),
    **dict.fromkeys(("del", "s", "strike"), marks.struck),
    "sup": marks.raised,
    "sub": marks.lowered,
    "q": _quoted,
}
_MARK_STYLES = frozenset({marks.raised, notes.footnote_mark, _unless_permalink})
_COPY_LABEL = re.compile(r"\s*(?:copy(?: code)?(?: to clipboard)?|copied!?)\s*", re.IGNORECASE)
_COPY_CLASS = re.compile(r"copy(?!right)|clipboard")
_TEXT_FIELDS = frozenset({"text", "url", "email", "tel", "number", "date", "time"})
_MAX_SHIFTED_CHARS = 12
_SUBTITLE = re.compile(r"[A-Z][a-z]{3}|\w{3} \w{3}")
_WORD = re.compile(r"[^\W\d_]{4}|[A-Z]{3}")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_BASE = re.compile(r"(?:\d|\b[A-Za-z]|\b[kcm]m|\bft)$")  # of a power: a number, variable or unit
_MAX_STYLE_DEPTH = 4  # each style rewrites all the text inside it


def both(first: Closer, second: Closer) -> None:
    first()
    second()


def _precedes_text(icon: LexborNode) -> bool:
    """Whether visible text follows the icon or its wrapper. If not, the icon is the content."""
    parent = icon.parent
    if parent is None or parent.tag == "button":  # there, a cross means "close"
        return False
    after = icon.next or (parent.next if parent.tag != "td" else None)
    if after is not None and after.is_empty_text_node:
        after = after.next
    if after is None or after.is_text_node:
        return after is not None
    is_for_screen_readers = (
        class_traits((after.attributes.get("class") or "")[:400]) & SCREEN_READER
    )
    has_text = after.tag not in ("svg", "ul", "ol") and after.first_child is not None
    return has_text and not is_for_screen_readers


class Phrasing:
    """Writes inline elements into the builder's current line."""

    def __init__(
        self,
        out: Builder,
        cited: dict[str, int] | None = None,
        has_anchor: Callable[[str], bool] = bool,
    ) -> None:
        self._out = out
        self._has_anchor = has_anchor
        self._note = ""  # to be written after the mark that is open
        self._cited = {} if cited is None else cited  # gets the id that each footnote mark leads to
        self.described: dict[str, int] = {}  # the same by ARIA, with the mark's block
        self._styles: list[Styler] = []
        self._link_label: str | None = None  # used if the open link has no text
        self.after_element = False  # the last thing seen was the end of an inline element

    def plain(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        out = self._out
        line = out.line
        if self.after_element and (not self._styles or self._styles == [marks.struck]):
            line.elements_touch = True
        classes = attributes.get("class")
        if classes == "num" and line.parts and line.parts[-1][-1].isdigit():
            line.gap = line.gap or " "  # the fraction after a whole number
        if classes and line.length < 40 and len(line.names) < 100:
            line.names += " " + classes[:100]
        if "id" not in attributes and (tag != "a" or "name" not in attributes):
            return self._close
        name = attributes.get("name") if tag == "a" else None
        marker, length = out.open_marker(tag), line.length
        for each in filter(None, (name, attributes.get("id"))):
            out.name(each, marker)

        def close() -> None:
            if out.line is not line or line.length > length:
                marker.end = len(out.layout.blocks) + bool(out.line.parts)
            self.after_element = True

        return close

    def _close(self) -> None:
        self.after_element = True

    def link(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        out = self._out
        line = out.line
        if "href" not in attributes:
            return self.plain(node, tag, attributes)
        href = attributes["href"] or ""
        touches_link = self.after_element and line.spots and out.layout.hrefs[-1] != href
        if touches_link and not line.gap and not self._styles and line.parts:
            line.gap = " " if line.parts[-1][-1].isalnum() else ""
        close = self.plain(node, tag, attributes)
        if href[:1] == "#" and marks.code_span not in self._styles:
            if self._styles == [marks.raised]:
                self._styles[0] = notes.footnote_mark
            is_mark = self._styles == [notes.footnote_mark] or notes.is_link(href, attributes)
            if len(href) > 1 and (is_mark or notes.is_sign(node)):
                self._cited.setdefault(href[1:], len(out.layout.hrefs))
            if is_mark and len(attributes) > 1:
                close = self.with_note(node, attributes, close)
            is_bare = is_mark and not self._styles and node.text(deep=False).isdecimal()
            is_bare = is_bare and bool(line.parts) and line.parts[-1][-1] not in "[(,-–"
            styler = notes.footnote_mark if is_bare else _unless_permalink
            close = partial(both, self._style(styler), close)
        out.open_link(href)
        self._link_label = attributes.get("aria-label") or attributes.get("title")

        return self._close_link if close == self._close else partial(both, self._close_link, close)

    def _close_link(self) -> None:
        self._out.close_link(self._link_label)
        self.after_element = True

    def masked_address(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        """An e-mail address that a script would unmask: its bytes are XORed with the first."""
        try:
            key, *masked = bytes.fromhex(attributes["data-cfemail"] or "")
            self._out.add_text(bytes(byte ^ key for byte in masked).decode())
        except ValueError:
            return self.plain(node, tag, attributes)
        return None

    def styled(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        styler = STYLERS[tag]
        if tag in ("sup", "sub"):
            self.after_element = False
        if tag == "sup" and self._styles == [_unless_permalink]:
            styler = notes.footnote_mark
            name = self._out.layout.hrefs[self._out.link][1:] if self._out.link >= 0 else ""
            if name:
                self._cited.setdefault(name, self._out.link)
        close = self.plain(node, tag, attributes)
        if tag not in ("sup", "sub") and {styler, marks.code_span}.intersection(self._styles):
            return close
        if tag == "sup" and attributes:
            note = attributes.get("aria-details") or attributes.get("aria-describedby")
            if note:
                self.described.setdefault(note, len(self._out.layout.blocks))
            close = self.with_note(node, attributes, close)
        if self._note and styler is marks.raised and not _BASE.search(self._touching_text()):
            styler = notes.footnote_mark
        return partial(both, self._style(styler), close)

    def raised(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        """A superscript that is made by a style or a class. Badges and units are raised too."""
        text, before = self._shifted_text(node), self._touching_text()
        if text and not (_WORD if before else _LETTERS).search(text):
            return self.styled(node, "sup", attributes)
        return self.plain(node, tag, attributes)

    def lowered(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer:
        """A subscript touches the text before it. The class "sub" also names captions and units."""
        text, before = self._shifted_text(node), self._touching_text()
        is_caption = _SUBTITLE.search(text) or (before[-1:].isdigit() and not text.isdecimal())
        if text and before and not is_caption:
            return self.styled(node, "sub", attributes)
        return self.plain(node, tag, attributes)

    def _touching_text(self) -> str:
        """The end of the line so far, unless white space follows it."""
        line = self._out.line
        return line.parts[-1][-16:] if line.parts and not line.gap else ""

    def _shifted_text(self, node: LexborNode) -> str:
        """Its text, if that is short and no tag around it or inside it shifts it already."""
        text = short_text(node)
        around = node.parent.tag if node.parent else ""
        inside = (part.tag for part in islice(node.traverse(), 4))
        is_shifted = not {"sup", "sub"}.isdisjoint((around, *inside))
        return "" if is_shifted or len(text) > _MAX_SHIFTED_CHARS else text

    def with_note(self, node: LexborNode, attributes: Attributes, close: Closer) -> Closer:
        """Adds the note that a mark holds in an attribute, unless the mark leads to a copy."""
        note, href = notes.held_note(node, attributes), attributes.get("href") or ""
        if not note or not self._out.line.parts or (href[1:] and self._has_anchor(href[1:])):
            return close
        self._note = note
        return partial(both, close, self._write_note)

    def _write_note(self) -> None:
        if self._note and _MARK_STYLES.isdisjoint(self._styles):
            self._out.line.add(f" [Note: {self._note}]")
            self._note = ""

    def within(self, styler: Styler, close: Closer) -> Closer:
        """Applies a style to the element that has just been opened, and that `close` ends."""
        return close if styler in self._styles else partial(both, self._style(styler), close)

    def _style(self, styler: Styler) -> Closer:
        if len(self._styles) >= _MAX_STYLE_DEPTH:
            return self._close
        line, first_part = self._out.line, len(self._out.line.parts)
        first_block = len(self._out.layout.blocks) + bool(first_part)
        self._styles.append(styler)
        line.is_code = marks.code_span in self._styles

        def close() -> None:
            chosen = self._styles.pop()
            line.is_code = marks.code_span in self._styles
            if self._out.line is line:
                line.restyle(first_part, chosen)
            elif chosen is marks.struck:  # it holds whole paragraphs
                self._out.line.restyle(0, chosen)
                for block in self._out.layout.blocks[first_block:]:
                    if block.kind == PARAGRAPH:
                        block.text = chosen(block.text, "")
            if self._note:
                self._write_note()

        return close

    def control(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        """A button or label. It may be the question of an accordion, so its text is kept."""
        if tag == "button":
            label = (
                node.text(deep=False).strip()
                or "".join([part.text(deep=False) for part in islice(node.iter(), 3)]).strip()
            )
            label = label or attributes.get("aria-label") or ""
            names = f"{attributes.get('class')} {attributes.get('id')}"
            if _COPY_LABEL.fullmatch(label[:40]) or _COPY_CLASS.search(names.lower()):
                return None
        self._out.layout.controls.append(len(self._out.layout.blocks))
        self._out.add_text(" ")
        return partial(both, self.plain(node, tag, attributes), partial(self._out.add_text, " "))

    def field(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        is_task = attributes.get("type") == "checkbox" and "disabled" in attributes
        if is_task and self._out.frames:
            self._out.add_text("[x]" if "checked" in attributes else "[ ]")
        is_shown = "readonly" in attributes or "disabled" in attributes
        if is_shown and (attributes.get("type") or "text").lower() in _TEXT_FIELDS:
            self._out.add_text(f" {attributes.get('value') or ''}")
        self._out.add_text(" ")

    def gauge(self, node: LexborNode, tag: str, attributes: Attributes) -> Closer | None:
        """A bar shows its value, which the page may also have put in words inside it."""
        value, most = attributes.get("value"), attributes.get("max") or "1"
        if node.text(deep=False).strip() or next(node.iter(), None) is not None:
            return self.plain(node, tag, attributes)
        if value and (tag == "meter" or value != "0"):  # else it waits for a script
            self._out.add_text(f" {value[:20]}/{most[:20]} ")
        return None

    def line_break(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        if tag == "hr" or self._out.line.gap == "\n":
            self._out.end_line()
        else:
            self._out.line.gap = "\n"

    def formula(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        if tag != "script" or (attributes.get("type") or "").startswith("math/"):
            self._add_formula(maths.formula(node))

    def _add_formula(self, tex: str) -> None:
        line = self._out.line
        was_code, line.is_code = line.is_code, True
        self._out.add_text(tex)
        line.is_code = was_code

    def icon(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        """A mark before the text of a cell, or a cross before that of a list item."""
        out = self._out
        in_cell = out.is_at_start_of_cell()
        if (in_cell or out.is_at_start_of_cell("li")) and out.link < 0 and _precedes_text(node):
            mark = icons.mark_of(node, attributes)
            if mark == icons.CROSS or (in_cell and mark == icons.TICK):
                out.add_text(f"{mark} ")

    def image(self, node: LexborNode, tag: str, attributes: Attributes) -> None:
        out = self._out
        if images.is_formula(attributes.get("class") or "") or maths.tex_of_image(attributes):
            self._add_formula(maths.formula(node))
            return
        holder = out.layout.elements[out.element].tag
        may_be_formula = out.line.parts or holder in images.TEXT_HOLDERS
        may_be_formula = out.link < 0 and (may_be_formula or "=" in (attributes.get("alt") or ""))
        formula = images.plain_formula(node, attributes) if may_be_formula else ""
        if formula:
            self._add_formula(formula)
            return
        alt = images.alt_text(attributes)
        if ratings.rating_in(alt) and out.link < 0:
            out.add_text(f" {alt} ")
        elif images.is_symbol(alt) or (len(alt) == 1 and alt.isupper() and holder == "p"):
            out.add_text(alt)  # a letter is a drop cap
        elif out.link >= 0 and holder != "h1" and not images.is_picture(out.layout.hrefs[out.link]):
            self._link_label = alt
        elif holder in ("td", "th") or (out.line.parts and images.is_description(alt)):
            out.add_text(f" ![{alt}] ")
        elif not out.line.parts and (holder == "h1" or images.is_description(alt)):
            out.add_block(IMAGE, f"![{alt}]")
