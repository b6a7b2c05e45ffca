"""Providers' dates as ISO 8601, no more precise than they are known."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime

from odysseus_web_mcp.messages.http_dates import parse_http_date
from odysseus_web_mcp.messages.search import Freshness

DAY_S = 86_400
_SPAN_DAYS = {Freshness.DAY: 1, Freshness.WEEK: 7, Freshness.MONTH: 31, Freshness.YEAR: 366}
# unit → its length in seconds, and how much of an ISO date such an age gives away
_AGES = {
    "sec": (1, 10),
    "min": (60, 10),
    "hour": (3600, 10),
    "hr": (3600, 10),
    "day": (DAY_S, 10),
    "week": (7 * DAY_S, 10),
    "month": (30.44 * DAY_S, 7),
    "year": (365.25 * DAY_S, 4),
}
_AGE = re.compile(rf"(\d{{1,3}}|an?) ({'|'.join(_AGES)})[a-z]* ago")
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_MONTH_NAME = rf"(?P<month>{_MONTHS})[a-z]*\.?"
_DAY, _YEAR = r"(?P<day>\d\d?)", r"(?P<year>\d{4})"
# No 03/04/2026: its order depends on the country.
_CALENDAR_DATES = (
    re.compile(rf"{_MONTH_NAME} {_DAY},? {_YEAR}"),
    re.compile(rf"{_DAY}\.? {_MONTH_NAME},? {_YEAR}"),
    re.compile(rf"{_YEAR}[年년/.] ?(?P<month>\d\d?)[月월/.] ?{_DAY}[日일.]?"),
    re.compile(rf"{_DAY}\.(?P<month>\d\d?)\.{_YEAR}"),
)


def oldest_fresh(freshness: Freshness, now: float) -> datetime:
    return datetime.fromtimestamp(now - _SPAN_DAYS[freshness] * DAY_S, UTC)


def iso_moment(epoch_s: float) -> str:
    try:
        return datetime.fromtimestamp(epoch_s, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    except (ValueError, OverflowError, OSError):
        return ""


def iso_date(text: str, now: float) -> str:
    """Empty unless all of `text` is a date or an age."""
    text = " ".join(text.split())
    if re.fullmatch(r"[12]\d{3}(-(0[1-9]|1[0-2]))?", text, re.ASCII):
        return text
    with suppress(ValueError, OverflowError):
        return _from_iso(text) if re.match(r"\d{4}-", text) else _from_prose(text.lower(), now)
    return ""


def _from_iso(text: str) -> str:
    moment = datetime.fromisoformat(text)
    if moment.year < 1000:  # a placeholder for "unknown"
        return ""
    # A time without its zone says nothing more than its day.
    return iso_moment(moment.timestamp()) if moment.tzinfo else moment.date().isoformat()


def _from_prose(text: str, now: float) -> str:
    if age := _AGE.fullmatch("1 day ago" if text == "yesterday" else text):
        unit_s, known = _AGES[age[2]]
        return iso_moment(now - unit_s * (int(age[1]) if age[1].isdigit() else 1))[:known]
    for pattern in _CALENDAR_DATES:
        if found := pattern.fullmatch(text):
            month = found["month"]
            number = int(month) if month.isdigit() else _MONTHS.split("|").index(month) + 1
            return date(int(found["year"]), number, int(found["day"])).isoformat()
    moment = parse_http_date(text)
    return "" if moment is None else iso_moment(moment)
