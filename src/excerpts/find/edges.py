"""Where a match may start and end, so that it never quotes half a word or half a number.

A number takes in its sign, its decimal part, its groups of digits, a small fraction's other half
and its power: -5, .5, 12,5, 1,200, 1'200, 1 200, 1/2 and 10^6. A dash after a word or a number is
no sign (3-5, COVID-19), and a comma in a list or between fields joins nothing (1,2,3).
An English number in words is whole too: "five million" is not in "thirty-five million".

A script without spaces has no word edges to keep to. Korean glues particles to the ends of its
words, so only their starts count.
"""

import re

from odysseus_web_mcp.excerpts.find.remembered import remembered
from odysseus_web_mcp.text.scripts import HANGUL, UNSPACED

_MARKS = "\u0300-\u036f\u0590-\u0963\u0966-\u0dff"
SPACED_LETTER = rf"(?:[^\W{UNSPACED}]|[{_MARKS}])"
# A raised figure is a footnote's mark, and Hebrew and Arabic have punctuation among their letters.
_NOT_IN_WORD = "(?![²³¹\u2070-\u2089①-⑳\u05be\u05c3\u060c\u061b\u061f\u066a\u06d4])"
_LETTER = _NOT_IN_WORD + SPACED_LETTER
_LAST_LETTER = f"(?![{HANGUL}]){_LETTER}"
_REST_OF_LETTER = "[\u0300-\u036f\u3099\u309a\u1160-\u11ff]"  # "si" is not "sí"
_WORD = re.compile(rf"(?!\d)[^\W{UNSPACED}{HANGUL}]+")

_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_UNIT = r"(?:one|two|three|four|five|six|seven|eight|nine)\b"
_DASH = "[-−–－]"
_CURRENCY = "[$€£¥₹]"
_SIGN = rf"(?<![^\W{UNSPACED}])(?<![-.)\]])(?<!\d[%°'\"′″{UNSPACED}]){_DASH}"
_STARTS_WITH_NUMBER = re.compile(rf"(?P<sign>{_DASH})?{_CURRENCY}?[.,]?\d")
_ENDS_WITH_NUMBER = re.compile(r"\d[.,]?\Z")
_IS_SIGN = re.compile(_SIGN)
_GROUP = r"\d{3}(?!\d)"
# Each matches at a mark that holds a number together, or to the right of a sign.
_JOINING_MARK = re.compile(
    rf"""(?<=\d)(?: [.．٫٬]\d | ['’\xa0\u2009\u202f]{_GROUP} | [ ](?=0){_GROUP} )
      | (?<=\d)(?<!\d\d\d)(?<![/.]\d)(?<![/.]\d\d)(?: /\d\d?(?![/\d]) | \^\(?{_DASH}?\d )""",
    re.VERBOSE,
)
_AFTER_OPENING = re.compile(
    rf"(?<={_SIGN})|(?<={_SIGN}{_CURRENCY})(?=\d)|(?<=\.)(?<![\w.)\]'\"”’%\0]\.)(?=\d)"
)
_SPACED_GROUP = re.compile(rf"(?<=\d)(?<!\d{{4}})(?<![-.,:/]\d)(?<![-.,:/]\d\d) {_GROUP}")
_FROM_COMMA = re.compile(r"(?:,\d)(?:[.,]?\d){0,30}(?:,\w|\])?")
_WITH_COMMAS = re.compile(r"\d{1,3}(?:,\d{2,3})*,\d{3}(?:\.\d+)?|(?:\d+|\d{1,3}(?:\.\d{3})+),\d+")


def whole_pattern(phrase: str, is_several_words: bool) -> re.Pattern[str]:
    """Matches the phrase where no letter or digit carries on from its ends."""
    before, after = [], [_REST_OF_LETTER]
    if not _WORD.fullmatch(phrase):
        if phrase[0].isdecimal():
            before.append(r"\d")
        if phrase[-1].isdecimal():
            after.append(r"[\d¼-¾⅐-⅞]")
    if is_several_words and re.match(_LETTER, phrase[0]):
        before.append(rf"{_LETTER}(?<!\\[nrt])")  # in JSON and code, \n is no letter
        before.append(r"\bnon-")  # "toxic paint" is not in "non-toxic paint"
    if is_several_words and re.match(_LAST_LETTER, phrase[-1]):
        after += [_LAST_LETTER, r"(?<=n)['’]t\b"]  # "can" is not in "can't"
    if is_several_words and re.match(_UNIT, phrase):
        before += [rf"{tens}[-\s]" for tens in _TENS]
    if is_several_words and phrase.endswith(_TENS):
        after.append(f"-{_UNIT}")
    # With the phrase first, the engine looks for it in linear time.
    behind = "".join(f"(?<!{each}.{{{len(phrase)}}})" for each in before)
    return re.compile(f"{re.escape(phrase)}{behind}(?!{'|'.join(after)})", re.DOTALL)


class NumberEdges:
    """Tells whether a match of a phrase stops at a mark inside one of the text's numbers."""

    def __init__(self, text: str, phrase: str, is_several_words: bool, has_fields: bool) -> None:
        self._start = _STARTS_WITH_NUMBER.match(phrase)
        self._checks_end = bool(_ENDS_WITH_NUMBER.search(phrase)) and not _WORD.fullmatch(phrase)
        self.are_at_stake = bool(self._start) or self._checks_end
        # A bare number is often looked up in a row of them, where a space joins nothing.
        self._space_joins = is_several_words
        self._text = _without_field_commas(text) if has_fields and self.are_at_stake else text

    def are_kept(self, start: int, end: int) -> bool:
        text = self._text
        if self._start:
            if self._start["sign"]:
                if not _IS_SIGN.match(text, start):
                    return False
            elif _AFTER_OPENING.match(text, start) or self._joins(start - 1) or self._joins(start):
                return False
        return not (self._checks_end and (self._joins(end) or self._joins(end - 1)))

    def _joins(self, at: int) -> bool:
        text = self._text
        if at < 1 or not text[at - 1].isdecimal():
            return False
        rest = _FROM_COMMA.match(text, at)
        if rest:
            before = text[max(0, at - 30) : at]
            first = before[len(before.rstrip("0123456789.,")) :].lstrip(".")
            return bool(_WITH_COMMAS.fullmatch(first + rest[0]))
        if self._space_joins and _SPACED_GROUP.match(text, at):
            return True
        return bool(_JOINING_MARK.match(text, at))


@remembered
def _without_field_commas(text: str) -> str:
    """CSV or JSON at the same length. Only inside quotes can a comma be part of a number."""
    parts = text.replace('\\"', "  ").replace('\0"', "  ").split('"')
    parts[::2] = [part.replace(",", ";") for part in parts[::2]]
    return '"'.join(parts)
