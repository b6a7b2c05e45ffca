import zlib
from io import BytesIO

import pytest
from pypdf import PdfWriter
from pypdf.errors import LimitReachedError
from pypdf.generic import NameObject, TextStringObject
from pypdfium2 import PdfiumError

from odysseus_web_mcp.extract.pdf import reader as pdf
from odysseus_web_mcp.extract.pdf.engines.pdfium_engine import PdfFile
from odysseus_web_mcp.extract.pdf.engines.pypdf_engine import PypdfFile
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.messages.documents import Heading, Kind, Link, Quality
from odysseus_web_mcp.messages.failures import Code, Failure
from tests.support.pdfs import IMAGE_STREAM, make_pdf, pdf_from_streams, text_stream
from tests.support.shared_data import DATA, needs_data


def read(body):
    return read_document(body, "application/pdf", "https://example.com/a.pdf")


def first_page(body):
    return pdf.read_pages(body, [1])[0]


def rewritten(body, change):
    writer = PdfWriter(clone_from=BytesIO(body))
    change(writer)
    writer.write(result := BytesIO())
    return result.getvalue()


def sample(name):
    return (DATA / "pdf" / f"{name}.pdf").read_bytes()


def test_metadata_and_outline_come_without_reading_a_page(monkeypatch):
    def describe(writer):
        writer.add_metadata({"/Author": "Ann", "/CreationDate": "D:20240305"})
        part = writer.add_outline_item(title="Part", page_number=1)
        writer.add_outline_item(title="Detail", page_number=2, parent=part)

    asked = []
    monkeypatch.setattr(PdfFile, "page", lambda _, number: asked.append(number))
    document = read(rewritten(make_pdf(["a", "b", "c"], "Résumé 日本"), describe))
    assert (document.kind, document.quality, document.total_pages) == (Kind.PDF, Quality.GOOD, 3)
    assert (document.title, document.author) == ("Résumé 日本", "Ann")
    assert (document.published, document.main.content, asked) == ("2024-03-05", "", [])
    assert document.main.headings == (
        Heading(1, "Part", "page=2", 2),
        Heading(2, "Detail", "page=3", 3),
    )


def test_an_outline_by_named_destinations_that_loops():
    def describe(writer):
        writer.add_named_destination(title="two", page_number=1)
        item = writer.add_outline_item(title="Named", page_number=0).get_object()
        item["/A"][NameObject("/D")] = TextStringObject("two")
        item[NameObject("/Next")] = item.indirect_reference

    document = read(rewritten(make_pdf(["a", "b"], "T"), describe))
    assert document.main.headings == (Heading(1, "Named", "page=2", 2),)


@pytest.mark.parametrize("title", ["", "Untitled", "Microsoft Word - draft3.doc"])
def test_a_missing_title_comes_from_the_first_page(title):
    assert read(make_pdf(["1\nAnnual Report\nText"], title)).title == "Annual Report"


def test_pages_come_in_the_order_asked_until_there_is_enough():
    body = make_pdf(["one\nline two", "second", "third", "fourth"])
    assert [page.text for page in pdf.read_pages(body, [3, 1])] == ["third", "one\nline two"]
    assert [page.number for page in pdf.read_pages(body, [2, 3, 4], 7)] == [2, 3]
    assert [page.number for page in pdf.read_pages(body, [2, 3, 4], 0)] == [2]


def test_a_skim_joins_split_words():
    assert pdf.skim_pages(make_pdf(["An impor-\ntant word"]), [1])[0].text == "An important\nword"


LEFT = [f"left column line number {n} of the running text" for n in range(8)]
RIGHT = [f"right column line number {n} of the running text" for n in range(8)]


def test_columns_are_read_one_after_the_other():
    body = pdf_from_streams([text_stream("\n".join(LEFT)) + text_stream("\n".join(RIGHT), x=310)])
    assert first_page(body).text.split() == " ".join(LEFT + RIGHT).split()


