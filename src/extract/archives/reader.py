"""An archive's own text: the package's description, and then the members with their sizes."""

import re
from email.parser import HeaderParser

from odysseus_web_mcp.extract import sniff
from odysseus_web_mcp.extract.archives.members import Member, members, open_zip
from odysseus_web_mcp.markdown.writer import Writer
from odysseus_web_mcp.messages.documents import Document, Kind, Quality
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MB
from odysseus_web_mcp.text.characters import strip_invisible
from odysseus_web_mcp.text.charset import decode
from odysseus_web_mcp.text.clipping import abridge

# The best first. Each is at the top or in a top folder: a deeper one describes something else.
_DESCRIPTIONS = tuple(
    re.compile(rf"(?:[^/]+/)?{name}")
    for name in (
        r"(?<=\.dist-info/)METADATA",
        "PKG-INFO",
        r"package\.json",
        r"Cargo\.toml",
        r"(?i:readme(?:\.(?:md|markdown|rst|txt|adoc))?)",
        r"(?<=META-INF/)MANIFEST\.MF",
    )
)
_DESCRIPTION_CHARS = 3500  # so that the first reply has members too
_PROSE_CHARS = 600
_LONG_FIELDS = ("classifier", "dynamic", "license-file", "description")


def read_zip(body: bytes, url: str) -> Document:
    """An Office file or a book, if it has such a file's parts. Any other ZIP is an archive."""
    try:
        is_office = any(map(sniff.is_office_part, open_zip(body).namelist()))
    except Failure:
        if not sniff.has_office_parts(body[: sniff.HEAD_BYTES]):
            raise
        is_office = True  # its own reader says what is wrong
    if is_office:
        from odysseus_web_mcp.extract.office import reader as office

        try:
            return office.read_zip(body, url)
        except Failure as failure:
            if failure.code is not Code.UNSUPPORTED_CONTENT:  # a NuGet package has such parts
                raise
    return read_archive(body, url)


def read_archive(body: bytes, url: str) -> Document:
    found: dict[str, Member] = {}
    best, path, description = (len(_DESCRIPTIONS), 0), "", b""
    for member in members(body):
        found[member.path] = member
        rank = _rank(member)
        if rank and (rank < best or member.path == path):
            best, path, description = rank, member.path, member.read()
    writer = Writer()
    if description:
        writer.heading(2, path, ["description"])
        _describe(writer, path, strip_invisible(decode(description)).strip())
    writer.heading(2, "Members", ["members"])
    total = sum(member.size for member in found.values())
    writer.paragraph(
        f"{len(found):,} in all, of {total:,} bytes. To open one, add #its/path to the URL. "
        "The sizes are in bytes."
    )
    writer.code("\n".join(_line(found[name]) for name in sorted(found)))
    return Document(Kind.ARCHIVE, Quality.GOOD if found else Quality.EMPTY, writer.finish())


def _rank(member: Member) -> tuple[int, int] | None:
    if member.problem or member.size > MB:
        return None
    for number, pattern in enumerate(_DESCRIPTIONS):
        if pattern.fullmatch(member.path):
            return number, member.path.count("/")
    return None


def _describe(writer: Writer, path: str, whole: str) -> None:
    text = _python_metadata(whole) if path.endswith(("METADATA", "PKG-INFO")) else whole
    if len(text) > _DESCRIPTION_CHARS:
        text = text[:_DESCRIPTION_CHARS].rsplit("\n", 1)[0]
    writer.code(text)
    if text.split() != whole.split():
        writer.paragraph(f"This is shortened. #{path} has it all.")


def _python_metadata(text: str) -> str:
    """A licence's whole text or fifty classifiers would crowd out what the package requires."""
    message = HeaderParser().parsestr(text)
    fields = [
        f"{name}: {abridge(str(value), 200)}"
        for name, value in message.items()
        if name.lower() not in _LONG_FIELDS
    ]
    prose = str(message.get_payload() or message.get("description", ""))
    return "\n".join([*fields, "", prose[:_PROSE_CHARS]]).strip()


def _line(member: Member) -> str:
    return f"{member.path}\t{member.problem or member.size}"
