"""Edits EPUB and RTF so that the converter keeps superscripts, and drops hidden text."""

import re
from xml.sax.saxutils import escape

from odysseus_web_mcp.extract.data.hidden import without_hidden_html
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.office.writing import subscript, superscript

_SCRIPT = re.compile(r"(<(su[pb])\b[^<>]*>(?:<[a-z][^<>]*>)*)([^<>&]{1,20})(?=<)")
_SELF_CLOSED = re.compile(r"<(a|span|div|p|script|style)(\s[^<>]*)/>")
_CDATA = re.compile(r"<!\[CDATA\[([^<>]*?)\]\]>")  # text in XHTML, but a comment in HTML
_CONTROL_WORDS = rb"(?:\s*+\\(?!nosupersub|plain)[a-z]++-?\d*+)"
_RTF_SCRIPT = re.compile(
    rb"(\\(super|sub)(?![a-z0-9])%b{0,30}+\s*+)([-+.,/()\w]{1,20})" % _CONTROL_WORDS
)
# Groups and control words. The others are matched only to be passed over.
_RTF_TOKEN = re.compile(rb"[{}]|\\([a-z]++)(-?\d++)? ?|\\'..|\\.|[^{}\\]++", re.DOTALL)
_RTF_UNSEEN = re.compile(rb"\\(?:v|deleted)(?![a-z])")
_RTF_CHARACTERS = (b"u", b"tab", b"line", b"emdash", b"endash", b"bullet")


def prepare_epub(package: Package) -> None:
    for name in package.names:
        if name.lower().endswith((".xhtml", ".html", ".htm")):
            try:
                source = package.read(name).decode()
            except UnicodeDecodeError:
                continue
            source = _CDATA.sub(lambda found: escape(found[1]), source)
            source = without_hidden_html(_SELF_CLOSED.sub(r"<\1\2></\1>", source))
            package.replaced[name] = _SCRIPT.sub(_html_script, source).encode()


def _html_script(found: re.Match[str]) -> str:
    return found[1] + (superscript if found[2] == "sup" else subscript)(found[3])


def prepare_rtf(body: bytes) -> bytes:
    body = body.lstrip(b"\xef\xbb\xbf \r\n")
    return _RTF_SCRIPT.sub(_rtf_script, _seen_rtf(body) if _RTF_UNSEEN.search(body) else body)


def _rtf_script(found: re.Match[bytes]) -> bytes:
    text = (superscript if found[2] == b"super" else subscript)(found[3].decode())
    return found[1] + b"{\\uc1%b}" % "".join(f"\\u{ord(each)}?" for each in text).encode()


def _seen_rtf(body: bytes) -> bytes:
    """Without text that is hidden, or deleted in a tracked change. Each group has its own state."""
    kept = bytearray()
    states: list[frozenset[bytes]] = [frozenset()]
    for token in _RTF_TOKEN.finditer(body):
        text, word = token[0], token[1]
        if text == b"{":
            states.append(states[-1])
        elif text == b"}":
            del states[max(1, len(states) - 1) :]
        elif word in (b"v", b"deleted"):
            states[-1] = states[-1] - {word} if token[2] == b"0" else states[-1] | {word}
        elif word == b"plain":
            states[-1] = frozenset()
        elif states[-1] and text != b"\\*" and (not word or word in _RTF_CHARACTERS):
            continue
        kept += text
    return bytes(kept)
