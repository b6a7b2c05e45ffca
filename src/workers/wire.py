"""Messages between the server and its own children: a length, then a pickle."""

import math
import os
import pickle
import sys
from contextlib import suppress
from types import SimpleNamespace
from typing import BinaryIO, cast

HEADER_BYTES = 8
READY = "ready"
_SLICE_CHARS = 262_144
_UNSLICED_BYTES = 1 << 20
_PIPE_BYTES = 1 << 19
_QUICK_WORK, _WORK_PER_OBJECT = 2_000_000, 200  # in characters of text


class WorkerBug(Exception):
    """Stands in for an unexpected exception in a child. Its text is safe to log."""


class TooSlowToPack(Exception):
    """A message is too large to pickle on the event loop."""


class _Pickler(pickle.Pickler):
    """Pickles a long string in slices. Between calls to its hook, other threads can run."""

    def __init__(self, pieces: list[bytes], most_work: float) -> None:
        super().__init__(SimpleNamespace(write=pieces.append), pickle.HIGHEST_PROTOCOL)
        self._work_left = most_work

    def persistent_id(self, value: object) -> list[str] | None:
        length = len(value) if type(value) is str else 0
        self._work_left -= _WORK_PER_OBJECT + length
        if self._work_left < 0:
            raise TooSlowToPack
        if length <= _SLICE_CHARS:
            return None
        text = cast(str, value)
        return [text[start : start + _SLICE_CHARS] for start in range(0, length, _SLICE_CHARS)]


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, slices: list[str]) -> str:
        return "".join(slices)


class _Reader:
    """A file over a buffer. It is written in Python so that other threads can run between reads."""

    def __init__(self, data: memoryview) -> None:
        self._rest = data

    def read(self, size: int) -> bytes:
        data, self._rest = self._rest[:size], self._rest[size:]
        return bytes(data)

    def readline(self) -> bytes:
        raise pickle.UnpicklingError("only the oldest protocols have lines")


def pack_pieces(message: object, quickly: bool = False) -> list[bytes]:
    """With `quickly`, raises TooSlowToPack after a few milliseconds."""
    pieces: list[bytes] = []
    _Pickler(pieces, _QUICK_WORK if quickly else math.inf).dump(message)
    header = sum(map(len, pieces)).to_bytes(HEADER_BYTES)
    return [header + pieces[0], *pieces[1:]]


def pack(message: object) -> bytes:
    return b"".join(pack_pieces(message))


def unpack(data: memoryview) -> object:
    """`data` is a message without its header."""
    return _Unpickler(_Reader(data)).load()


def read_message(pipe: BinaryIO) -> object:
    """Raises EOFError once the server has gone."""
    size = int.from_bytes(pipe.read(HEADER_BYTES))
    data = pipe.read(size)
    if not size or len(data) < size:
        raise EOFError
    return unpack(memoryview(data))


def write_message(pipe: BinaryIO, message: object) -> None:
    """For a child. Slicing costs a Python call for each object, so only a long message gets it."""
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    if len(data) <= _UNSLICED_BYTES:
        pipe.write(len(data).to_bytes(HEADER_BYTES) + data)
    else:
        del data
        pipe.writelines(pack_pieces(message))
    pipe.flush()


def claim_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves stdin and stdout to private descriptors, safe from a `print` or a subprocess."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    os.close(nowhere)
    sys.stdout = sys.stderr
    if sys.platform == "linux":
        import fcntl

        # A page then passes in one write, and not in a turn of the event loop for each 64 KB.
        for pipe in (incoming, outgoing):
            with suppress(OSError):
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    return incoming, outgoing
