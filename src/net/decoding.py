"""Content-Encoding, undone in small pieces so that a bomb is stopped while it is still small."""

import itertools
import struct
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress

import brotli

from odysseus_web_mcp.text.tar import TAR_HEADER, TAR_HEADER_BYTES

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ACCEPT_ENCODING = "gzip, deflate, br, zstd"
_PIECE = 64 * 1024  # other calls get their turn between pieces
_GZIP_MARK = b"\x1f\x8b\x08"
_MAX_LAYERS = 4
_MOST_HELD = 2048
_MAX_MEMBERS = 4096  # each gzip member or zstd frame costs a new decompressor, even if empty


class BadEncoding(Exception):
    """Its text says why a body can't be decompressed."""


def _count_member(members: Iterator[int]) -> None:
    if next(members) >= _MAX_MEMBERS:
        raise BadEncoding(f"it comes in more than {_MAX_MEMBERS:,} compressed parts")


class _Zlib:
    """gzip, zlib or bare deflate, told apart by the first bytes: servers mix up the labels."""

    def __init__(self) -> None:
        self._stream: zlib._Decompress | None = None
        self._pending = b""
        self._members = itertools.count()
        self._has_member = self._is_gzip = False
        self._checksum = self._size = 0  # of the member that is being read

    @property
    def finished(self) -> bool:
        """Also if only the trailer is missing, since the data marks its own end."""
        if self._stream is None:
            return self._has_member
        if self._is_gzip:
            trailer = struct.pack("<II", self._checksum, self._size % 2**32)
        else:
            trailer = struct.pack(">I", self._checksum)
        for received in range(len(trailer)):
            trial = self._stream.copy()
            with suppress(zlib.error):
                more = trial.decompress(trailer[received:], 1)
                if trial.eof and not more and not trial.unused_data:
                    return True
        return False

    def feed(self, data: bytes) -> Iterator[bytes]:
        data, self._pending = self._pending + data, b""
        while data:
            if self._stream is None:
                if len(data) < 2:
                    self._pending = data
                    return
                is_gzip = data.startswith(b"\x1f\x8b")
                if self._has_member and not is_gzip:
                    return  # padding after the last member, which browsers ignore too
                _count_member(self._members)
                is_zlib = data[0] & 0x0F == 8 and int.from_bytes(data[:2]) % 31 == 0
                self._stream = zlib.decompressobj(47 if is_gzip or is_zlib else -15)
                self._has_member, self._is_gzip = True, is_gzip
                self._checksum, self._size = 0 if is_gzip else 1, 0
            while True:
                piece = self._stream.decompress(data, _PIECE)
                checksum = zlib.crc32 if self._is_gzip else zlib.adler32
                self._checksum = checksum(piece, self._checksum)
                self._size += len(piece)
                yield piece
                if len(piece) < _PIECE or self._stream.eof:
                    break
                data = self._stream.unconsumed_tail
            data = self._stream.unused_data
            if self._stream.eof:
                self._stream = None


class _GzipFile:
    """Unpacks a body that is a .gz file, and passes any other body on.

    A .tar.gz stays packed: it may hold far more than the server should keep in memory.
    """

    def __init__(self) -> None:
        self._start: bytes | None = b""  # held back until it shows what the file is
        self._gzip: _Zlib | None = None

    @property
    def finished(self) -> bool:
        return self._gzip.finished if self._gzip else not self._start

    def feed(self, data: bytes) -> Iterator[bytes]:
        if self._start is not None:
            data = self._start + data
            is_gzip, inside = _GZIP_MARK.startswith(data[: len(_GZIP_MARK)]), b""
            if is_gzip:
                probe = zlib.decompressobj(31)
                inside = probe.decompress(data, TAR_HEADER_BYTES)
                if len(inside) < TAR_HEADER_BYTES and not probe.eof and len(data) < _MOST_HELD:
                    self._start = data
                    return
            self._start = None
            self._gzip = _Zlib() if is_gzip and not TAR_HEADER.match(inside) else None
        yield from self._gzip.feed(data) if self._gzip else (data,)


class _Brotli:
    def __init__(self) -> None:
        self._stream = brotli.Decompressor()

    @property
    def finished(self) -> bool:
        return bool(self._stream.is_finished())

    def feed(self, data: bytes) -> Iterator[bytes]:
        while not self.finished:
            piece = self._stream.process(data, output_buffer_limit=_PIECE)
            yield piece
            data = b""
            if not piece and self._stream.can_accept_more_data():
                return


class _Zstd:
    def __init__(self) -> None:
        self._stream = zstd.ZstdDecompressor()
        self._members = itertools.count()

    @property
    def finished(self) -> bool:
        return self._stream.eof

    def feed(self, data: bytes) -> Iterator[bytes]:
        while data:
            if self._stream.eof:
                _count_member(self._members)
                self._stream = zstd.ZstdDecompressor()
            yield self._stream.decompress(data, _PIECE)
            while not self._stream.eof and not self._stream.needs_input:
                yield self._stream.decompress(b"", _PIECE)
            data = self._stream.unused_data


_LAYERS: dict[str, type[_Zlib | _Brotli | _Zstd]] = {
    "gzip": _Zlib,
    "x-gzip": _Zlib,
    "deflate": _Zlib,
    "br": _Brotli,
    "zstd": _Zstd,
}


class Decoder:
    def __init__(self, content_encoding: str, unpack_file: bool = False) -> None:
        # Browsers ignore labels that they don't know, such as "none" or "utf-8".
        labels = [label.strip() for label in content_encoding.lower().split(",")]
        known = [label for label in reversed(labels) if label in _LAYERS]
        if len(known) > _MAX_LAYERS:
            raise BadEncoding(f"it is compressed {len(known)} times over")
        outermost_first = [_LAYERS[label]() for label in known]
        self._layers = [*outermost_first, *([_GzipFile()] if unpack_file else [])]
        self._inputs = [0] * len(self._layers)

    @property
    def largest_layer(self) -> int:
        """An inner layer can be endless while the output stays empty."""
        return max(self._inputs, default=0)

    def feed(self, data: bytes) -> Iterator[bytes]:
        """Yields often, empty pieces too, so that the caller can check its limits."""
        pieces: Iterable[bytes] = (data,)
        for depth in range(len(self._layers)):
            pieces = self._through(depth, pieces)
        try:
            yield from pieces
        except (zlib.error, brotli.error, zstd.ZstdError):
            raise BadEncoding("its compression is damaged") from None

    def _through(self, depth: int, pieces: Iterable[bytes]) -> Iterator[bytes]:
        for piece in pieces:
            self._inputs[depth] += len(piece)
            yield b""
            yield from self._layers[depth].feed(piece)

    @property
    def complete(self) -> bool:
        return not self.largest_layer or all(layer.finished for layer in self._layers)
