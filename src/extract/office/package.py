"""The ZIP file that holds a modern Office document or an EPUB. Nothing is written to disk."""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from urllib.parse import unquote

from lxml import etree

from odysseus_web_mcp.extract.office.elements import Element
from odysseus_web_mcp.extract.office.failures import locked, too_large
from odysseus_web_mcp.messages.limits import MAX_MEMBERS, MAX_UNPACKED_BYTES, MB
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.dates import iso_date

_MAX_STORED_BYTES = 30 * MB  # below this, compressing a copy only costs time
_MEDIA = re.compile(r".*\.(?:png|jpe?g|gif|tiff?|bmp|[ew]mf|mp[34]|wav|mov|[ot]tf|woff2?)", re.I)
_WORKBOOK_PARTS = ("xl/workbook.xml", "xl/workbook.bin")
_LIBRARIES = ("openpyxl", "python-docx", "Apache POI")  # these sign the files that they write
_PARSER = etree.XMLParser(
    resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
)
_DEFAULT_TITLE = re.compile(r"(?:PowerPoint.Pr[eé]sentation|Word Document|Slide 1|Untitled)?", re.I)


class Package:
    """Reads a ZIP's parts within the limits, and lets its XML parts be edited."""

    def __init__(self, body: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(body))
        # Some programs write a backslash between folders, or a slash before the first.
        self._parts = {
            part.filename.replace("\\", "/").lstrip("/"): part for part in self._zip.infolist()
        }
        self.names = set(self._parts)
        self.unpacked_bytes = sum(part.file_size for part in self._zip.infolist())
        self._spellings = {name.lower(): name for name in self.names}
        self._trees: dict[str, Element] = {}
        self.replaced: dict[str, bytes] = {}
        self.is_damaged = False  # some part that was asked for is malformed

    def check_limits(self) -> None:
        parts = self._zip.infolist()
        if self.unpacked_bytes > MAX_UNPACKED_BYTES:
            raise too_large(f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // MB} MB")
        if len(parts) > MAX_MEMBERS:
            raise too_large(f"has more than the limit of {MAX_MEMBERS:,} parts")
        if any(
            part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts
        ):
            # Office uses no other method, and Python can't bound their output.
            raise locked() if parts[-1].flag_bits & 1 else zipfile.BadZipFile()
        is_encrypted = b"encryption-data" in self.read("META-INF/manifest.xml")
        # An EPUB lists its encrypted parts here. Without DRM, those are only fonts.
        has_drm = re.search(rb"\.x?html?[\"']", self.read("META-INF/encryption.xml"))
        if is_encrypted or has_drm or any(part.flag_bits & 1 for part in parts):
            raise locked()

    def spend(self, size: int) -> bool:
        """Counts a package within this one. False once they pass the limit together."""
        self.unpacked_bytes += size
        return self.unpacked_bytes <= MAX_UNPACKED_BYTES

    def pieces(self, name: str) -> Iterator[bytes]:
        """Raises BadZipFile if the part is not what the ZIP's index says."""
        if name in self.names and not self._parts[name].flag_bits & 1:
            with self._zip.open(self._parts[name]) as part:
                yield from iter(lambda: part.read(MB), b"")

    def read(self, name: str) -> bytes:
        return b"".join(self.pieces(name))

    def xml(self, name: str) -> Element:
        """An empty element if the part is missing or malformed. Edits reach `repacked`."""
        if name not in self._trees:
            try:
                self._trees[name] = etree.fromstring(self.read(name), _PARSER)
            except etree.XMLSyntaxError:
                self.is_damaged |= name in self.names and name.endswith(".xml")
                return etree.Element("missing")
        return self._trees[name]

    def related(self, name: str, kind: str) -> dict[str, str]:
        """The parts of one kind, such as "slide", that a part refers to, by their ids."""
        return {
            link.get("Id"): self.resolve(posixpath.dirname(name), link.get("Target", ""))
            for link in self._links(name)
            if link.get("Type", "").endswith(f"/{kind}")
        }

    def targets(self, name: str) -> dict[str, str]:
        """All that a part refers to, such as web addresses, as written."""
        return {link.get("Id"): link.get("Target", "") for link in self._links(name)}

    def _links(self, name: str) -> Element:
        folder, file = posixpath.split(name)
        return self.xml(self.resolve(folder, f"_rels/{file}.rels"))

    def resolve(self, folder: str, target: str) -> str:
        """The name of the part that a link means. Office ignores the case of letters."""
        path = posixpath.join("/", folder, unquote(target).replace("\\", "/"))
        name = posixpath.normpath(path).lstrip("/")
        return name if name in self.names else self._spellings.get(name.lower(), name)

    def related_part(self, name: str, kind: str) -> str:
        return next(iter(self.related(name, kind).values()), "")

    @property
    def main_part(self) -> str:
        return self.related_part("", "officeDocument")

    @property
    def workbook_part(self) -> str:
        """Where a workbook usually is, if there is one."""
        return next((self._spellings[x] for x in _WORKBOOK_PARTS if x in self._spellings), "")

    def repacked(self) -> bytes:
        """With the edits, and with pictures and other media emptied to save memory."""
        self.replaced |= {name: etree.tostring(tree) for name, tree in self._trees.items()}
        self._trees.clear()
        packed = io.BytesIO()
        is_small = self.unpacked_bytes < _MAX_STORED_BYTES
        method = zipfile.ZIP_STORED if is_small else zipfile.ZIP_DEFLATED
        with zipfile.ZipFile(packed, "w", method, compresslevel=1) as copy:
            for name in self._parts:
                data = self.replaced.pop(name, None)
                copy.writestr(name, data or (b"" if _MEDIA.fullmatch(name) else self.read(name)))
        return packed.getvalue()

    def facts(self) -> tuple[str, str, str]:
        """The title, author and date that the file states."""
        book = self.xml("META-INF/container.xml").find(".//{*}rootfile")
        part = "meta.xml" if "meta.xml" in self.names else "docProps/core.xml"
        root = self.xml(part if book is None else book.get("full-path", ""))

        def first(*tags: str) -> str:
            return abridge(next(filter(None, (root.findtext(f".//{{*}}{t}") for t in tags)), ""))

        title = "" if _DEFAULT_TITLE.fullmatch(first("title")) else first("title")
        date = iso_date(first("created", "creation-date", "date"))
        author = first("initial-creator", "creator")
        return title, "" if author in _LIBRARIES else author, date
