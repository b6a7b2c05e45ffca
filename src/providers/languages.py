"""A BCP 47 tag in the parts that providers ask for."""

from typing import NamedTuple

_OLD_CODES = {"iw": "he", "in": "id", "no": "nb", "nn": "nb", "jp": "ja", "fil": "tl", "cmn": "zh"}
# Where a language's home is not spelled like the language itself.
_HOME_TAGS = (
    "en-US ja-JP ko-KR zh-CN ar-SA cs-CZ da-DK el-GR et-EE he-IL hi-IN nb-NO sv-SE uk-UA "
    "vi-VN sl-SI ms-MY ca-ES fa-IR sr-RS bn-BD ta-IN te-IN ur-PK tl-PH pt-BR"
)
_HOMES = {tag[:2]: tag[3:] for tag in _HOME_TAGS.split()}
_NAMESAKES = "bg de es fi fr hr hu id is it lt lv nl pl ro ru sk th tr"


class Locale(NamedTuple):
    language: str  # lower case; empty if none was asked for
    region: str  # upper case: the tag's own, else the language's home, else empty
    traditional: bool  # Chinese in traditional characters

    @property
    def tag(self) -> str:
        return f"{self.language}-{self.region}" if self.region else self.language


def locale_of(tag: str) -> Locale:
    language, *rest = tag.lower().replace("_", "-").split("-")
    if not (language.isascii() and language.isalpha() and len(language) in (2, 3)):
        return Locale("", "", traditional=False)
    language = _OLD_CODES.get(language, language)
    regions = (part for part in rest[:2] if len(part) == 2 and part.isascii() and part.isalpha())
    region = next(regions, "").upper()
    traditional = "hant" in rest or ("hans" not in rest and region in ("TW", "HK", "MO"))
    if language == "zh" and traditional:
        return Locale(language, region or "TW", traditional=True)
    home = language.upper() if language in _NAMESAKES.split() else _HOMES.get(language, "")
    return Locale(language, region or home, traditional=False)
