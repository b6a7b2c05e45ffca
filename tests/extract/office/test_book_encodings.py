from io import BytesIO
from zipfile import ZipFile

import pytest

from odysseus_web_mcp.extract.reader import read_document
from tests.support.office import make_epub, zipped


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "iso-8859-1"])
def test_a_chapter_in_any_encoding_keeps_its_letters_but_no_hidden_text(encoding):
    book = ZipFile(BytesIO(make_epub('<p>Köln 10<sup>6</sup><i hidden="">secret</i></p>')))
    parts = {name: book.read(name) for name in book.namelist()}
    chapter = f'<?xml version="1.0" encoding="{encoding}"?>' + parts["a.xhtml"].decode()
    parts["a.xhtml"] = chapter.encode(encoding)
    document = read_document(zipped(parts), "application/epub+zip", "https://example.com/a.epub")
    assert document.main.content.endswith("Köln 10^6")
