"""One spelling for raised and lowered figures: 10⁶ and 10^(6) become 10^6, and CO₂ CO_2."""

import re
import unicodedata

_RAISED, _LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉"
_ANY_SPELLING = re.compile(rf"[{_RAISED}{_LOWERED}]|[\^_][({{]?[-−+]?\d")
_SMALL_RUN = re.compile(f"(?P<raised>[{_RAISED}⁺⁻]+)|[{_LOWERED}₊₋]+")
_BRACKETED = re.compile(r"([\^_])[({]([-−+\d]+)[)}]")
_TAGGED = re.compile(r"<(su[pb])>([-−+\d]{1,9})</\1>")  # as Markdown files write them


def has_power(phrase: str) -> bool:
    return bool(_ANY_SPELLING.search(phrase))


def with_typed_powers(text: str) -> str:
    """Each small character takes two places, and any other one. NUL fills the spare ones."""

    def typed(run: re.Match[str]) -> str:
        mark = "^" if run["raised"] else "_"
        return mark + "\0".join(unicodedata.normalize("NFKC", run[0]))

    def untagged(tagged: re.Match[str]) -> str:
        mark = "^" if tagged[1] == "sup" else "_"
        return mark.ljust(len("<sup>"), "\0") + tagged[2] + "\0" * len("</sup>")

    text = _TAGGED.sub(untagged, text)
    return _SMALL_RUN.sub(typed, _BRACKETED.sub("\\1\0\\2\0", text))


def typed_length(part: str) -> int:
    return len(with_typed_powers(part))
