"""Walks the members of a ZIP or tar archive, within the limits. Links are never followed."""

import bz2
import gzip
import lzma
import re
import sys
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from io import BufferedIOBase, BytesIO
from stat import S_ISLNK
from typing import IO, NamedTuple, cast

from odysseus_web_mcp.extract import sniff
from odysseus_web_mcp.extract.archives.zip_methods import METHODS, open_in_zip
from odysseus_web_mcp.extract.kinds import unsupported
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MAX_MEMBERS, MAX_UNPACKED_BYTES, MB
from odysseus_web_mcp.text.characters import escape_invisible
from odysseus_web_mcp.text.tar import TAR_HEADER

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_UNPACKERS: dict[bytes, Callable[[BytesIO], BufferedIOBase]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    b"BZh": bz2.BZ2File,
    b"\xfd7zXZ": lzma.LZMAFile,
    b"\x28\xb5\x2f\xfd": zstd.ZstdFile,
    b"P*M\x18": zstd.ZstdFile,  # pzstd starts with a frame to skip
}
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, zstd.ZstdError),
    *(EOFError, OSError, ValueError, NotImplementedError, RecursionError),
)
_TAR_HEADER_BYTES = 2048  # of one member, with its long name and its padding
_LONGEST_PATH = 1000
_UTF_8_FLAG = 0x800
_FINDER_FOLDER = "__MACOSX/"  # a Mac adds it, with a twin of each file that holds only attributes
_LEADING_ROOT = re.compile(r"\A(?:\.?/)+")
_LINE_BREAK = re.compile("[\n\r\u2028\u2029]")
_TOO_MANY = f"has more than the limit of {MAX_MEMBERS:,} members"
_TOO_LARGE = f"unpacks to more than the limit of {MAX_UNPACKED_BYTES // MB} MB"


class Member(NamedTuple):
    path: str
    size: int
    read: Callable[[], bytes]  # in a tar, only until the next member is taken
    problem: str = ""  # why it can't be read, such as "a link to x"


def members(body: bytes) -> Iterator[Member]:
    """All but the folders, in the archive's order. Of two with one path, the later one counts."""
    unpacked = 0
    with _reporting_damage():
        for count, member in enumerate(_in_zip(body) if sniff.is_zip(body) else _in_tar(body), 1):
            unpacked += member.size
            if count > MAX_MEMBERS:
                raise _past_limit(_TOO_MANY)
            if unpacked > MAX_UNPACKED_BYTES:
                raise _past_limit(_TOO_LARGE)
            is_file = member.path and not member.path.endswith("/")
            if is_file and not member.path.startswith(_FINDER_FOLDER):
                yield member


def open_zip(body: bytes) -> zipfile.ZipFile:
    # The index is counted first, since parsing a million entries takes seconds.
    end = body.rfind(b"PK\x05\x06")
    index_bytes = int.from_bytes(body[end + 12 : end + 16], "little")
    if end > 0 and body.count(b"PK\x01\x02", max(0, end - index_bytes), end) > MAX_MEMBERS:
        raise _past_limit(_TOO_MANY)
    with _reporting_damage():
        return zipfile.ZipFile(BytesIO(body))


def _in_zip(body: bytes) -> Iterator[Member]:
    archive = open_zip(body)
    for info in archive.infolist():
        problem = ""
        if info.flag_bits & 1:
            problem = "locked with a password"
        elif S_ISLNK(info.external_attr >> 16):
            problem = "a link"
        elif info.compress_type not in METHODS:
            problem = "packed by a rare method"
        read = partial(_read, partial(open_in_zip, archive, info), info.file_size)
        yield Member(_path(_zip_name(info)), info.file_size, read, problem)


def _zip_name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & _UTF_8_FLAG:
        with suppress(UnicodeError):  # a Mac writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _in_tar(body: bytes) -> Iterator[Member]:
    def unpacked() -> BufferedIOBase:
        for mark, unpacker in _UNPACKERS.items():
            if body.startswith(mark) and not TAR_HEADER.match(body):
                return unpacker(BytesIO(body))
        return BytesIO(body)

    if not TAR_HEADER.match(unpacked().read(tarfile.BLOCKSIZE)):
        raise unsupported("a compressed file that is no tar archive")
    stream = cast(IO[bytes], _Bounded(unpacked()))
    with tarfile.open(fileobj=stream, mode="r|", encoding="utf-8", errors="replace") as archive:
        for info in archive:
            problem = "" if info.isfile() else "not a file"
            if info.issym() or info.islnk():
                problem = f"a link to {_printable(info.linkname)}"
            if info.size < 0:
                raise tarfile.ReadError
            path = _path(info.name) + ("/" if info.isdir() else "")
            read = partial(_read, partial(archive.extractfile, info), info.size)
            yield Member(path, info.size, read, problem)


class _Bounded:
    """Ends a tar whose bulk is in its headers, which no member's size counts."""

    def __init__(self, stream: BufferedIOBase) -> None:
        self._stream = stream
        self._left = MAX_UNPACKED_BYTES + MAX_MEMBERS * _TAR_HEADER_BYTES

    def read(self, size: int) -> bytes:
        data = self._stream.read(size)
        self._left -= len(data)
        if self._left < 0:
            raise _past_limit(_TOO_LARGE)
        return data


def _read(open_member: Callable[[], IO[bytes] | None], size: int) -> bytes:
    with _reporting_damage():
        file = open_member()
        # A ZIP may understate a size. One byte more reaches the end, where the checksum is tested.
        return file.read(size + 1) if file else b""


def _path(name: str) -> str:
    # A Mac stores an accent apart from its letter, and nobody types it so.
    return unicodedata.normalize("NFC", _printable(_LEADING_ROOT.sub("", name)))


def _printable(name: str) -> str:
    return _LINE_BREAK.sub(" ", escape_invisible(name[:_LONGEST_PATH]))


@contextmanager
def _reporting_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        message = "This archive is damaged or cut short. Fetch it again, or use another source."
        raise Failure(Code.UNREADABLE_DOCUMENT, message) from None


def _past_limit(what: str) -> Failure:
    return Failure(Code.TOO_LARGE, f"This archive {what}. Find a smaller one, or the file itself.")
