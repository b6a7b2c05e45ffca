"""List numbers that the converter would write as plain digits, such as 第二条, ② or б)."""

import re

from odysseus_web_mcp.extract.office.writing import END, NUMBER

_CARRIED = re.compile(f"{NUMBER}([A-Za-z]+):([0-9]{{1,9}}){END}")
_PLAIN, _FINANCIAL = "零一二三四五六七八九十百千", "零壹贰叁肆伍陆柒捌玖拾佰仟"
# All by their names in docx. These count in tens, hundreds and thousands.
_COUNTING = {
    **dict.fromkeys(("chineseCounting", "chineseCountingThousand", "japaneseCounting"), _PLAIN),
    **dict.fromkeys(("taiwaneseCounting", "taiwaneseCountingThousand"), _PLAIN),
    "chineseLegalSimplified": _FINANCIAL,
    "ideographLegalTraditional": "零壹貳參肆伍陸柒捌玖拾佰仟",
}
_DIGITS = {
    **dict.fromkeys(("ideographDigital", "taiwaneseDigital"), "〇一二三四五六七八九"),
    "thaiNumbers": "๐๑๒๓๔๕๖๗๘๙",
    "hindiNumbers": "०१२३४५६७८९",
}
_RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя"
_ORDINALS = "First Second Third Fourth Fifth Sixth Seventh Eighth Ninth Tenth Eleventh Twelfth"
_SERIES = {
    **dict.fromkeys(
        ("decimalEnclosedCircle", "decimalEnclosedCircleChinese"), "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
    ),
    **dict.fromkeys(
        ("aiueo", "aiueoFullWidth"), "アイウエオカキクケコサシスセソタチツテトナニヌネノ"
    ),
    **dict.fromkeys(("iroha", "irohaFullWidth"), "イロハニホヘトチリヌルヲワカヨタレソツネナラム"),
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    "russianLower": _RUSSIAN,
    "russianUpper": _RUSSIAN.upper(),
    "hebrew2": "אבגדהוזחטיכלמנסעפצקרשת",
    "arabicAlpha": "أبتثجحخدذرزسشصضطظعغفقكلمنهوي",
    "ordinalText": _ORDINALS.split(),
    "decimalZero": [f"0{digit}" for digit in range(1, 10)],
}
_BY_CODE = {
    7: "ordinalText",
    10: "ideographDigital",
    11: "japaneseCounting",
    12: "aiueo",
    13: "iroha",
    18: "decimalEnclosedCircle",
    20: "aiueo",
    21: "iroha",
    22: "decimalZero",
    24: "ganada",
    25: "chosung",
    28: "decimalEnclosedCircle",
    30: "ideographTraditional",
    31: "ideographZodiac",
    33: "taiwaneseCounting",
    34: "ideographLegalTraditional",
    35: "taiwaneseCounting",
    37: "chineseCounting",
    38: "chineseLegalSimplified",
    39: "chineseCounting",
    58: "russianLower",
    59: "russianUpper",
}
_CARRYING, _CARRIED_START = 87_000_000, re.compile(r"87[0-9]{6}")
STYLES = frozenset({*_COUNTING, *_DIGITS, *_SERIES})


def numeral(style: str, number: int) -> str:
    """Plain digits for a number past the end of its style."""
    if style in _DIGITS:
        return "".join(_DIGITS[style][int(digit)] for digit in str(number))
    if style in _COUNTING and 0 < number < 10_000:
        return _counted(number, _COUNTING[style], is_japanese=style.startswith("japanese"))
    series = _SERIES.get(style, "")
    return series[number - 1] if 0 < number <= len(series) else str(number)


def _counted(number: int, signs: str, is_japanese: bool) -> str:
    text = ""
    for power, digit in reversed(list(enumerate(map(int, reversed(str(number)))))):
        unit = signs[9 + power] if power else ""
        if digit == 1 and unit and (is_japanese or number < 20):
            text += unit
        elif digit:
            text += signs[digit] + unit
        elif not is_japanese and not text.endswith(signs[0]):
            text += signs[0]
    return text.rstrip(signs[0])


def style_of_sample(sample: str) -> str:
    """OpenDocument names a style by its first numbers, as in "一, 二, 三, ..."."""
    first = sample.partition(",")[0]
    return next((name for name in (*_COUNTING, *_SERIES) if numeral(name, 1) == first), "")


def around_number(style: str) -> tuple[str, str]:
    """What to put before and after the number in a list's label."""
    return f"{NUMBER}{style}:", END


def write_numerals(text: str) -> str:
    return _CARRIED.sub(lambda found: numeral(found[1], int(found[2])), text)


def carried_start(code: int, start: int) -> int:
    """A doc's label can't grow, so its list's first number carries the style that `code` names."""
    return _CARRYING + code * 10_000 + start if code in _BY_CODE and 0 <= start < 5000 else start


def write_carried_starts(label: str) -> str:
    def write(found: re.Match[str]) -> str:
        code, number = divmod(int(found[0]) - _CARRYING, 10_000)
        return numeral(_BY_CODE[code], number) if code in _BY_CODE else found[0]

    return _CARRIED_START.sub(write, label)
