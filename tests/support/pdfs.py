"""Builds small PDFs for tests."""


def make_pdf(pages: list[str], title: str = "") -> bytes:
    """One page for each string, a line of print for each of its lines. Text is in cp1252."""
    return pdf_from_streams([text_stream(page) for page in pages], title)


def text_stream(text: str, x: int = 50, y: int = 780) -> bytes:
    lines = b" T* ".join(
        b"<%s> Tj" % line.encode("cp1252").hex().encode() for line in text.split("\n")
    )
    return b"BT /F1 10 Tf 12 TL %d %d Td %s ET\n" % (x, y, lines) if text else b""


_OTHER_FONTS = b" ".join(
    b"/F%d << /Type /Font /Subtype /Type1 /BaseFont /%s /Encoding /WinAnsiEncoding >>" % font
    for font in ((2, b"Helvetica-Bold"), (3, b"Courier"))
)
IMAGE_STREAM = b"q 200 0 0 200 50 500 cm BI /W 2 /H 2 /BPC 8 /CS /G ID abcd\nEI Q\n"


def pdf_from_streams(
    streams: list[bytes], title: str = "", page_entries: bytes = b"", stream_entries: bytes = b""
) -> bytes:
    """One page for each content stream. The entries go into every page's or stream's dictionary."""
    kids = b" ".join(b"%d 0 R" % (5 + 2 * index) for index in range(len(streams)))
    encoded_title = ("\ufeff" + title).encode("utf-16be", "surrogatepass").hex().encode()
    objects = [
        b"<< /Type /Catalog /Pages 2 0 R >>",
        b"<< /Type /Pages /Kids [%s] /Count %d >>" % (kids, len(streams)),
        b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
        b"<< /Title <%s> >>" % encoded_title if title else b"<< >>",
    ]
    for stream in streams:
        objects.append(
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents %d 0 R"
            b" /Resources << /Font << /F1 3 0 R %s >> >> %s >>"
            % (len(objects) + 2, _OTHER_FONTS, page_entries)
        )
        objects.append(
            b"<< /Length %d %s >>\nstream\n%s\nendstream" % (len(stream), stream_entries, stream)
        )

    body = bytearray(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n")
    table = b"xref\n0 %d\n0000000000 65535 f \n" % (len(objects) + 1)
    for number, content in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%s\nendobj\n" % (number, content)
    trailer = b"trailer\n<< /Size %d /Root 1 0 R /Info 4 0 R >>\n" % (len(objects) + 1)
    return bytes(body + table + trailer + b"startxref\n%d\n%%%%EOF\n" % len(body))
