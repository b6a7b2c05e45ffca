"""Leaves inline base64 data out of a text, since it would fill a reply and say nothing."""

import re
from collections.abc import Iterator

_ALPHABET = r"[A-Za-z0-9+/_\\-]"  # JSON adds backslashes, as in \/ and \n
_LINE_CHARS = 60
_ALPHABET_AS_ONES = bytes(bool(re.match(_ALPHABET, chr(byte))) for byte in range(256))
_RUN = re.compile(
    rf"(?<!{_ALPHABET}){_ALPHABET}{{{_LINE_CHARS},}}+"
    rf"(?:(?:\r?\n|&#10;)[ \t]*+{_ALPHABET}{{{_LINE_CHARS},}}+)*+"  # wrapped lines
    rf"(?:\r?\n[ \t]*+[A-Za-z0-9+/]++(?==))?=*+"
)
# Shorter data may be wanted: a key, a token or a certificate.
_MIN_CHARS = 1000
_MIN_WRAPPED_CHARS = 4000
_LEAD_IN_CHARS = 30
_MIN_DIFFERENT_CHARS = 40  # more than hex, DNA or \u escapes use


def without_base64(text: str) -> tuple[str, tuple[str, ...]]:
    """The text, with its line numbers unchanged, and a warning if anything was left out."""
    # Most texts have no line of data, which bytes tell five times faster.
    ones = text.encode(errors="replace").translate(_ALPHABET_AS_ONES)
    shorter = _RUN.sub(_placeholder, text) if b"\1" * _LINE_CHARS in ones else text
    if shorter == text:
        return text, ()
    return shorter, ('Base64 data is left out. View "raw" has it.',)


def left_out_data(text: str) -> Iterator[tuple[str, str]]:
    """Each run that `without_base64` leaves out, after the few characters that lead up to it."""
    for run in _RUN.finditer(text):
        if _placeholder(run) != run[0]:
            before = text[max(0, run.start() - _LEAD_IN_CHARS) : run.start()]
            yield before.rstrip().rpartition("\n")[2].strip(), "".join(run[0].split())


def _placeholder(run: re.Match[str]) -> str:
    data = run[0].rstrip("\\")  # a last backslash escapes the quote that follows
    is_labelled = run.string.endswith(";base64,", 0, run.start())
    is_wrapped = "\n" in data or "\\n" in data
    if not is_labelled and (
        len(data) < (_MIN_WRAPPED_CHARS if is_wrapped else _MIN_CHARS)
        or len(set(data)) < _MIN_DIFFERENT_CHARS
        or sum(map(data.count, "\\/_-")) > len(data) // 8  # a list of words or paths
    ):
        return run[0]
    return f"…{len(data)}-characters-left-out" + "\n" * data.count("\n") + run[0][len(data) :]
