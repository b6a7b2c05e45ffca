"""Reads the dates of feeds, front matter and PDFs into ISO 8601."""

import re
from datetime import date, datetime
from email.utils import parsedate_to_datetime

_PDF_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)(?:(\d{6})(Z|[+-]\d\d)?'?(\d\d)?)?")


def iso_date(value: str) -> str:
    """`value` as a date or a moment, or "" if it is neither."""
    value = value.strip()[:64]
    if pdf := _PDF_DATE.match(value):
        year, month, day, clock, zone, minutes = pdf.groups("")
        value = f"{year}-{month}-{day}"
        if clock:
            value += f"T{clock}{zone}{'' if zone in ('', 'Z') else minutes}"
    for parse in (date.fromisoformat, datetime.fromisoformat, parsedate_to_datetime):
        try:
            moment = parse(value)
        except (ValueError, OverflowError):
            continue
        return moment.isoformat()
    return iso_date(value[:10]) if len(value) > 10 else ""
