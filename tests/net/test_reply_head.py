from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from odysseus_web_mcp.net.reply_head import HeadNormalizer

WIRE = (
    b"HTTP/1.1 103 Early Hints\r\nLink: </a.css>\r\n\r\n"
    b"http/1.1  200OK\nBad Name: x\nETag : one\n two\nContent-Length: 9\n\n"
)
MENDED = (
    b"HTTP/1.1 103\r\nlink: </a.css>\r\n\r\n"
    b"HTTP/1.1 200\r\netag: one two\r\ncontent-length: 9\r\n\r\n"
)


@given(st.binary() | st.just(WIRE), st.sets(st.integers(1, 2 * len(WIRE))))
def test_the_head_is_mended_and_the_body_untouched_however_they_arrive(body, cuts):
    wire, mender = WIRE + body, HeadNormalizer()
    pieces = [wire[start:end] for start, end in pairwise([0, *sorted(cuts), None])]
    assert b"".join(map(mender.feed, pieces)) == MENDED + body


def test_what_is_not_http_is_not_held_back():
    greeting = b"220 mail.example.com ESMTP is ready for you\r\n"
    assert HeadNormalizer().feed(greeting) == greeting
