import codecs

import pytest
from webencodings import LABELS, lookup

from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.text.charset import decode, decode_as

URL = "https://example.com/"
RUSSIAN = "Съешь же ещё этих мягких французских булок, да выпей чаю. Это обычный русский текст."
JAPANESE = "日本語の文章です。今日はとても良い天気なので、公園へ散歩に行きました。"
SAMPLES = [
    ("Shift_JIS", "cp932", JAPANESE + "①㈱"),
    ("EUC-JP", "euc_jp", JAPANESE),
    ("ISO-2022-JP", "iso2022_jp", JAPANESE),
    ("GB2312", "gbk", "这是一段中文文字，今天天气很好，我们一起去公园散步。朱镕基"),
    ("Big5", "big5", "這是一段中文文字，今天天氣很好，我們一起去公園散步。"),
    ("ks_c_5601-1987", "cp949", "이것은 한국어 문장입니다. 오늘은 날씨가 좋아서 공원에 갔습니다."),
    ("windows-1251", "cp1251", RUSSIAN),
    ("KOI8-R", "koi8_r", RUSSIAN),
    ("TIS-620", "cp874", "กรุงเทพมหานครเป็นเมืองหลวงของประเทศไทย และเป็นเมืองที่มีประชากรมากที่สุด"),
    ("ISO-8859-1", "cp1252", "Le café coûte 3 € – c’est déjà très cher pour un élève."),
    ("utf8", "utf-8", RUSSIAN + JAPANESE),
]


@pytest.mark.parametrize(("label", "codec", "text"), SAMPLES, ids=[each[0] for each in SAMPLES])
@pytest.mark.parametrize("place", ["header", "meta", "http-equiv", "xml", "nowhere"])
def test_reads_right_labelled_or_not(label, codec, text, place):
    head = {
        "meta": f"<meta charset={label}>",
        "http-equiv": f'<META CONTENT="text/html; charset={label}" HTTP-EQUIV="Content-Type">',
        "xml": f'<?xml version="1.0" encoding="{label}"?>',
    }.get(place, "")
    source = f"{head}<html><body><p>{text}</p></body></html>"
    content_type = f'text/html; Charset="{label}"' if place == "header" else "text/html"
    document = read_document(source.encode(codec), content_type, URL)
    assert document.main.content.strip() == text
    assert decode_as(source.encode(codec), document.encoding) == source


@pytest.mark.parametrize("codec", ["utf-8", "utf-16le", "utf-16be", "utf-32le", "utf-32be"])
def test_a_byte_order_mark_outranks_the_header_and_is_dropped(codec):
    document = read_document(f"\ufeff{RUSSIAN}".encode(codec), "text/plain; charset=koi8-r", URL)
    assert document.main.content == RUSSIAN


@pytest.mark.parametrize("codec", ["utf-16le", "utf-16be"])
def test_utf16_without_a_mark(codec):
    assert read_document("Plain café".encode(codec), "", URL).main.content == "Plain café"


@pytest.mark.parametrize(
    ("content_type", "head", "codec"),
    [
        ("text/html; charset=koi8-r", "<meta charset=cp1251>", "koi8-r"),
        ("text/html; charset=nonsense", "<meta charset=koi8-r>", "koi8-r"),
        ("text/html", "<!-- <meta charset=gbk> --><meta charset=koi8-r>", "koi8-r"),
        ("text/html", f"<style>{' ' * 9000}</style><meta charset='koi8-r'/>", "koi8-r"),
        ("text/html", "<meta name=about content='charset=gbk'>", "utf-8"),
        ("text/html", "<meta charset=utf-16>", "utf-8"),
    ],
)
def test_which_label_counts(content_type, head, codec):
    assert decode(f"{head}я".encode(codec), content_type) == f"{head}я"


@pytest.mark.parametrize("label", [*sorted(set(LABELS.values())), "nonsense", "hz-gb-2312", "hex"])
def test_valid_utf8_is_read_under_any_label(label):
    assert decode("München".encode(), f"text/plain; charset={label}") == "München"
    page = f"<meta charset={label}>München"
    assert decode(page.encode(), "text/html") == page


@pytest.mark.parametrize("label", ["nonsense", "x-user-defined", "iso-2022-kr", "utf-7"])
def test_an_unknown_label_is_no_label(label):
    assert decode(RUSSIAN.encode("cp1251"), f"text/plain; charset={label}") == RUSSIAN


@pytest.mark.parametrize("codec", ["cp1252", "cp850", "cp437", "mac-roman", "utf-8-sig", "utf-16"])
def test_a_csv_keeps_its_umlauts_however_excel_saved_it(codec):
    table = "Name;Stadt;Größe\r\nMüller;München;12\r\nSchäfer;Köln;7\r\nJäger;Düsseldorf;3\r\n"
    assert decode(table.encode(codec), "text/csv") == table


@pytest.mark.parametrize("padding", ["", " "])  # an even length could pass for UTF-16
@pytest.mark.parametrize(
    ("content_type", "head"),
    [
        ("text/html; charset=utf-8", ""),
        ("text/html", "<meta charset=utf-8>"),
        ("text/html; charset=iso-8859-1", "\ufeff"),
    ],
)
def test_a_stray_byte_does_not_spoil_utf8_and_is_reported(content_type, head, padding):
    body = f"{head}<p>{RUSSIAN}{padding}".encode() + b" \xff."
    document = read_document(body, content_type, URL)
    assert document.main.content.strip() == RUSSIAN + " \ufffd."
    assert any("not valid utf-8" in warning for warning in document.warnings)


@pytest.mark.parametrize("padding", ["", " "])
def test_a_stray_byte_does_not_spoil_a_legacy_encoding(padding):
    body = (JAPANESE + padding).encode("euc_jp") + b"\xff ."
    assert decode(body, "text/plain; charset=euc-jp").startswith(JAPANESE)


@pytest.mark.parametrize("label", ["", "; charset=iso-8859-1"])
def test_a_stray_byte_far_into_a_long_log_does_not_spoil_it(label):
    log = "\x1b[32mok\x1b[0m\f\n" * 3000 + "Grüße aus München\n" * 3000
    assert decode(log.encode() + b"\xff end", f"text/plain{label}") == f"{log}\ufffd end"


def test_ascii_is_never_taken_for_an_escaped_encoding():
    text = "1 +ADw-script+AD4- ~{<:Ky2;S{#,NpJ)l6HK!#~}"
    assert decode(text.encode()) == text


@pytest.mark.parametrize("name", sorted(set(LABELS.values()) - {"replacement", "x-user-defined"}))
def test_every_name_in_stored_evidence_decodes(name):
    assert decode_as(lookup(name).codec_info.encode("text")[0], name) == "text"


def test_detection_looks_past_a_long_ascii_start():
    text = "x = 1\n" * 30_000 + RUSSIAN
    assert read_document(text.encode("cp1251"), "text/plain", URL).main.content == text


def test_a_lone_surrogate_is_replaced():
    body = codecs.BOM_UTF16_LE + "a\ud800b".encode("utf-16le", "surrogatepass")
    assert read_document(body, "text/plain", URL).main.content == "a\ufffdb"


@pytest.mark.parametrize("codec", ["utf-8", "latin-1"])
def test_json_is_utf8_unless_its_bytes_are_not(codec):
    body = '{"a":"café"}'.encode(codec)
    assert decode(body, "application/json; charset=latin1") == '{"a":"café"}'
