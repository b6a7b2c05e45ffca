"""Builds small Office files from pieces of their XML."""

import io
import zipfile
from html import escape

OOXML = "http://schemas.openxmlformats.org"
RELATIONS = f"{OOXML}/officeDocument/2006/relationships"
WORD = f'xmlns:w="{OOXML}/wordprocessingml/2006/main"'
SHEET = f'xmlns="{OOXML}/spreadsheetml/2006/main" xmlns:r="{RELATIONS}"'
SLIDE = (
    f'xmlns:p="{OOXML}/presentationml/2006/main" xmlns:a="{OOXML}/drawingml/2006/main"'
    f' xmlns:r="{RELATIONS}"'
)
ODF = 'xmlns:xlink="http://www.w3.org/1999/xlink" xmlns:dc="http://purl.org/dc/elements/1.1/" '
ODF += " ".join(
    f'xmlns:{name.removesuffix("ing")}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
    for name in ("office", "text", "table", "style", "drawing", "presentation", "chart")
)


def zipped(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as file:
        for name, data in parts.items():
            file.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def relations(*links):
    """Each link is (kind, target). Their ids are r0, r1 and so on."""
    rows = "".join(
        f'<Relationship Id="r{number}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(links)
    )
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{rows}</Relationships>'


def _package(main, media_type, parts):
    types = (
        f'<Types xmlns="{OOXML}/package/2006/content-types"><Override PartName="/{main}"'
        f' ContentType="application/vnd.openxmlformats-officedocument.{media_type}'
        '.main+xml"/></Types>'
    )
    start = {"[Content_Types].xml": types, "_rels/.rels": relations(("officeDocument", main))}
    return zipped(start | parts)


def make_docx(body, parts=(), prologue=""):
    document = f"{prologue}<w:document {WORD}><w:body>{body}</w:body></w:document>"
    parts = {"word/document.xml": document, **dict(parts)}
    return _package("word/document.xml", "wordprocessingml.document", parts)


def make_pptx(*slides):
    ids = "".join(f'<p:sldId id="{256 + n}" r:id="r{n}"/>' for n in range(len(slides)))
    parts = {
        "ppt/presentation.xml": f"<p:presentation {SLIDE}><p:sldIdLst>{ids}"
        "</p:sldIdLst></p:presentation>",
        "ppt/_rels/presentation.xml.rels": relations(
            *(("slide", f"slides/{n}.xml") for n in range(len(slides)))
        ),
    }
    for number, shapes in enumerate(slides):
        tree = f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>"
        parts[f"ppt/slides/{number}.xml"] = f"<p:sld {SLIDE}>{tree}</p:sld>"
    return _package("ppt/presentation.xml", "presentationml.presentation", parts)


def make_xlsx(sheets, hidden=(), after="", parts=()):
    """`sheets` maps a name to rows of strings, numbers and None. `after` follows the cells."""
    entries = "".join(
        f'<sheet name="{name}" sheetId="{n + 1}" r:id="r{n}"'
        f' state="{"hidden" if name in hidden else "visible"}"/>'
        for n, name in enumerate(sheets)
    )
    links = [("worksheet", f"worksheets/{n}.xml") for n in range(len(sheets))]
    parts = {
        "xl/workbook.xml": f"<workbook {SHEET}><sheets>{entries}</sheets></workbook>",
        "xl/_rels/workbook.xml.rels": relations(*links),
        **dict(parts),
    }
    for n, rows in enumerate(sheets.values()):
        data = "".join(_row(number, row) for number, row in enumerate(rows, 1))
        parts[f"xl/worksheets/{n}.xml"] = (
            f"<worksheet {SHEET}><sheetData>{data}</sheetData>{after}</worksheet>"
        )
    return _package("xl/workbook.xml", "spreadsheetml.sheet", parts)


def _row(number, row):
    cells = (
        f'<c r="{chr(65 + column)}{number}" t="inlineStr"><is><t>{escape(value)}</t></is></c>'
        if isinstance(value, str)
        else f'<c r="{chr(65 + column)}{number}"><v>{value}</v></c>'
        for column, value in enumerate(row)
        if value is not None
    )
    return f'<row r="{number}">{"".join(cells)}</row>'


def make_odf(kind, body, styles="", parts=()):
    """`kind` is "text", "spreadsheet" or "presentation"."""
    content = (
        f"<office:document-content {ODF}><office:automatic-styles>{styles}"
        f"</office:automatic-styles><office:body>"
        f"<office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    start = {"mimetype": media_type, "content.xml": content, "META-INF/manifest.xml": "<manifest/>"}
    return zipped(start | dict(parts))


def make_epub(body):
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": "<container xmlns="
            '"urn:oasis:names:tc:opendocument:xmlns:container">'
            '<rootfiles><rootfile full-path="book.opf"/></rootfiles></container>',
            "book.opf": '<package xmlns="http://www.idpf.org/2007/opf"><metadata xmlns:dc='
            '"http://purl.org/dc/elements/1.1/"><dc:title>Tides</dc:title><dc:creator>Ann</dc:creator>'
            '</metadata><manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/>'
            '</manifest><spine><itemref idref="a"/></spine></package>',
            "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>',
        }
    )
