"""What the utility classes of CSS frameworks show on a laptop's screen."""

import re
from collections.abc import Iterable

_WIDTHS = {"sm": 1, "md": 2, "tablet": 2, "lg": 3, "laptop": 3, "desktop": 3, "xl": 4}
_FROM = "|".join(_WIDTHS)
_HIDES = re.compile(
    rf"(?<!\S)(?:(?:tw:)?({_FROM}):!?(?:tw-)?(?:hidden|d-none)!?|d-({_FROM})-none"
    r"|(?:[a-z]+-)?hid(?:den|e)-(?:on-)?(desktop)|hidden-(lg|md(?=-up))(?:-up)?)(?!\S)"
)
_SHOWS = re.compile(
    rf"(?:\b({_FROM}|\dxl|checked|open|target)|\bmin-\[\w+\]):"
    r"!?(?:[a-z]{1,4}-)?(?:table|list-item|flow-root|line-clamp"
    r"|(?:block|flex|grid|inline|contents|not-sr)(?!-(?:co|ro|wr|\d)))"
    rf"|\bd-({_FROM})-[bfgit]|\bw3-show\b|\bfr-unhidden|\bslds-show|\bvisible-lg"
    r"|\b(?:d[bt]|dib?|flex)-(?:ns|l)\b"
)
# Each is also a state or a generated name, on a page that has no other class of its framework.
_DOUBTFUL = re.compile(
    r"(?<!\S)(?:dn(?:-ns|-l)?|(?!xs|sm|md|lg|xx?l|mob)([a-z]{1,4}-)hidden)(?!\S)"
)
_TAILWIND = r"(?:[mp][trblxy]?-\d|text-(?:xs|sm|base|lg|xl)\b|w-full|font-(?:bold|medium|semibold))"
_TACHYONS = r"(?:[mp][ahv][0-7]|mw[5-9]|lh-(?:copy|title))(?:-ns|-l)?(?!\S)"
HIDES_ON_PHONES = re.compile(
    r"\bmax-\w+:!?hidden|hid(?:den|e)-(?:on-)?(?:mobile|phone|touch|xs|sm)|desktop-only"
    r"|(?<!\S)(?:hidden|d-none)(?!\S)"
)
PAINTS_TEXT = re.compile(r"clip|gradient|stroke|outline|shadow|color|:text-")


def shows_on_laptop(classes: str, is_hidden: bool) -> bool | None:
    """The class for the widest screen decides. None if there is no such class."""
    hidden = _widest(_HIDES, classes)
    shown = _widest(_SHOWS, classes) if hidden or is_hidden else 0
    return shown >= hidden if hidden or shown else None


def _widest(pattern: re.Pattern[str], classes: str) -> int:
    widths = (x[x.lastindex] if x.lastindex else "" for x in pattern.finditer(classes))
    return max((_WIDTHS.get(width, 5) for width in widths), default=0)


def doubtful_prefix(classes: str) -> str | None:
    """Of a class that may hide: `ds-` for `ds-hidden`, and nothing for Tachyons' `dn`."""
    found = _DOUBTFUL.search(classes)
    return (found[1] or "") if found else None


def framework_prefixes(classes: Iterable[str]) -> set[str]:
    """Those of the frameworks that a page's classes are from."""
    text = " ".join(classes)
    prefixes = set(re.findall(rf"(?<!\S)([a-z]{{1,4}}-){_TAILWIND}", text))
    return prefixes | {""} if re.search(rf"(?<!\S){_TACHYONS}", text) else prefixes
