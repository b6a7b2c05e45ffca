"""Dates as pages write them, in ISO 8601."""

import re
from datetime import date, datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)(?!\d)")
_MONTH_FIRST = re.compile(r"\b([a-z]{3})[a-z]*\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})")
_DAY_FIRST = re.compile(r"\b(\d\d?)(?:st|nd|rd|th|\.)? ([a-z]{3})[a-z]*\.?,? (\d{4})")
_EARLIEST_YEAR = 1000  # unset dates come out as year 1


def iso_date(written: str) -> str:
    """Empty if it is no date, or an ambiguous one such as 01/02/2024."""
    written = written.strip()[:80]
    try:
        moment = datetime.fromisoformat(written)
    except ValueError:
        return _from_words(written.lower())
    if moment.year < _EARLIEST_YEAR or moment.date() == date(1970, 1, 1):
        return ""
    return moment.isoformat(timespec="seconds") if len(written) > 10 else moment.date().isoformat()


def _from_words(written: str) -> str:
    if match := _YEAR_FIRST.search(written):
        year, month, day = match.groups()
    elif match := _DAY_FIRST.search(written):
        day, month, year = match.groups()
    elif match := _MONTH_FIRST.search(written):
        month, day, year = match.groups()
    else:
        return ""
    try:
        found = date(
            int(year), int(month) if month.isdigit() else _MONTHS.index(month) + 1, int(day)
        )
    except ValueError:
        return ""
    return found.isoformat() if found.year >= _EARLIEST_YEAR else ""
