import pytest

from odysseus_web_mcp.providers.common.dates import result_date
from tests.providers.calls import NOW


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2026-01-02T03:04:05+02:00", "2026-01-02T01:04:05Z"),
        ("Tue, 02 Jun 2026 10:00:00 GMT", "2026-06-02T10:00:00Z"),
        ("2026-01-02T00:00:00.0000000", "2026-01-02"),
        ("Sept. 3, 2025", "2025-09-03"),
        ("3.9.2025", "2025-09-03"),
        ("2025年9月3日", "2025-09-03"),
        ("13 hours ago", "2026-06-14"),
        ("Yesterday", "2026-06-14"),
        ("2 months ago", "2026-04"),
        ("a year ago", "2025"),
        ("03/04/2026", ""),
        ("Feb 30, 2026", ""),
        ("0001-01-01T00:00:00", ""),
        ("Mon, 01 Jan 0001 00:00:00 GMT", ""),
        ("Mon, 01-Jan-0001 00:00:00 GMT", ""),
        ("1 Jan 0001 00:00 +0000", ""),
        ("Jan 1, 0001", ""),
        ("0001", ""),
        ("Chapter 3", ""),
    ],
)
def test_dates_are_no_more_precise_than_they_are_known(text, expected):
    assert result_date(text, NOW) == expected
    assert result_date(expected, NOW) == expected
