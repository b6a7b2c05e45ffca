"""The tests by which `kinds` recognises a body. Clear evidence in the bytes outranks the label."""

import re
from functools import cached_property

from odysseus_web_mcp.text.charset import choose_encoding, decode_as
from odysseus_web_mcp.text.json_shape import is_json_lines, is_sound_until_cut, is_whole
from odysseus_web_mcp.text.tar import TAR_HEADER

HEAD_BYTES = 8192
_PDF_HEADER = re.compile(rb"%PDF-\d\.\d[ \t]*[\r\n]+\s*(?:%|\d+\s+\d+\s+obj)")
IMAGE_HEADER = re.compile(
    rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a.{0,16}[\x00-\x08]|RIFF....WEBP|II\*\x00|MM\x00\*"
    rb"|BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\x00{3}|\x00...ftypavi[fs]|\x00\x00\x01\x00[^\x00]\x00",
    re.DOTALL,
)
_SIGNATURES = tuple(
    (re.compile(pattern, re.DOTALL), name)
    for pattern, name in (
        (
            rb"RIFF....(?:WAVE|AVI )|OggS\x00|ID3[\x02-\x04]|fLaC\x00|\x1aE\xdf\xa3",
            "audio or video",
        ),
        (rb"\x00...ftyp", "a video or image"),
        (rb"7z\xbc\xaf|Rar!\x1a", "a 7z or RAR archive"),
        (rb"\x7fELF|\x00asm|MZ.\x00", "a program"),
        (rb"wOF[F2](?:\x00|OTTO)", "a font"),
    )
)
_OFFICE_PART = re.compile(
    rb"\[Content_Types\]\.xml|(?:_rels|docProps)[/\\]|(?:word|xl|ppt)[/\\]\w+|mimetype|content\.xml"
    rb"|META-INF/(?:container|manifest)\.xml"
)
_COMPRESSED = re.compile(rb"\x1f\x8b\x08|BZh[1-9]1AY&SY|\xfd7zXZ|\x28\xb5\x2f\xfd|P\*M\x18")
_RTF_START = re.compile(rb"(?:\xef\xbb\xbf)?[ \r\n]*\{\\rtf")
_FLAT_OPENDOCUMENT = re.compile(
    r"mimetype=.application/vnd\.oasis\.opendocument\.(?:text|pres|graph)"
)
_WEB_ARCHIVE = re.compile(
    rb"^content-type:\s*multipart/related|^content-transfer-encoding:\s*quoted-printable"
    rb"\s+content-type:\s*text/html",
    re.IGNORECASE | re.MULTILINE,
)
_TABLE_NAME = re.compile(r"[^?#]*\.[ct]sv(?:[?#]|$)", re.IGNORECASE)
_BINARY_CHARACTER = re.compile(r"[\x00-\x06\x0e-\x19\x1c-\x1f]")
# What may stand before the root element: declarations, comments and a doctype.
_PROLOGUE = re.compile(
    r"(?:\s|<\?[^>]*>|<!--.*?-->|<!doctype\s(?!html)[^\[>]*(?:\[.*?\]\s*)?>)*", re.I | re.DOTALL
)
_ROOT = re.compile(r"<(?:[\w.-]+:)?(!doctype\s+html|[\w.-]+)(?=[\s/>])", re.IGNORECASE)
_HTML_TAG = re.compile(
    r"<(?:html|head|body|title|meta|link|script|style|div|p|h[1-6]|a|b|i|br|span|table|ul|ol|pre"
    r"|img|main|article|section|header|nav|form|iframe|center|font)[\s/>]",
    re.IGNORECASE,
)
_JSON_START = re.compile(r"""\s*(?:\{\s*["}]|\[\s*(?:[-\d"\[\]{]|true|false|null))""")
_JSON_NAME = re.compile(r"[^?#]*\.(?:json[cl]?|ndjson|geojson)(?:\.gz)?(?:[?#]|$)", re.IGNORECASE)
_JSON_COMMENTS = re.compile(r"(?:\s|//[^\r\n]*|/\*.*?\*/)*+", re.DOTALL)
_MARKDOWN_NAME = re.compile(  # llms.txt is Markdown by its specification
    r"[^?#]*(?:\.(?:md|markdown|mdx)|/llms(?:-\w+)?\.txt)(?:\.gz)?(?:[?#]|$)", re.IGNORECASE
)
_SOURCE_TYPE = re.compile(r"text/(?:x-|css)|.*(?:script|yaml|toml|/x-sh|/sql)")
# Any file name with an extension, except those of prose and tables.
_SOURCE_NAME = re.compile(
    r"[^?#]*//[^?#]*/(?:[^/?#]*\.(?!(?:te?xt|log|[ct]sv|rst|adoc|vtt|srt|pdf|gz)\b)[a-z][a-z0-9+]*"
    r"|(?:make|docker)file)(?:[?#]|$)",
    re.IGNORECASE,
)
_HTML_TYPES = {"text/html", "application/xhtml+xml"}
BINARY_TYPES = ("image/", "audio/", "video/", "font/")
_MARKDOWN_TYPES = {"text/markdown", "text/x-markdown", "application/markdown"}