def test_a_page_of_images_says_so_and_a_blank_one_does_not():
    stamped = b"q 595 0 0 842 0 0 cm BI /W 2 /H 2 /BPC 8 /CS /G ID abcd\nEI Q\n" + text_stream("7")
    body = pdf_from_streams([IMAGE_STREAM, b"", stamped, IMAGE_STREAM + text_stream("word " * 20)])
    scan, blank, numbered_scan, illustrated = pdf.read_pages(body, [1, 2, 3, 4])
    assert "only images" in scan.problem
    assert "images" in numbered_scan.problem
    assert (scan.text, blank.text, blank.problem, illustrated.problem) == ("", "", "", "")


def test_one_bad_page_does_not_fail_the_rest(monkeypatch):
    read_page = PdfFile.page
    monkeypatch.setattr(PdfFile, "page", lambda file, n: 1 / 0 if n == 2 else read_page(file, n))
    pages = pdf.read_pages(make_pdf(["one", "two", "three"]), [1, 2, 3, 4])
    assert [page.text for page in pages] == ["one", "", "three", ""]
    assert "damaged" in pages[1].problem
    assert "1 to 3" in pages[3].problem


@pytest.mark.parametrize(
    "damage", [lambda body: b"x" * 1050 + body, lambda body: body.replace(b"/Root", b"/Roxt")]
)
def test_a_file_that_pdfium_refuses_is_mended_and_read_like_any_other(damage):
    body = damage(make_pdf(["An impor-\ntant word"], "Title of it"))
    with pytest.raises(PdfiumError):
        PdfFile(body)
    assert (pdf.read_pdf(body).title, first_page(body).text) == ("Title of it", "An important word")
    assert pdf.draw_page(body, 1).mime_type == "image/png"


def test_pypdf_reads_no_stream_that_expands_too_far():
    stream = zlib.compress(text_stream("hi") + b" " * 40_000_000, 1)
    body = pdf_from_streams([stream], stream_entries=b"/Filter /FlateDecode")
    with pytest.raises(LimitReachedError):
        PypdfFile(body).page(1)


def test_links_and_form_values():
    annotations = b"""/Annots [
        << /Subtype /Link /Rect [48 775 200 792] /A << /S /URI /URI (https://example.com/x) >> >>
        << /Subtype /Link /Rect [0 0 9 9] /A << /S /URI /URI (javascript:void) >> >>
        << /Subtype /Widget /Rect [0 0 9 9] /FT /Tx /T (Name) /V (Ann) >>
        << /Subtype /Widget /Rect [0 0 9 9] /Parent << /FT /Btn /T (Agree) /V /Yes >> >>
        << /Subtype /Widget /Rect [0 0 9 9] /FT /Btn /T (Spam) /V /Off >> ]"""
    page = first_page(pdf_from_streams([text_stream("Our site")], page_entries=annotations))
    assert page.links == (Link("https://example.com/x", "Our site"),)
    assert page.text == "Our site\n\nForm fields:\n- Name: Ann\n- Agree: Yes"


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128", "AES-256"])
def test_an_empty_password_opens_and_another_locks(algorithm):
    def locked(password):
        return rewritten(make_pdf(["hi"]), lambda w: w.encrypt(password, "x", algorithm=algorithm))

    assert first_page(locked("")).text == "hi"
    with pytest.raises(Failure, match="locked with a password") as caught:
        read(locked("secret"))
    assert caught.value.code is Code.UNREADABLE_DOCUMENT


@pytest.mark.parametrize("body", [b"%PDF-1.4\nnonsense", make_pdf(["a"])[:60]])
def test_a_broken_file_says_so_and_logs_nothing(body, caplog):
    with pytest.raises(Failure, match="damaged") as caught:
        read(body)
    assert caught.value.code is Code.UNREADABLE_DOCUMENT
    assert not caplog.records


@needs_data
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("habibi", "حَبيبي"),
        ("crazyones-pdfa", "The misfits."),
        ("libreoffice-form", "First Name: Alice"),
        ("multicolumn", "Two-Column Document"),
        ("GeoTopo-komprimiert", "Einführung in die"),
    ],
)
def test_real_files(name, expected):
    assert expected in first_page(sample(name)).text


@needs_data
def test_a_real_file_of_images_has_no_text():
    pages = pdf.read_pages(sample("imagemagick-images"), range(1, 7))
    assert all(not page.text and "only images" in page.problem for page in pages)
