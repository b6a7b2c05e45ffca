import pytest

from odysseus_web_mcp.extract.pdf.text import clean_text


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("ﬁne oﬃce x²", "fine office x²"),
        ("\ufee3\ufeae\ufea3\ufe92\ufe8e", "مرحبا"),
        ("an impor-\r\ntant, big word", "an important,\nbig word"),
        ("soft\xad\nware", "software"),
        ("INTER-\nNATIONAL", "INTERNATIONAL"),
        ("Anglo-\nSaxon", "Anglo-Saxon"),
        ("state-of-the-\nart", "state-of-the-art"),
        ("e-\nmail", "e-mail"),
        ("open-source or open-\nsource", "open-source or open-source"),
        ("pre-\nand post-war", "pre-\nand post-war"),
        ("thous-\nand", "thousand"),
        ("pages 10-\n12", "pages 10-\n12"),
        ("a \x00\ud800b  \n\n\n\nc", "a b\n\nc"),
        ("[Page 3]\ntext", "(Page 3)\ntext"),
    ],
)
def test_clean_text(printed, expected):
    assert clean_text(printed) == expected
