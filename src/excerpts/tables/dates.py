"""Reads a column's dates into ISO 8601. The order of day and month follows from all its values."""

import re
from collections.abc import Iterable
from datetime import date

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_TIME = (
    r"(?:(?:T|,? | at )(?P<hour>\d\d?):(?P<minute>\d\d)(?P<second>:\d\d(?:\.\d+)?)?"
    r" ?(?P<half>[ap]m)? ?(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?"
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY, _NAME = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})\.?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_FORMS = [
    re.compile(form + _TIME, re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})(?:[-/年]|\. ?)(?P<month>\d\d?)(?:[-/月]|\. ?)(?P<day>\d\d?)[日.]?",
        rf"(?P<first>\d\d?)[-/](?P<other>\d\d?)[-/]{_YEAR}",
        # With points the day is first. 1.2.10 is a version.
        rf"(?=\d\d\.\d\d\.|.*\d{{4}})(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
        rf"{_WEEKDAY}{_DAY}\.?[- /]?{_NAME},?[- /]?{_YEAR}",
        rf"{_WEEKDAY}{_NAME}[- ]{_DAY},?[- ]{_YEAR}",
    )
]
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[-+:.\dZ]*)?")
_FIRST_YEAR = 1969  # of those that two digits can mean, as in POSIX


def match_date(text: str) -> re.Match[str] | None:
    """A date's shape matches as the date does."""
    for form in _FORMS:
        found = form.fullmatch(text)
        if found:
            month = found.groupdict().get("month", "1").lower()
            return found if month.isdigit() or month in _MONTHS else None
    return None


def read_dates(texts: Iterable[str]) -> list[dict[str, str]]:
    """Each way in which all can be read: none, one, or two that differ."""
    day_first: dict[str, str] = {}
    month_first: dict[str, str] = {}
    for text in texts:
        found = None if _ISO.fullmatch(text) else match_date(text)
        if not found:
            day_first[text] = month_first[text] = text
            continue
        parts = found.groupdict("")
        if "first" in parts:
            day_first[text] = _iso(parts, parts["other"], parts["first"])
            month_first[text] = _iso(parts, parts["first"], parts["other"])
        else:
            day_first[text] = month_first[text] = _iso(parts, parts["month"], parts["day"])
    ways = [day_first] if day_first == month_first else [day_first, month_first]
    return [way for way in ways if all(way.values())]


def _iso(parts: dict[str, str], month: str, day: str) -> str:
    """Empty if there is no such day."""
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year = _FIRST_YEAR + (year - _FIRST_YEAR) % 100
    try:
        text = date(year, _MONTHS.get(month.lower()) or int(month), int(day)).isoformat()
    except ValueError:
        return ""
    if not parts["hour"]:
        return text
    hour = int(parts["hour"])
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"].lower() == "pm" else 0)
    zone = "Z" if parts["zone"].isalpha() else parts["zone"]
    return f"{text} {hour:02}:{parts['minute']}{parts['second'] or ':00'}{zone}"
