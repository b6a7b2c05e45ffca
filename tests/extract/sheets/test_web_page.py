"""A workbook that is really an HTML table."""

import pytest

from odysseus_web_mcp.extract.reader import read_document


@pytest.mark.parametrize(
    ("media_type", "name", "is_sheet"),
    [
        ("application/vnd.ms-excel", "a", True),
        ("text/html", "a.XLS", True),
        ("text/html", "a", False),
    ],
)
def test_its_first_row_is_its_header(media_type, name, is_sheet):
    body = b"<table><tr><td>Berth</td><td>Fee</td></tr><tr><td>A1</td><td>300</td></tr></table>"
    content = read_document(body, media_type, f"https://example.com/{name}").main.content
    assert content.startswith("| Berth | Fee |\n| --- | --- |\n| A1 | 300 |") == is_sheet