class Sample:
    """A body with its label and address, and what the tests below need to know of its start."""

    def __init__(self, body: bytes, content_type: str, url: str) -> None:
        self.body, self.content_type, self.url = body, content_type, url
        self.media_type = re.split(r"[;,\s]", content_type.strip().lower(), maxsplit=1)[0]

    @cached_property
    def encoding(self) -> str:
        return choose_encoding(self.body, self.content_type)

    @cached_property
    def text(self) -> str:
        return decode_as(self.body, self.encoding)

    @cached_property
    def head(self) -> str:
        """The start of the body as text, without leading white space."""
        return decode_as(self.body[:HEAD_BYTES], self.encoding).lstrip()

    @cached_property
    def from_root(self) -> str:
        return _PROLOGUE.sub("", self.head, count=1)

    @cached_property
    def root(self) -> str:
        """The root element's name in lower case, or "!doctype" for an HTML doctype."""
        found = _ROOT.match(self.from_root)
        return found[1].split()[0].lower() if found else ""


def looks_like_pdf(head: bytes) -> bool:
    """Whether these first bytes open a PDF. Some junk may come first, as readers allow."""
    if head[:1024].lstrip(b"\xef\xbb\xbf \t\r\n\0").startswith(b"%PDF-"):
        return True
    # Further in, it may be a text that quotes the header. In a real PDF, binary bytes follow it.
    found = _PDF_HEADER.search(head, 0, 1100)
    if not found or b"<pre" in head[: found.start()] or b"```" in head[: found.start()]:
        return False
    return found.start() < 16 or not head[found.end() : found.end() + 8].isascii()


def is_pdf_without_header(sample: Sample) -> bool:
    return sample.media_type == "application/pdf" and b"endobj" in sample.body


def is_zip(head: bytes) -> bool:
    return head.startswith(b"PK\x03\x04")


def is_tar(head: bytes) -> bool:
    """Or any compressed file: what that holds may not show in its first bytes."""
    return bool(TAR_HEADER.match(head) or _COMPRESSED.match(head))


def is_office_part(name: str) -> bool:
    return bool(_OFFICE_PART.match(name.lstrip("/\\").encode(errors="replace")))


def has_office_parts(head: bytes) -> bool:
    """Whether the start of a ZIP names a part of an Office file or an EPUB."""
    return bool(_OFFICE_PART.search(head))


def is_ole(head: bytes) -> bool:
    return head.startswith(b"\xd0\xcf\x11\xe0")


def is_bare_xls(head: bytes) -> bool:
    """Excel's first record, with no container around it."""
    return bool(
        re.match(rb"\x09[\0\x02\x04\x08][\x04-\x14]\0..[\x05\x10\0][\0\x01]", head, re.DOTALL)
    )


def is_xml_workbook(sample: Sample) -> bool:
    if sample.root == "workbook":
        return "urn:schemas-microsoft-com:office:spreadsheet" in sample.head
    return sample.root == "document" and "vnd.oasis.opendocument.spreadsheet" in sample.head


def is_word_2(head: bytes) -> bool:
    """Word 1 and 2 for Windows had no container."""
    return head.startswith((b"\xdb\xa5\x2d\0", b"\x9b\xa5\x21\0"))


def is_flat_opendocument(sample: Sample) -> bool:
    return sample.root == "document" and bool(_FLAT_OPENDOCUMENT.search(sample.head))


