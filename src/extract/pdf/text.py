"""Undoes typesetting in a page's text: ligatures, split words and stray spaces."""

import re
import unicodedata

from odysseus_web_mcp.text.characters import strip_invisible

# Ligatures, Arabic letters in their joined shapes, and radicals that stand in for ideographs.
_GLYPH_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")
_SPLIT_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]{1,40})([-\u2010\xad]) ?\n([^\W\d_]+)(\S* ?)")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BLANK_LINES = re.compile(r"\n{3,}")
_PAGE_LINE = re.compile(r"^\[(Page \d+)\]$", re.MULTILINE)
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "och", "og"}  # "pre- and post-war"
_COMPOUND = re.compile(r"\w{1,40}-")  # "post-" after "and" tells that case from "thous-and"


def clean_text(text: str) -> str:
    text = strip_invisible(text, keep="\r\v\f\x85\xad")  # line breaks and soft hyphens
    text = _GLYPH_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
    text = "\n".join(line.rstrip() for line in text.splitlines())
    text = _join_split_words(unicodedata.normalize("NFC", text)).replace("\xad", "")
    # The file's own text must not look like one of our [Page N] lines.
    return _PAGE_LINE.sub(r"(\1)", _BLANK_LINES.sub("\n\n", text)).strip("\n")


def _join_split_words(text: str) -> str:
    words = set(_WORD.findall(_SPLIT_WORD.sub(" ", text).lower()))

    def join(split: re.Match[str]) -> str:
        head, hyphen, tail, rest = split.groups()
        if tail in _CONJUNCTIONS and (tail != "and" or _COMPOUND.match(text, split.end())):
            return split[0]
        in_compound = text[split.start() - 1 : split.start()] == "-" or rest.startswith("-")
        keep = hyphen != "\xad" and _is_real_hyphen(head, tail, in_compound, words)
        # The line breaks after the word instead, so that lines keep about their length.
        return head + "-" * keep + tail + rest.replace(" ", "\n")

    return _SPLIT_WORD.sub(join, text)


def _is_real_hyphen(head: str, tail: str, in_compound: bool, words: set[str]) -> bool:
    """Whether the word would have its hyphen anyway, going by the rest of the page."""
    first, second = head.lower(), tail.lower()
    if first + second in words:
        return False
    return (
        f"{first}-{second}" in words
        or in_compound
        or len(head) == 1
        or head[-1].isupper() != tail[0].isupper()
        or (len(head) > 3 and first in words and second in words)
        or (first in ("self", "well", "non") and len(tail) > 4)
    )
