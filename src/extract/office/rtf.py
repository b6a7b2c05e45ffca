"""Edits RTF to be what Word shows, and reads its passages for the check.

White text counts as unseen only in a file that shades nothing, on a page that has no shape.
"""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from odysseus_web_mcp.extract.office.fields import in_instruction, shown_by
from odysseus_web_mcp.extract.office.pieces import SecondReading, plain_piece
from odysseus_web_mcp.extract.office.rtf_header import RtfHeader
from odysseus_web_mcp.extract.office.rtf_syntax import group_end, spelled
from odysseus_web_mcp.extract.office.runs import LARGEST_UNSEEN_SIZE, Look, is_white, shares_page
from odysseus_web_mcp.extract.office.writing import comment, insert, tick
from odysseus_web_mcp.extract.positions import LOWERED, RAISED
from odysseus_web_mcp.text.characters import join_surrogates

_POSITIONS = {b"super": RAISED, b"sub": LOWERED, b"nosupersub": ""}
_CHARACTERS = {
    **dict.fromkeys((b"tab", b"line", b"emspace", b"enspace"), " "),
    b"emdash": "—",
    b"endash": "–",
    b"bullet": "•",
    b"lquote": "‘",
    b"rquote": "’",
    b"ldblquote": "“",
    b"rdblquote": "”",
}
_ESCAPES = {b"\\~": "\xa0", b"\\_": "-", b"\\\\": "\\", b"\\{": "{", b"\\}": "}"}
_ENDS = (b"par", b"cell", b"nestcell", b"row", b"sect", b"page")
_MARGINS = tuple(side + page for side in (b"header", b"footer") for page in (b"", b"l", b"r", b"f"))
# Groups whose text is gathered apart from the paragraph that they stand in.
_GATHERED = (
    *_MARGINS,
    *b"footnote shptxt dptxbxtext annotation atnauthor field fldinst fldrslt ffl listtext".split(),
)
# Groups whose text is not the document's. So is any other that starts with \*.
_SKIPPED = (
    *b"fonttbl stylesheet colortbl info pict pntext pn sp xe tc nonesttables objdata".split(),
    *b"listtable revtbl shprslt ftnsep ftnsepc aftnsep aftnsepc".split(),
)
_ENTERED = (b"shpinst", b"formfield", b"do", b"nesttableprops")
_FORMATS = b"f v deleted plain uc up fs cf bin u ffres ffdefres ls objemb".split()
_STYLING = b"s cs pard highlight chcbpat".split()
_FORMATS += [*_STYLING, b"trowd", b"clvmrg", b"cellx"]
_WORDS = b"|".join([*_POSITIONS, *_CHARACTERS, *_ENDS, *_GATHERED, *_SKIPPED, *_ENTERED, *_FORMATS])
# Most control words don't matter here, and the last branch takes a whole run of them.
_TOKEN = re.compile(
    rb"(?P<text>(?:[^{}\\]++|\\'[0-9a-fA-F]{2})++)|(?P<brace>[{}])"
    rb"|(?:\\\*\s*+)?\\(?P<word>%b)(?![a-zA-Z])(?P<number>-?\d{1,10}+)? ?|(?P<escape>\\[^a-zA-Z])"
    rb"|(?:\\(?!(?:%b)(?![a-zA-Z]))[a-zA-Z]++-?\d*+ ?)++" % (_WORDS, _WORDS),
    re.DOTALL,
)
_SHADING = re.compile(rb"\\(?:cbpat|clcbpat|chcbpat|highlight|cb|shading)[1-9]")
_SHAPE = re.compile(rb"\\(?:shp|do)\b")
_ON_EVERY_PAGE = re.compile(rb"\\(?:(?:header|footer)[lrf]?|background)\b")
_PAGE_BREAK = re.compile(rb"\\(?:page|pagebb)\b")
_BYTE = re.compile(rb"\\'(..)|[\r\n]")
# A list whose numbers the converter would not write as Word does, such as 第二条.
_ODD_LIST = re.compile(
    rb"\\levelnfc(?:[5-9]|1\d|2[0-24-9]|[3-6]\d)\b|\\leveltext[^;]{0,80}\\u[1-3]\d{4}\b"
)
_WORD_ART = re.compile(rb"\\sp\s*\{\\sn gtextUNICODE\}\s*\{\\sv ([^{}]*)")
# A shape's own properties end where its text or another shape starts.
_SHAPE_PART = re.compile(rb"(?P<hidden>\\sn fHidden\}\s*\{\\sv 1\})|\\shp(?:txt|inst|rslt)\b")
_SHAPE_TEXT = re.compile(rb"\\(?:shptxt|dptxbxtext|sn gtextUNICODE)\b")
_MORE_THAN_TEXT = re.compile(rb"\\(?:cell|field|footnote|pict|ls)(?![a-z])")
_CONVERTERS_ENCODINGS = ("cp125", "cp9", "cp874", "gbk", "latin")  # it reads others as cp1252
_NO_CHOICE = 25  # a form field's result, when its default holds


