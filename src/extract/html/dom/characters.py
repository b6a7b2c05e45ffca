"""Characters that no reader sees, and that could carry a message meant only for a model."""

import re

_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u180e\u200b\u200e\u200f"
    "\u202a-\u202e\u2060-\u206f\u3164\ud800-\uf8ff\ufe00-\ufe0d\ufeff\uffa0\ufff9-\ufffc"
    "\ufffe\uffff\U0001d173-\U0001d17a\U000e0000-\U0010ffff\u200c\u200d]+"
)
# Those of them that Python calls printable.
_BLANK_LETTERS = re.compile(
    "[\u034f\u115f\u1160\u3164\ufe00-\ufe0d\uffa0\ufffc\U000e0100-\U000e01ef]"
)
_JOINERS = ("\u200c", "\u200d")


def _keep_joiner(match: re.Match[str]) -> str:
    # A lone joiner spells words in Persian and the Indic scripts, and builds emoji.
    start = match.start()
    spells = match[0] in _JOINERS and start > 0 and match.string[start - 1] >= "\u0600"
    return match[0] if spells else ""


def strip_invisible(text: str) -> str:
    """Without controls, direction overrides, tag characters and icon-font glyphs."""
    return _INVISIBLE.sub(_keep_joiner, text)


def is_clean(text: str) -> bool:
    """Whether all its characters are visible, or plain spaces. Cheap, as most text is."""
    return text.isprintable() and (text.isascii() or not _BLANK_LETTERS.search(text))


def one_line(text: str) -> str:
    """Visible characters only, with each run of white space as one space."""
    line = " ".join(text.split())
    if is_clean(line):
        return line
    visible = strip_invisible(line)
    return line if len(visible) == len(line) else " ".join(visible.split())


def weight(text: str) -> int:
    """Length in units that mean about the same in any script: a CJK character says more."""
    if text.isascii():
        return len(text)
    return (len(text) + len(text.encode())) // 2
