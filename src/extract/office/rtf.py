"""Edits RTF so that the converter keeps superscripts and symbols, and drops hidden text."""

import re
from typing import NamedTuple

from odysseus_web_mcp.extract.data.cuts import CUT_MARK
from odysseus_web_mcp.extract.office.runs import in_font, is_exponent, is_symbol_font
from odysseus_web_mcp.extract.positions import LOWERED, RAISED, in_position

_POSITIONS = {b"super": RAISED, b"sub": LOWERED, b"nosupersub": ""}
_CONTROL_WORDS = rb"(?:\s*+\\(?!nosupersub|plain)[a-z]++-?\d*+)"
_SCRIPT = re.compile(
    rb"(\\(super|sub)(?![a-z0-9])%b{0,30}+\s*+)([-+.,/()\w]{1,20})" % _CONTROL_WORDS
)
_LIFTED = re.compile(rb"(\\up(\d{1,4}+)%b{0,30}+\s*+)([-+]?\d++)(?=\s*+\}|\\)" % _CONTROL_WORDS)
# Groups and control words. The others are matched only to be passed over.
_TOKEN = re.compile(rb"[{}]|\\([a-z]++)(-?\d{1,10}+)? ?|\\'..|\\.|[^{}\\]++", re.DOTALL)
_UNSEEN = re.compile(rb"\\(?:v|deleted)(?![a-z])")
_CHARACTERS = (b"u", b"tab", b"line", b"emdash", b"endash", b"bullet")
_FONT = re.compile(
    rb"\\f(\d{1,9}) ?(?:\s*+(?:\\[a-z]++-?\d*+ ?|\{\\\*[^{}]{0,200}+\})){0,20}+"
    rb"([A-Za-z][\w ]{0,40}+)(?:\{\\\*[^{}]{0,200}+\})?;"
)
_DEFAULT_FONT = re.compile(rb"\\deff(\d{1,9})")
# Word writes an inserted symbol as a field with no result.
_SYMBOL_FIELD = re.compile(
    rb"\{\\field\s*+\{\\\*\\fldinst[^{}]{0,200}?SYMBOL (\d{1,5})"
    rb" \\\\f \"([^\"{}]{1,40})\"[^{}]{0,99}+\}"
    rb"\s*+\{\\fldrslt%b{0,30}+\s*+\}\s*+\}" % _CONTROL_WORDS
)
# Groups whose text is not the document's.
_NOT_TEXT = frozenset(
    b"fonttbl stylesheet listtable listtext pntext pn pict objdata fldinst info colortbl sn sv "
    b"bkmkstart bkmkend".split()
)
_BYTE = re.compile(rb"\\'[0-9a-fA-F]{2}")
_BRACE = re.compile(rb"[{}]|\\[\\{}]|\\bin(\d{1,10}) ?")  # \bin counts raw bytes that follow
_HALF_A_CONTROL = re.compile(rb"\\+(?:[a-z]*-?\d*|'.?)\Z")


class _State(NamedTuple):
    """What holds until the end of a group."""

    font: bytes
    unseen: frozenset[bytes] = frozenset()  # hidden, or deleted in a tracked change
    position: str = ""
    is_text: bool = True
    fallback_chars: int = 1  # how many follow a \u, for programs that don't know it


def mend_cut_rtf(body: bytes) -> bytes | None:
    """The body with its cut marked and its groups closed. None if it is whole."""
    depth, position = 0, 0
    while True:
        token = _BRACE.search(body, position)
        if token is None:
            break
        position = token.end() + int(token[1] or 0)
        depth += (token[0] == b"{") - (token[0] == b"}")
        if token[0] == b"}" and depth <= 0:
            return None
    start, end = body[:-50], _HALF_A_CONTROL.sub(b"", body[-50:])
    return start + end + _spelled(CUT_MARK) + b"}" * depth


def prepare_rtf(body: bytes) -> bytes:
    body = _SYMBOL_FIELD.sub(_field_symbol, body.lstrip(b"\xef\xbb\xbf \r\n"))
    named = ((number, name.decode().strip()) for number, name in _FONT.findall(_font_table(body)))
    fonts = {number: name for number, name in named if is_symbol_font(name)}
    if fonts or _UNSEEN.search(body):
        body = _as_shown(body, fonts)
    return _LIFTED.sub(_lifted, _SCRIPT.sub(_script, body))


def _font_table(body: bytes) -> bytes:
    start, depth = body.find(b"\\fonttbl"), 1
    for brace in re.compile(rb"[{}]").finditer(body, start) if start >= 0 else ():
        depth += 1 if brace[0] == b"{" else -1
        if not depth:
            return body[start : brace.start()]
    return b""


def _field_symbol(found: re.Match[bytes]) -> bytes:
    return _spelled(in_font(chr(int(found[1]) & 0xFFFF), found[2].decode("latin-1")))


def _script(found: re.Match[bytes]) -> bytes:
    return found[1] + _spelled(in_position(found[3].decode(), _POSITIONS[found[2]]))


def _lifted(found: re.Match[bytes]) -> bytes:
    text = found[3].decode()
    if not is_exponent(text, int(found[2])):
        return found[0]
    return found[1] + _spelled(in_position(text, RAISED))


def _spelled(text: str) -> bytes:
    return b"{\\uc1%b}" % "".join(f"\\u{ord(each)}?" for each in text).encode()


def _as_shown(body: bytes, fonts: dict[bytes, str]) -> bytes:
    """Without unseen text, and with the characters that `fonts` draw."""
    kept = bytearray()
    default = _DEFAULT_FONT.search(body, 0, 1000)
    states = [_State(default[1] if default else b"")]
    fallback = 0
    for token in _TOKEN.finditer(body):
        text, word, state = token[0], token[1], states[-1]
        if text == b"{":
            states.append(state)
        elif text == b"}":
            del states[max(1, len(states) - 1) :]
            fallback = 0
        elif word and word not in _CHARACTERS:
            states[-1] = _after(state, word, token[2], states[0].font)
        elif state.unseen and text != b"\\*":
            continue
        elif state.is_text and state.font in fonts and _typed(token):
            typed = _typed(token)
            # A \u is written anew, so what stands in for it goes.
            typed, fallback = typed[fallback:], max(0, fallback - len(typed))
            shown = in_font(typed, fonts[state.font])
            fallback = state.fallback_chars if word else fallback
            text = _spelled(in_position(shown, state.position)) if shown else b""
        kept += text
    return bytes(kept)


def _after(state: _State, word: bytes, number: bytes | None, default_font: bytes) -> _State:
    if word == b"f":
        return state._replace(font=number or b"")
    if word in (b"v", b"deleted"):
        return state._replace(
            unseen=state.unseen - {word} if number == b"0" else state.unseen | {word}
        )
    if word == b"plain":
        return state._replace(font=default_font, unseen=frozenset(), position="")
    if word in _POSITIONS:
        return state._replace(position="" if number == b"0" else _POSITIONS[word])
    if word == b"uc":
        return state._replace(fallback_chars=abs(int(number or 1)))
    return state._replace(is_text=False) if word in _NOT_TEXT else state


def _typed(token: re.Match[bytes]) -> str:
    """The codes of the characters that a token stands for, if it does."""
    text = token[0]
    if token[1]:
        return chr(int(token[2]) & 0xFFFF) if token[1] == b"u" and token[2] else ""
    if _BYTE.fullmatch(text):
        return chr(int(text[2:], 16))
    return "" if text.startswith(b"\\") else text.translate(None, b"\r\n").decode("latin-1")