@dataclass(slots=True)
class _Group:
    """The text of the body, or of a group in `_GATHERED`."""

    name: bytes
    depth: int = 0
    parts: list[str] = field(default_factory=list)
    values: dict[bytes, int] = field(default_factory=dict)  # of a form field
    entries: list[str] = field(default_factory=list)  # of a drop-down
    instruction: str = ""
    start: int = 0  # in the edited file, of a text box that stands within a paragraph
    first_passage: int = 0  # of such a box


class _State(NamedTuple):
    """What holds until the end of a group."""

    font: bytes = b""  # the text's own
    look: Look = Look()
    is_deleted: bool = False
    fallback_chars: int = 1  # how many follow a \u, for programs that don't know it
    run_font: bytes = b""  # of its character style
    paragraph_font: bytes = b""
    colour: str = ""
    highlight: str = ""
    shading: str = ""


def prepare_rtf(body: bytes) -> tuple[bytes, SecondReading]:
    editor = _Editor(body.lstrip(b"\xef\xbb\xbf \r\n"))
    return editor.edited(), editor.reading


class _Editor:
    def __init__(self, body: bytes) -> None:
        self.reading = SecondReading()
        self._body, self._kept = body, bytearray()
        self._header = RtfHeader(body)
        self._states = [_State(paragraph_font=self._header.style_fonts.get(0, b""))]
        self._position = 0
        self._columns = [False]  # whether each cell of the row is under a merged one
        self._cell_edges = [0]  # among the passages
        self._groups = [_Group(b"")]
        self._fallback = 0
        self._author = ""
        self._has_own_labels = b"\\listtext" in body and bool(_ODD_LIST.search(body))
        self._whites = {
            number for number, colour in self._header.colours.items() if is_white(colour)
        }
        if self._whites and (_SHADING.search(body) or _has_shape_on_every_page(body)):
            self._whites = set()

    @cached_property
    def _pages(self) -> list[list[int]]:
        """Where the shapes and the page breaks are."""
        return [[x.start() for x in kind.finditer(self._body)] for kind in (_SHAPE, _PAGE_BREAK)]

    def _font(self, state: _State) -> bytes:
        return state.font or state.run_font or state.paragraph_font or self._header.default_font

    def edited(self) -> bytes:
        body, kept, states, position = self._body, self._kept, self._states, 0
        while True:
            token = _TOKEN.match(body, position)
            if token is None:
                break
            source, kind, word = token[0], token.lastgroup, token["word"]
            position = self._position = token.end()
            if kind == "text":
                source = self._typed(source)
            elif source == b"{":
                states.append(states[-1])
            elif source == b"}":
                source += self._close()
            elif len(states) > 2 and (source == b"\\*" or word in _SKIPPED):
                position = group_end(body, position, 1)[1]
                source = body[token.start() : position]
                self._note_word_art(source)
            elif len(states) > 2 and word in (b"shpinst", b"do") and self._is_hidden_shape(word):
                position = group_end(body, position, 1)[1]
                has_text = _SHAPE_TEXT.search(body, token.start(), position)
                self.reading.has_unseen_text |= bool(has_text)
            elif word == b"bin":
                position += max(0, int(token["number"] or 0))
                source = body[token.start() : position]
            elif word:
                source = self._control(source, word, token["number"])
            elif source in _ESCAPES:
                source = self._shown(source, _ESCAPES[source])
            elif source in (b"\\\n", b"\\\r"):
                source = self._control(source, b"par", None)
            kept += source
        for group in self._groups:
            self._end_paragraph(group)
        return bytes(kept)

    def _is_hidden_shape(self, word: bytes) -> bool:
        """By its own property, or as the text that it is anchored in."""
        state = self._states[-1]
        part = _SHAPE_PART.search(self._body, self._position) if word == b"shpinst" else None
        return state.look.is_hidden or state.is_deleted or bool(part and part["hidden"])

    def _note_word_art(self, group: bytes) -> None:
        art = _WORD_ART.match(group)
        if art:
            self._groups.append(_Group(b"shptxt"))
            for token in _TOKEN.finditer(art[1]):
                if token["text"]:
                    self._typed(token[0])
                elif token["word"] == b"u":
                    self._control(token[0], b"u", token["number"])
            self._end_paragraph(self._groups.pop())

    def _typed(self, source: bytes) -> bytes:
        data = _BYTE.sub(lambda found: bytes.fromhex((found[1] or b"").decode()), source)
        if not data or (len(self._states) == 1 and b"\0" in data):  # padding after the end
            return source
        skipped, self._fallback = self._fallback, max(0, self._fallback - len(data))
        encoding = self._header.encodings.get(self._font(self._states[-1]), self._header.encoding)
        text = data[skipped:].decode(encoding, "replace")
        # Each \u is written anew, so what stands in for it goes.
        is_foreign = not text.isascii() and not encoding.startswith(_CONVERTERS_ENCODINGS)
        return self._shown(spelled(text) if skipped or is_foreign else source, text)

    def _shown(self, source: bytes, text: str) -> bytes:
        state, group = self._states[-1], self._groups[-1]
        font = self._header.symbol_fonts.get(self._font(state))
        shown, look = text, state.look
        if state.colour and state.colour == (state.highlight or state.shading):  # blacked out
            look = look._replace(is_white=True)
        elif look.is_white and shares_page(self._position, *self._pages):
            look = look._replace(is_white=False)
        if group.name == b"fldinst":
            look = state.look._replace(font=font or "")
            group.parts.append(in_instruction(group.parts, text, look))
            return source
        if group.name in (b"ffl", b"atnauthor", b"listtext"):
            pass
        elif state.is_deleted:
            shown = ""
        elif font or any(look):
            shown = self.reading.shown(text, look._replace(font=font or ""))
        group.parts.append(shown)
        return source if shown == text else spelled(shown) or b"{}"

    def _control(self, source: bytes, word: bytes, digits: bytes | None) -> bytes:
        state, group, number = self._states[-1], self._groups[-1], int(digits or 1)
        if word == b"u":
            self._fallback = state.fallback_chars
            return self._shown(b"{\\uc1\\u%d?}" % number, chr(number & 0xFFFF))
        if word in _CHARACTERS:
            return self._shown(source, _CHARACTERS[word])
        if word == b"par" and (state.is_deleted or state.look.is_hidden):
            return b"{}"  # it runs on into the next paragraph, and so loses its number
        if word in _ENDS:
            self._end_paragraph(group)
            self._follow_table(word)
        elif word in (b"trowd", b"clvmrg", b"cellx"):
            self._follow_table(word)
        elif word in _GATHERED:
            self._groups.append(_Group(word, len(self._states)))
            if word in (b"shptxt", b"dptxbxtext") and group.parts and not group.name:
                self._groups[-1].start = len(self._kept) + len(source)
                self._groups[-1].first_passage = len(self.reading.passages)
                return source + b"{ }"
        elif word.startswith(b"ff"):
            self._field().values[word] = number
        elif word == b"ls":  # without it, the converter takes the number that Word last showed
            return b"{}" if self._has_own_labels else source
        elif word == b"objemb":
            self.reading.has_embedded_objects = True
        elif word in _STYLING:
            self._states[-1] = self._styled(state, word, number)
        else:
            self._states[-1] = self._after(state, word, number)
        return source

    def _follow_table(self, word: bytes) -> None:
        passages = self.reading.passages
        if word == b"trowd":
            self._columns = [False]
        elif word == b"clvmrg":
            self._columns[-1] = True
        elif word == b"cellx":
            self._columns.append(False)
        elif word == b"cell":
            self._cell_edges.append(len(passages))
        elif word == b"row":
            if len(self._columns) == len(self._cell_edges):
                self.reading.blank_covered(passages, self._cell_edges, self._columns)
            self._cell_edges = [len(passages)]

    def _styled(self, state: _State, word: bytes, number: int) -> _State:
        if word in (b"highlight", b"chcbpat"):
            colour = self._header.colours.get(number, "") if number else ""
            is_marker = word == b"highlight"
            return state._replace(highlight=colour) if is_marker else state._replace(shading=colour)
        font = self._header.style_fonts.get(0 if word == b"pard" else number, b"")
        if word == b"cs":
            return state._replace(run_font=font if number else b"")
        return state if font == state.paragraph_font else state._replace(paragraph_font=font)

    def _after(self, state: _State, word: bytes, number: int) -> _State:
        look = state.look
        if word == b"f":
            font = b"%d" % number
            return state if font == state.font else _State(font, *state[1:])
        if word == b"cf" and state.colour != self._header.colours.get(number, ""):
            state = state._replace(colour=self._header.colours.get(number, ""))
        if word == b"plain":
            return _State(fallback_chars=state.fallback_chars, paragraph_font=state.paragraph_font)
        if word == b"deleted":
            return state._replace(is_deleted=bool(number))
        if word == b"uc":
            return state._replace(fallback_chars=abs(number))
        if word == b"v":
            look = look._replace(is_hidden=bool(number))
        elif word in _POSITIONS:
            look = look._replace(position=_POSITIONS[word] if number else "")
        elif word == b"up":
            look = look._replace(lift=number)
        elif word == b"fs" and look.is_tiny != (0 < number <= 2 * LARGEST_UNSEEN_SIZE):
            look = look._replace(is_tiny=not look.is_tiny)
        elif word == b"cf" and look.is_white != (number in self._whites):
            look = look._replace(is_white=not look.is_white)
        return state if look is state.look else state._replace(look=look)

    def _field(self) -> _Group:
        near = reversed(self._groups[-3:])
        return next((group for group in near if group.name == b"field"), _Group(b""))

    def _end_paragraph(self, group: _Group) -> None:
        is_apart = (
            each.name in (*_MARGINS, b"annotation", b"fldinst") for each in self._groups[-9:]
        )
        if any(is_apart):
            group.parts.append(" ")
        elif group.parts:
            self.reading.passages.append(join_surrogates("".join(group.parts)))
            group.parts = []

    def _close(self) -> bytes:
        """What to write after a group's closing brace."""
        added, self._fallback = "", 0
        while len(self._groups) > 1 and self._groups[-1].depth >= len(self._states):
            added += self._closed(self._groups.pop())
        if len(self._states) > 1:
            self._states.pop()
        return self._shown(spelled(added), added) if added else b""

    def _closed(self, group: _Group) -> str:
        name, text = group.name, join_surrogates("".join(group.parts))
        if name in _MARGINS:
            self.reading.margins.append((name[:6].decode(), text))
        elif name == b"atnauthor":
            self._author = text
        elif name == b"annotation":
            return comment(self._author, " ".join(text.split()))
        elif name == b"ffl":
            self._field().entries.append(text)
        elif name == b"fldinst":
            self._field().instruction = text
        elif name == b"field" and not text.strip():
            return _result(group)
        elif name in (b"field", b"fldrslt") or self._groups[-1].name in _MARGINS:
            self._groups[-1].parts += group.parts
        elif name != b"listtext":
            self._end_paragraph(group)
            if group.start and not _MORE_THAN_TEXT.search(self._kept, group.start):
                self._move_after_paragraph(group)
        return ""

    def _move_after_paragraph(self, box: _Group) -> None:
        """The converter would cut the paragraph at the box."""
        inserts = self.reading.inserts
        self._kept[box.start :] = spelled(insert(len(inserts)))
        self._groups[-1].parts.append(insert(len(inserts)))
        inserts.append(list(map(plain_piece, self.reading.passages[box.first_passage :])))


def _has_shape_on_every_page(body: bytes) -> bool:
    end = 0
    for margin in _ON_EVERY_PAGE.finditer(body):
        if margin.start() >= end:
            end = group_end(body, margin.start(), 1)[1]
            if _SHAPE.search(body, margin.start(), end):
                return True
    return False


def _result(group: _Group) -> str:
    chosen = group.values.get(b"ffres", _NO_CHOICE)
    chosen = group.values.get(b"ffdefres", 0) if chosen == _NO_CHOICE else chosen
    if "FORMCHECKBOX" in group.instruction:
        return tick(chosen == 1) if group.values else ""
    return (
        group.entries[chosen] if 0 <= chosen < len(group.entries) else shown_by(group.instruction)
    )
