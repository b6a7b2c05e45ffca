"""A portfolio's files are read, and a sound file is never called damaged."""

from io import BytesIO

import pypdf
import pytest

from odysseus_web_mcp.extract.pdf import reader
from odysseus_web_mcp.messages.documents import Quality
from odysseus_web_mcp.messages.failures import Failure
from tests.support.cases import cases, name_of, run_case
from tests.support.office import make_docx
from tests.support.pdfs import make_pdf, pdf_from_streams


def bundle(files, is_portfolio=True):
    writer, body = pypdf.PdfWriter(clone_from=BytesIO(make_pdf(["Open me in Acrobat"]))), BytesIO()
    for name, data in files.items():
        writer.add_attachment(name, data)
    if is_portfolio:
        writer.root_object[pypdf.generic.NameObject("/Collection")] = (
            pypdf.generic.DictionaryObject()
        )
    writer.write(body)
    return body.getvalue()


@pytest.mark.parametrize("case", cases("portfolio"), ids=name_of)
async def test_case(sim, case):
    assert "deep berths" in (await run_case(sim, case))["content"]


def test_each_file_follows_the_cover_and_any_other_is_named():
    body = bundle(
        {
            "a.pdf": make_pdf(["One", "Two"]),
            "b.exe": b"MZ" + bytes(99),
            "c.pdf": make_pdf(["Three"]),
        }
    )
    document = reader.read_pdf(body)
    outline = [(heading.text, heading.offset) for heading in document.main.headings]
    assert outline == [("Cover sheet", 1), ("a.pdf", 2), ("c.pdf", 4)]
    for read in (reader.read_pages, reader.skim_pages):
        assert [page.text for page in read(body, [2, 3, 4])] == ["One", "Two", "Three"]
    assert reader.draw_page(body, 4).width
    assert (document.total_pages, document.quality) == (4, Quality.PARTIAL)
    assert "b.exe" in document.warnings[1]


def test_a_document_that_is_no_pdf_is_one_page():
    letter = make_docx("<w:p><w:r><w:t>The fee is nine crowns.</w:t></w:r></w:p>")
    body = bundle({"a.docx": letter, "b.csv": b"x,y\n[Page 9]\n", "c.pdf": make_pdf(["Three"])})
    document = reader.read_pdf(body)
    assert document.quality is Quality.GOOD and "b.csv from page 3" in document.warnings[0]
    for read in (reader.read_pages, reader.skim_pages):
        letter, table, last = (page.text for page in read(body, [2, 3, 4]))
        assert (letter, last) == ("The fee is nine crowns.", "Three")
        assert table.startswith("x,y") and "\n[Page 9]" not in table
    with pytest.raises(Failure, match="no PDF"):
        reader.draw_page(body, 2)


def test_an_attachment_makes_no_portfolio():
    assert reader.read_pdf(bundle({"a.pdf": make_pdf(["One"])}, False)).total_pages == 1


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (pdf_from_streams([]), "has no pages"),
        (
            make_pdf(["A"]).replace(b"/Root", b"/Encrypt << /Filter /FOPN_foweb /V 1 >> /Root"),
            "DRM",
        ),
    ],
    ids=["empty", "rights"],
)
def test_a_sound_file_is_not_called_damaged(body, cause):
    with pytest.raises(Failure) as raised:
        reader.read_pdf(body)
    assert cause in raised.value.message
