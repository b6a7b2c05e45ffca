"""Small inputs that are costly to read."""

import zlib

NESTED = "<div>" * 400_000 + "deep"
UNCLOSED = "".join(f"<p><b id={n}>x" for n in range(6000))
SPANS = '<table><tr><td colspan="999999999" rowspan="999999999">a<td>b<tr><td>c</table>' * 50


def pdf_that_burns_cpu():
    """One page that draws a long form thousands of times."""
    font = b"/Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>"

    def stream(entries, content):
        data = zlib.compress(content)
        return b"<<%s/Length %d/Filter/FlateDecode>>stream\n%s\nendstream" % (
            entries,
            len(data),
            data,
        )

    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R"
        b"/Resources<<%s/XObject<</X 5 0 R>>>>>>" % font,
        stream(b"", b"/X Do " * 4000),
        stream(b"/Subtype/Form/BBox[0 0 9 9]/Resources<<%s>>" % font, b"q Q " * 100_000),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\nstartxref\n0\n%%EOF"
