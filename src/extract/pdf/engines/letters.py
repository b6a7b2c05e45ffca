"""A page's glyphs as a reader gets them. Every reading of a page starts here."""

import re
from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

from pypdfium2 import raw

from odysseus_web_mcp.extract.pdf.engines.doubts import (
    FileTraits,
    find_doubts,
    off_page,
    quick_doubts,
)
from odysseus_web_mcp.extract.pdf.engines.fonts import Fonts, give_width, mark_unknown
from odysseus_web_mcp.extract.pdf.engines.page_objects import Drawn, Rect, holds, page_objects
from odysseus_web_mcp.extract.pdf.engines.unseen import take_off, unseen_glyphs
from odysseus_web_mcp.text.characters import join_surrogates

_HYPHEN_AT_LINE_END = re.compile("[\ufffe\x02]")  # PDFium's marks for it
_SPACES = re.compile(" {2,}")


def spelled(text_page: Any, is_exact: bool) -> str:
    """A character for each glyph."""
    text = str(text_page.get_text_range())
    indexes = range(text_page.count_chars())
    if len(text) == len(indexes) and (text.isascii() or not is_exact):
        return text
    codes = map(partial(raw.FPDFText_GetUnicode, text_page.raw), indexes)
    return "".join([chr(code) if code < 0x110000 else "\ufffd" for code in codes])


def unchecked_text(text_page: Any) -> str:
    """As PDFium has it, seen or not."""
    text = str(text_page.get_text_bounded())
    return mark_unknown(_HYPHEN_AT_LINE_END.sub("-\n", text))


class FontLetters:
    """`text` has a character for each of PDFium's glyphs, and a space for one that is left out.

    If not `is_exact`, it may misname a glyph that has no character, which saves a call for each.
    It then also spares costly drawings, and `is_rough` says if it may have kept unseen text.
    Nothing that lies within `unchecked` is looked at for that.
    Closing the page frees all that this holds.
    """

    def __init__(
        self, page: Any, traits: FileTraits, is_exact: bool = True, unchecked: Rect | None = None
    ) -> None:
        self.page = page
        self.objects = page_objects(page)
        self.has_hidden_words = False  # within the page, where a reader might expect them
        self.is_rough = False
        beside = off_page(self.objects, page.get_bbox())
        self.has_unseen = bool(beside)
        self._take_off(beside)
        fonts = Fonts(self.objects)
        self.text_page = page.get_textpage()
        self._read_without_font(fonts.lacking_glyphs())
        if unchecked:
            self.objects = [item for item in self.objects if not holds(unchecked, item.rect)]
        unseen = self._find_unseen(traits, is_exact)
        text = spelled(self.text_page, is_exact)
        text, self._named, self.is_shifted = fonts.respell(self.text_page, text, bool(unchecked))
        self.text = text
        self._left_out: set[int] = set()
        self.leave_out(unseen)
        if is_exact and 1 in self.unmapped:  # such a glyph's code means nothing, even a tab's
            pairs = zip(self.text, self.unmapped, strict=True)
            self.text = "".join("\0" if error and char < " " else char for char, error in pairs)
        self.text = mark_unknown(self.text)

    @cached_property
    def unmapped(self) -> list[int]:
        """1 for each glyph whose font names no character."""
        ask = partial(raw.FPDFText_HasUnicodeMapError, self.text_page.raw)
        errors = [*map(ask, range(len(self.text)))]
        for index in self._named | self._left_out:
            errors[index] = 0
        return errors

    @property
    def plain(self) -> str:
        """Its lines in the order drawn."""
        text = _HYPHEN_AT_LINE_END.sub("-\n", self.text)
        if self._left_out:
            text = _SPACES.sub(" ", text)
        return join_surrogates(text)

    def leave_out(self, indexes: Sequence[int]) -> None:
        if indexes:
            self._left_out.update(indexes)
            self.text = "".join(" " if i in self._left_out else c for i, c in enumerate(self.text))

    def within(self, rect: Rect) -> str:
        """The text in this part of the page."""
        if not self.has_unseen:
            return str(self.text_page.get_text_bounded(*rect))
        inside = (char for char, box in self._boxes if holds(rect, box, slack=3))
        return "".join(inside)

    @cached_property
    def _boxes(self) -> list[tuple[str, Rect]]:
        return [(char, self.text_page.get_charbox(i)) for i, char in enumerate(self.text)]

    def _read_without_font(self, texts: Sequence[Drawn]) -> None:
        """Brings back the Chinese, say, that PDFium skips where no font can draw it."""
        if not texts:
            return
        give_width(texts)
        second = self.page.get_textpage()
        before, after = ("".join(t.get_text_range().split()) for t in (self.text_page, second))
        if len(after) > len(before):
            self.text_page = second
        else:  # they are spaces, which PDFium places better by itself
            self._take_off(texts)

    def _find_unseen(self, traits: FileTraits, is_exact: bool) -> list[int]:
        doubts = find_doubts(self.page, self.objects, traits)
        if doubts and not is_exact:
            quick = quick_doubts(self.objects, doubts)
            doubts, self.is_rough = quick, len(quick) < len(doubts)
        # PDFium reads only the first of two like texts in one place, and the second may be seen.
        # So what is wholly unseen is taken off the page, and the rest is read again.
        for is_last in (False, False, True):
            if not doubts:
                break
            found = list(unseen_glyphs(self.page, self.text_page, self.objects, doubts))
            bounds = self.page.get_bbox()
            within = (len(indexes) for doubt, indexes, _ in found if holds(bounds, doubt.text.rect))
            self.has_hidden_words |= sum(within) > 1
            self.has_unseen |= bool(found)
            whole = [doubt.text for doubt, _, is_whole in found if is_whole]
            if is_last or not whole:
                return [index for _, indexes, _ in found for index in indexes]
            gone = set(map(id, whole))
            self._take_off(whole)
            self.text_page = self.page.get_textpage()
            doubts = [doubt for doubt in doubts if id(doubt.text) not in gone]
        return []

    def _take_off(self, texts: Sequence[Drawn]) -> None:
        take_off(texts)
        gone = set(map(id, texts))
        self.objects = [item for item in self.objects if id(item) not in gone]
