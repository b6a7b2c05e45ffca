"""Edits EPUB and RTF so that the converter keeps superscripts, and drops hidden text."""

import re

from odysseus_web_mcp.extract.data.hidden import without_hidden_html
from odysseus_web_mcp.extract.office.package import Package
from odysseus_web_mcp.extract.office.writing import superscript

_SUP = re.compile(r"(<sup\b[^<>]*>(?:<[a-z][^<>]*>)*)([^<>]{1,20})(?=<)")
_SELF_CLOSED = re.compile(r"<(a|span|div|p|script|style)(\s[^<>]*)/>")
_CONTROL_WORDS = rb"(?:\s*+\\[a-z]++-?\d*+)"
_RTF_RAISED = re.compile(rb"(\\super(?![a-z0-9])%b{0,30}\s*+)([-+0-9]{1,20})" % _CONTROL_WORDS)
_RTF_HIDDEN = re.compile(
    rb"\{%b{0,30}\s*\\v(?![a-z0-9])(?:[^{}\\]|\\(?!v0|plain).)*+\}" % _CONTROL_WORDS, re.DOTALL
)


def prepare_epub(package: Package) -> None:
    for name in package.names:
        if name.lower().endswith((".xhtml", ".html", ".htm")):
            try:
                source = package.read(name).decode()
            except UnicodeDecodeError:
                continue
            source = without_hidden_html(_SELF_CLOSED.sub(r"<\1\2></\1>", source))
            raised = _SUP.sub(lambda found: found[1] + superscript(found[2]), source)
            package.replaced[name] = raised.encode()


def prepare_rtf(body: bytes) -> bytes:
    def raised(found: re.Match[bytes]) -> bytes:
        escapes = "".join(f"\\u{ord(digit)}?" for digit in superscript(found[2].decode()))
        return found[1] + b"{\\uc1%b}" % escapes.encode()

    return _RTF_RAISED.sub(raised, _RTF_HIDDEN.sub(b"", body.lstrip(b"\xef\xbb\xbf \r\n")))
