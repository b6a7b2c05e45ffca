"""Reads dates, as pages, feeds, files and providers write them, into ISO 8601."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<year>\d{4})(?!\d)"
# 03/04/2026 is left out, because its order depends on the country.
_CALENDAR_DATES = (
    re.compile(rf"(?<!\d){_YEAR}[-/.年년] ?(?P<month>\d\d?)[-/.月월] ?{_DAY}(?!\d)[日일.]?"),
    re.compile(rf"\b{_DAY}\.? {_MONTH},? {_YEAR}"),
    re.compile(rf"\b{_MONTH} {_DAY},? {_YEAR}"),
    re.compile(rf"(?<![\w.]){_DAY}\.(?P<month>\d\d?)\.{_YEAR}(?!\.?\d)"),
)
_PDF_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)(?:(\d{6})(Z|[+-]\d\d)?'?(\d\d)?|(?!T))")
_TWO_DIGIT_YEAR = re.compile(r"\d[ -]+[A-Za-z]+\.?[ -]\d\d\s|[A-Za-z] +\d\d?,? \d\d\s|:\d\d \d\d$")
# Where Windows, SQL Server, Excel, classic Mac OS and Unix start to count.
_UNIX_ZERO_DAY = (1970, 1, 1)
_ZERO_DAYS = ((1601, 1, 1), (1753, 1, 1), (1899, 12, 30), (1904, 1, 1), _UNIX_ZERO_DAY)


def iso_date(value: str) -> str:
    """The day or moment that `value` is or holds. Empty if there is none, or it is ambiguous."""
    value = value.strip()[:80]
    pdf = _PDF_DATE.match(value)
    if pdf:
        year, month, day, clock, zone, minutes = pdf.groups("")
        value = f"{year}-{month}-{day}"
        if clock:
            value += f"T{clock}{zone}{'' if zone in ('', 'Z') else minutes}"
    found = _unless_placeholder(_whole_date(value) or _calendar_date(value, anywhere=True))
    if isinstance(found, datetime):
        return found.isoformat(timespec="seconds")
    return found.isoformat() if found else ""


def parse_date(text: str) -> date | None:
    """A datetime if it has a time of day. None unless all of `text` is a date."""
    return _unless_placeholder(_whole_date(text))


def _whole_date(text: str) -> date | None:
    for parse in (date.fromisoformat, datetime.fromisoformat, _parse_email_date):
        with suppress(ValueError, OverflowError):
            return parse(text)
    return _calendar_date(text, anywhere=False)


def iso_moment(epoch_s: float) -> str:
    """In UTC. Empty if it is out of range."""
    try:
        return datetime.fromtimestamp(epoch_s, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    except (ValueError, OverflowError, OSError):
        return ""


def _parse_email_date(text: str) -> datetime:
    # Python would read the year 0001 as 2001, and -0001, which PHP writes for no date, as 2000.
    moment = parsedate_to_datetime(text)
    if str(moment.year) in text or _TWO_DIGIT_YEAR.search(text):
        return moment
    raise ValueError("the year is not one that the text holds")


def _calendar_date(text: str, anywhere: bool) -> date | None:
    for pattern in _CALENDAR_DATES:
        found = (pattern.search if anywhere else pattern.fullmatch)(text.lower())
        if found:
            month = found["month"]
            number = int(month) if month.isdigit() else _MONTHS.index(month) + 1
            with suppress(ValueError):
                return date(int(found["year"]), number, int(found["day"]))
    return None


def _unless_placeholder(day: date | None) -> date | None:
    """Programs write an unset date as the first or the last that they can count."""
    if not day or not 1000 <= day.year < 9999 or day.timetuple()[:3] == _UNIX_ZERO_DAY:
        return None
    if isinstance(day, datetime):
        spellings = (day.timetuple()[:6], day.utctimetuple()[:6])
        return None if any((*zero, 0, 0, 0) in spellings for zero in _ZERO_DAYS) else day
    return day
