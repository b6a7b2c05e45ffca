"""A BCP 47 tag in the parts that providers ask for."""

from typing import NamedTuple

_OLD_CODES = {"iw": "he", "in": "id", "no": "nb", "nn": "nb", "jp": "ja", "fil": "tl", "cmn": "zh"}
# Each language's main region, where its code differs from the language's.
_MAIN_TAGS = (
    "en-US ja-JP ko-KR zh-CN ar-SA cs-CZ da-DK el-GR et-EE he-IL hi-IN nb-NO sv-SE uk-UA "
    "vi-VN sl-SI ms-MY ca-ES fa-IR sr-RS bn-BD ta-IN te-IN ur-PK tl-PH pt-BR"
)
_REGIONS = {tag[:2]: tag[3:] for tag in _MAIN_TAGS.split()}
_SAME_CODE = "bg de es fi fr hr hu id is it lt lv nl pl ro ru sk th tr"


class Locale(NamedTuple):
    """A language, and the region to search it in."""

    language: str  # lower case; empty if none was asked for
    region: str  # upper case: the tag's own, else the language's main one, else empty
    traditional: bool  # Chinese in traditional characters

    @property
    def tag(self) -> str:
        return f"{self.language}-{self.region}" if self.region else self.language

    def listed_in(self, closed_list: str) -> str:
        """How a provider's list of lower-case tags spells this locale. Empty if it has no way."""
        chinese = "zh-hant" if self.traditional else "zh-hans"
        other = {"ja": "jp", "pt": "pt-pt", "zh": chinese}.get(self.language)
        spellings = (self.tag.lower(), self.language, other)
        return next((each for each in spellings if each and each in closed_list.split()), "")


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
    main = language.upper() if language in _SAME_CODE.split() else _REGIONS.get(language, "")
    return Locale(language, region or main, traditional=False)