def is_web_archive(head: bytes) -> bool:
    """MHTML. A mail with attachments is "multipart/mixed", and stays text."""
    head = head.lstrip(b"\xef\xbb\xbf \r\n")
    if not re.match(rb"[\w-]+:", head):
        return False
    return bool(_WEB_ARCHIVE.search(re.split(rb"\r?\n\r?\n", head, maxsplit=1)[0]))


def is_rtf(head: bytes) -> bool:
    return bool(_RTF_START.match(head))


def is_notebook(sample: Sample) -> bool:
    body = sample.body
    return sample.head.startswith("{") and b'"nbformat"' in body and b'"cell_type"' in body


def is_csv_served_as_html(sample: Sample) -> bool:
    """Scripts that export a table often leave the default label on it."""
    if sample.media_type not in _HTML_TYPES or sample.head.startswith(("<", "{", "[")):
        return False
    lines = [line for line in sample.head.splitlines()[:50] if line.strip()]
    with_tags = sum(bool(_HTML_TAG.search(line)) for line in lines)
    separated = max(sum(mark in line for line in lines) for mark in ",;\t|")
    is_table = separated >= max(2, len(lines) / 2) and with_tags < len(lines) / 4
    return is_table or bool(
        _TABLE_NAME.match(sample.url) and not _HTML_TAG.search("".join(lines[:1]))
    )


def binary_name(body: bytes) -> str:
    """What a binary file is, such as "a font"; empty if its signature is unknown."""
    return next((name for pattern, name in _SIGNATURES if pattern.match(body)), "")


def is_binary(sample: Sample) -> bool:
    if binary_name(sample.body):
        return True
    # A few control characters don't make a page binary, nor does padding after its markup.
    text = sample.head
    allowed = 0 if sample.media_type.startswith(BINARY_TYPES) else max(2, len(text) // 50)
    return len(_BINARY_CHARACTER.findall(text)) > allowed and not _HTML_TAG.search(text, 0, 1024)


def is_served_as_markdown(sample: Sample) -> bool:
    return sample.media_type in _MARKDOWN_TYPES and sample.root != "!doctype"


def is_named_as_markdown(sample: Sample) -> bool:
    return sample.media_type not in _HTML_TYPES and bool(_MARKDOWN_NAME.match(sample.url))


def is_feed(sample: Sample) -> bool:
    is_rss_1 = sample.root == "rdf" and "purl.org/rss" in sample.head
    return is_rss_1 or sample.root in ("rss", "feed")


def has_html_root(sample: Sample) -> bool:
    return sample.root in ("!doctype", "html")


def is_template(sample: Sample) -> bool:
    """A template or a PHP file served as text is source code, though it starts like a page."""
    label = sample.media_type
    is_text = label.startswith("text/") and label not in _HTML_TYPES | _MARKDOWN_TYPES
    return is_text and has_html_root(sample) and bool(re.search(r"<\?php|\{%|<%", sample.head))


def is_source_code(sample: Sample) -> bool:
    is_named = _SOURCE_TYPE.match(sample.media_type) or _SOURCE_NAME.match(sample.url)
    return bool(is_named) and not is_html_fragment(sample)


def is_html_fragment(sample: Sample) -> bool:
    if sample.media_type.startswith("text/") or sample.media_type in _HTML_TYPES:
        return sample.media_type in _HTML_TYPES
    return bool(_HTML_TAG.match(sample.from_root))


def is_xml(sample: Sample) -> bool:
    declared = sample.head.startswith("<?xml")
    is_excel_page = sample.media_type == "application/vnd.ms-excel" and sample.root == "table"
    if is_excel_page and re.search(r"<t[dh][\s>]", sample.head, re.IGNORECASE):
        return False
    if sample.media_type in _HTML_TYPES:
        return declared and bool(sample.root) and not _HTML_TAG.match(f"<{sample.root}>")
    return declared or (sample.media_type.endswith("xml") and sample.head.startswith("<"))


def is_json(sample: Sample) -> bool:
    if "json" in sample.media_type:
        return not sample.head.startswith("<")
    if _JSON_NAME.match(sample.url) and _JSON_START.match(
        _JSON_COMMENTS.sub("", sample.head, count=1)
    ):
        return True  # though it may have comments or trailing commas, or be cut short
    second_line = sample.head.partition("\n")[2]  # the first of JSON lines may be damaged
    if not (_JSON_START.match(sample.head) or _JSON_START.match(second_line)):
        return False
    source = sample.text
    return is_json_lines(source) or is_whole(source) or is_sound_until_cut(source)
