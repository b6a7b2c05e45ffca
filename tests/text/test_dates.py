import pytest

from odysseus_web_mcp.text.dates import iso_date


@pytest.mark.parametrize(
    "text",
    [
        *(f"Mon, 01 Jan {year} 00:00:00 GMT" for year in ("1", "001", "0001", "00001", "0999")),
        "Wed, 30 Nov -0001 00:00:00 +0000",
        "Mon Jan  1 00:00:00 0001",
        "1 Jan 20245",
        "1969-12-31T16:00:00-08:00",
        "1601-01-01T00:00:00Z",
        "D:19040101000000Z",
        "9999-12-31T23:59:59-23:00",
    ],
)
def test_a_placeholder_is_no_date(text):
    assert iso_date(text) == ""


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Tue, 05 Mar 24 10:00:00 GMT", "2024-03-05"),
        ("Tuesday, 05-Mar-24 10:00:00 GMT", "2024-03-05"),
        ("Mar 5, 24 10:00", "2024-03-05"),
        ("Tue Mar  5 10:00:00 2024", "2024-03-05"),
        ("1904-01-01", "1904-01-01"),
        ("1969-12-31T15:00:00-08:00", "1969-12-31"),
    ],
)
def test_old_and_short_years_are_read(text, day):
    assert iso_date(text)[:10] == day
