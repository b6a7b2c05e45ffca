"""Times as HTTP headers spell them."""

from datetime import UTC
from email.utils import parsedate_to_datetime


def parse_http_date(value: str) -> float | None:
    try:
        moment = parsedate_to_datetime(value)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, OverflowError):
        return None


def retry_after_s(value: str, now: float) -> float | None:
    """The wait that a Retry-After header asks for, in seconds or as a date."""
    value = value.strip()
    if value.isascii() and value.replace(".", "", 1).isdigit():
        return min(float(value), 1e9)
    moment = parse_http_date(value)
    return None if moment is None else max(0.0, moment - now)
