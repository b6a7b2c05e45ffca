"""Where a link ends is an optional key of a stored text."""

import pytest

from odysseus_web_mcp.messages.documents import Document, Kind, Link, Quality, Text
from odysseus_web_mcp.messages.evidence import Evidence
from odysseus_web_mcp.store.records import decode_evidence, encode_evidence

URL = "https://example.com/"


@pytest.mark.parametrize("ends", [(), (9,)])
def test_link_ends_are_stored_only_where_they_are_known(ends):
    text = Text("See tides.", link_spots=((4, 0),), link_ends=ends)
    document = Document(Kind.HTML, Quality.GOOD, text, links=(Link(URL, "tides"),))
    data = encode_evidence(Evidence(document, url=URL, final_url=URL, http_status=200))
    assert (b"link_ends" in data) == bool(ends)
    assert decode_evidence(data).document.main == text
