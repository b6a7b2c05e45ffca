"""The one filter for invisible characters, which could carry a message meant only for a model."""

import json
import re
from collections.abc import Callable
from functools import cache
from html import unescape

_INVISIBLE = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f"
    "\u202a-\u202e\u2060-\u206f\u3164\ud800-\uf8ff\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffc"
    "\ufffe\uffff\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U0010ffff]"
)
# The invisible characters that Python calls printable.
_BLANK_LETTERS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\ufe00-\ufe0f\uffa0\ufffc\U000e0100-\U000e01ef]"
)
_FLAG_TAGS = "|".join(
    "".join(chr(0xE0000 + ord(c)) for c in f"{name}\x7f") for name in ("gbeng", "gbsct", "gbwls")
)
# Emoji need one style selector and one joiner. Persian and Indic words need one joiner, Mongolian
# letters one selector, and the flags of England, Scotland and Wales their tags.
_NEEDED = re.compile(
    "(?<=[^\x00-\xa8])[\ufe0e\ufe0f]\u200d?|(?<=[#*0-9])\ufe0f|(?<=[^\x00-\u05ff])[\u200c\u200d]"
    f"|(?<=[\u1820-\u18aa])[\u180b-\u180f]|(?<=\U0001f3f4)(?:{_FLAG_TAGS})"
)
_RUN_WITH_NEEDED = re.compile(f"(?={_INVISIBLE})({_NEEDED.pattern})?{_INVISIBLE}*")
_PLAIN_ASCII = b"\t\n" + bytes(range(32, 127))
_ODD_SPACE = re.compile("[\xa0\u2007\u2009\u202f]")
_HUGE_ENTITY = re.compile(r"&#[0-9]{20,};?")


def without_plain_ascii(text: str) -> str:
    """What is left to search for a rare character. Bytes drop the rest far faster than a regex."""
    rest = text.encode(errors="surrogatepass").translate(None, _PLAIN_ASCII)
    return rest.decode(errors="surrogatepass")


def strip_invisible(text: str, keep: str = "") -> str:
    """Removes controls, direction marks, tag characters and icon-font glyphs, but for `keep`."""
    if not keep and _has_invisible(text, ""):  # the same, with no Python call for each run
        return "".join(filter(None, _RUN_WITH_NEEDED.split(text)))
    return _replace_invisible(text, keep, lambda character: "") if keep else text


def escape_invisible(text: str, keep: str = "") -> str:
    """Writes as JSON escapes the characters that `strip_invisible` would remove."""
    return _replace_invisible(text, keep, lambda character: json.dumps(character)[1:-1])


def _replace_invisible(text: str, keep: str, replace: Callable[[str], str]) -> str:
    def replace_run(run: re.Match[str]) -> str:
        found = _NEEDED.match(text, run.start())
        needed = found[0] if found else ""
        return needed + "".join(c if c in keep else replace(c) for c in run[0][len(needed) :])

    return _invisible_runs(keep).sub(replace_run, text) if _has_invisible(text, keep) else text


def _has_invisible(text: str, keep: str) -> bool:
    return _invisible_runs(keep).search(without_plain_ascii(text)) is not None


@cache
def _invisible_runs(keep: str) -> re.Pattern[str]:
    """No run starts with a kept character, so a file's CRLF line ends cost no Python call."""
    unless_kept = f"(?<![{re.escape(keep)}])" if keep else ""
    return re.compile(f"{_INVISIBLE}{unless_kept}{_INVISIBLE}*")


def with_plain_spaces(text: str) -> str:
    """In place of the fixed and thin ones that part a number's thousands."""
    return _ODD_SPACE.sub(" ", text)


def without_surrogates(text: str) -> str:
    """JSON can spell half a character, which UTF-8 can't hold. It becomes "?"."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def join_surrogates(text: str) -> str:
    """For a source that gives a character beyond U+FFFF as two halves, as RTF and PDFium do."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def decode_entities(text: str) -> str:
    # Python's own function raises on a number of thousands of digits.
    return unescape(_HUGE_ENTITY.sub("\ufffd", text)) if "&" in text else text


def is_clean(text: str) -> bool:
    """Whether all its characters are visible, or plain spaces. Much faster than the filter."""
    return text.isprintable() and (text.isascii() or not _BLANK_LETTERS.search(text))


def single_spaced(text: str) -> str:
    """With each run of white space as one space, and none at the ends."""
    # The only white space that is printable is the space.
    return text.strip() if text.isprintable() and "  " not in text else " ".join(text.split())


def one_line(text: str) -> str:
    """Visible characters only, with each run of white space as one space."""
    line = single_spaced(text)
    return line if is_clean(line) else " ".join(strip_invisible(line).split())


def weight(text: str) -> int:
    """A length that compares across scripts: a CJK character counts as two."""
    return len(text) if text.isascii() else (len(text) + len(text.encode())) // 2
