"""Small inputs that are costly to read."""

import zlib

NESTED = "<div>" * 400_000 + "deep"
UNCLOSED = "".join(f"<p><b id={n}>x" for n in range(6000))
SPANS = '<table><tr><td colspan="999999999" rowspan="999999999">a<td>b<tr><td>c</table>' * 50


def pdf_that_burns_cpu():
    stream = zlib.compress(b"BT /F1 9 Tf (a) Tj ET " * 400_000)
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents[%s]" % (b"4 0 R " * 7)
        + b"/Resources<</Font<</F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>",
        b"<</Length %d/Filter/FlateDecode>>stream\n%s\nendstream" % (len(stream), stream),
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\nstartxref\n0\n%%EOF"
