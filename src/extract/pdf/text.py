"""Undoes typesetting in a page's text: ligatures, split words and stray spaces."""

import re
import unicodedata

from odysseus_web_mcp.text.characters import strip_invisible

# Ligatures, Arabic letters in their joined shapes, and radicals that stand in for ideographs.
_GLYPH_FORMS = re.compile("[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]+")
_SPLIT_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]{1,40})([-\u2010\xad]) ?\n([^\W\d_]+)(\S* ?)")
_HYPHEN_AT_END = re.compile("[-\u2010\xad] ?\n")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BLANK_LINES = re.compile(r"\n{3,}")
_LINE_BREAKS = re.compile("[\n\r\u2028\u2029]")
_NOT_LETTERS = re.compile(r"[\W_]+")
_PAGE_LINE = re.compile(r"\[(\s{0,9}Page\s{0,9}\d{1,9}\s{0,9})\]", re.IGNORECASE)
_CONJUNCTIONS = {"and", "or", "und", "oder", "bzw", "och", "og"}  # "pre- and post-war"
_COMPOUND = re.compile(r"\w{1,40}-")  # "post-" after "and" tells that case from "thous-and"


def clean_text(text: str) -> str:
    """A page's plain text, with its lines kept."""
    text = "\n".join(clean_characters(line).rstrip() for line in text.splitlines())
    text = _join_split_words(text).replace("\xad", "")
    return disarm_page_lines(_BLANK_LINES.sub("\n\n", text)).strip("\n")


def clean_characters(line: str) -> str:
    """Keeps soft hyphens, which tell how to join a split word."""
    if line.isascii() and line.isprintable():
        return line
    line = strip_invisible(_LINE_BREAKS.sub(" ", line), keep="\xad")
    line = _GLYPH_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), line)
    return unicodedata.normalize("NFC", line)


def disarm_page_lines(text: str) -> str:
    """The file's own text must not look like one of our [Page N] lines."""
    return _PAGE_LINE.sub(r"(\1)", text)


def letters_of(text: str) -> str:
    """Only its letters and digits, for comparing two readings of the same words."""
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKD", text))


def vocabulary_of(text: str) -> set[str]:
    """The words of a page that no line end splits."""
    return set(_WORD.findall(_SPLIT_WORD.sub(" ", text).lower()))


def join_split_word(above: str, below: str, vocabulary: set[str]) -> str | None:
    """If a word runs from one line into the next: the upper line, with or without its hyphen."""
    if not above.endswith(("-", "\u2010", "\xad")) or above[-2:-1].isspace():
        return None
    split = _SPLIT_WORD.search(f"{above[-42:]}\n{below}")
    if not split:
        return above
    joint = _joint(split, vocabulary)
    return None if joint is None else above[:-1] + joint


def _join_split_words(text: str) -> str:
    if not _HYPHEN_AT_END.search(text):
        return text
    vocabulary = vocabulary_of(text)

    def join(split: re.Match[str]) -> str:
        joint = _joint(split, vocabulary)
        if joint is None:
            return split[0]
        # The line breaks after the word instead, so that lines keep about their length.
        return split[1] + joint + split[3] + split[4].replace(" ", "\n")

    return _SPLIT_WORD.sub(join, text)


def _joint(split: re.Match[str], vocabulary: set[str]) -> str | None:
    """What stands between the parts of a split word. None if they are separate words."""
    text, (head, hyphen, tail, rest) = split.string, split.groups()
    if tail in _CONJUNCTIONS and (tail != "and" or _COMPOUND.match(text, split.end())):
        return None
    in_compound = text[split.start() - 1 : split.start()] == "-" or rest.startswith("-")
    return "-" if hyphen != "\xad" and _is_real_hyphen(head, tail, in_compound, vocabulary) else ""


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
