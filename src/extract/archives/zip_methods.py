"""Opens a ZIP's member. `zipfile` bounds what deflate unpacks to, but not bzip2 or LZMA."""

import bz2
import lzma
import zlib
from copy import copy
from io import BytesIO
from typing import IO
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

METHODS = (ZIP_STORED, ZIP_DEFLATED, ZIP_BZIP2, ZIP_LZMA)
_UNKNOWN_SIZE = b"\xff" * 8


def open_in_zip(archive: ZipFile, info: ZipInfo) -> IO[bytes]:
    if info.compress_type in (ZIP_STORED, ZIP_DEFLATED):
        return archive.open(info)
    as_packed = copy(info)
    as_packed.compress_type, as_packed.file_size = ZIP_STORED, info.compress_size
    del as_packed.CRC  # it is the unpacked bytes' checksum
    packed = archive.open(as_packed).read()
    if info.compress_type == ZIP_BZIP2:
        data = bz2.BZ2Decompressor().decompress(packed, info.file_size)
    else:
        # After a version and a length come a byte of settings and the window's size.
        # A window larger than the file would only take memory.
        window = min(int.from_bytes(packed[5:9], "little"), info.file_size)
        stream = packed[4:5] + window.to_bytes(4, "little") + _UNKNOWN_SIZE + packed[9:]
        data = lzma.LZMADecompressor(lzma.FORMAT_ALONE).decompress(stream, info.file_size)
    if zlib.crc32(data) != info.CRC:
        raise BadZipFile
    return BytesIO(data)
