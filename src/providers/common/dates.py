"""Providers' dates as ISO 8601, no more precise than they are known."""

import re
from datetime import UTC, datetime

from odysseus_web_mcp.messages.search import Freshness
from odysseus_web_mcp.text.dates import iso_moment, parse_date

DAY_S = 86_400
_SPAN_DAYS = {Freshness.DAY: 1, Freshness.WEEK: 7, Freshness.MONTH: 31, Freshness.YEAR: 366}
# unit → its length in seconds, and how many characters of the ISO date it makes certain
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


def oldest_fresh(freshness: Freshness, now: float) -> datetime:
    return datetime.fromtimestamp(now - _SPAN_DAYS[freshness] * DAY_S, UTC)


def result_date(text: str, now: float) -> str:
    """Empty unless all of `text` is a date, or an age such as "2 days ago"."""
    text = " ".join(text.split())
    if re.fullmatch(r"[12]\d{3}(-(0[1-9]|1[0-2]))?", text, re.ASCII):
        return text
    age = _AGE.fullmatch(text.lower().replace("yesterday", "1 day ago"))
    if age:
        unit_s, known_chars = _AGES[age[2]]
        return iso_moment(now - unit_s * (int(age[1]) if age[1].isdigit() else 1))[:known_chars]
    found = parse_date(text)
    if isinstance(found, datetime) and found.tzinfo:
        return iso_moment(found.timestamp())
    return found.isoformat()[:10] if found else ""  # a time without its zone tells only the day
