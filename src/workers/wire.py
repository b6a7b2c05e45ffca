"""Messages between the server and its own children: a length, then a pickle.

A pickle can name any function, and a child may have been taken over by what it read. So the
server builds only plain values and our message types: the dataclasses, named tuples, enums and
exceptions that are defined in the `messages` package or in `browser/messages.py`.
"""

import dataclasses
import importlib
import io
import math
import numbers
import os
import pickle
import re
import sys
from contextlib import suppress
from enum import Enum
from functools import cache
from types import SimpleNamespace
from typing import Any, BinaryIO, cast

HEADER_BYTES = 8
READY = "ready"
_SLICE_CHARS = 262_144
_UNSLICED_BYTES = 1 << 22
_PIPE_BYTES = 1 << 19
_QUICK_WORK, _WORK_PER_OBJECT = 2_000_000, 200  # in characters of text
_MESSAGE_MODULE = re.compile(r"odysseus_web_mcp\.(messages(\.\w+)+|browser\.messages)")


class WorkerBug(Exception):
    """Stands in for an unexpected exception in a child. Its text is safe to log."""


class TooSlowToPack(Exception):
    """A message is too large to pickle on the event loop."""


class BadMessage(Exception):
    """A child sent something that is not one of our messages. Its text is safe to log."""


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


class _ChildPickler(pickle.Pickler):
    """Makes plain what a library lets slip into a message, such as its own subclass of `str`."""

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, Enum):
            return type(value), (value.value,)  # early Pythons of 3.11 would name `getattr`
        if isinstance(value, tuple):  # the commonest, so it skips the slower checks below
            return NotImplemented
        if isinstance(value, str):
            return str, (str.__str__(value),)
        if isinstance(value, numbers.Integral):
            return int, (int(value),)
        if isinstance(value, numbers.Real):
            return float, (float(value),)
        return NotImplemented


class _SlicingChildPickler(_Pickler, _ChildPickler):
    pass


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, slices: list[str]) -> str:
        return "".join(slices)


class _MessageUnpickler(_Unpickler):
    def find_class(self, module: str, name: str) -> type:
        return _message_type(module, name)


@cache
def _message_type(module: str, name: str) -> type:
    for plain in (str, int, float, WorkerBug):
        if (module, name) == (plain.__module__, plain.__name__):
            return plain
    if _MESSAGE_MODULE.fullmatch(module):
        found = vars(importlib.import_module(module)).get(name)
        is_defined_there = isinstance(found, type) and found.__module__ == module
        if is_defined_there and _is_data(cast(type, found)):
            return _sealed(cast(type, found))
    raise BadMessage(f"{module:.80}.{name:.40} is not a message type")


def _is_data(kind: type) -> bool:
    return issubclass(kind, tuple | Enum | Exception) or dataclasses.is_dataclass(kind)


def _sealed(kind: type) -> type:
    """A pickle can set attributes on anything that it names: a class, or an enum's member.

    It has to go through `__setstate__` where there is one, and that can't be called on a class.
    """
    if not hasattr(kind, "__setstate__"):
        cast(Any, kind).__setstate__ = _set_fields
    return kind


def _set_fields(message: object, state: Any) -> None:
    if not dataclasses.is_dataclass(message):
        raise BadMessage(f"{type(message).__name__} takes no attributes")
    for fields in state if isinstance(state, tuple) else [state]:  # a pair, if it has slots
        for name, value in (fields or {}).items():
            object.__setattr__(message, name, value)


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
    return _with_header(pieces)


def _with_header(pieces: list[bytes]) -> list[bytes]:
    header = sum(map(len, pieces)).to_bytes(HEADER_BYTES)
    return [header + pieces[0], *pieces[1:]]


def unpack(data: memoryview) -> object:
    """For the server. `data` is a child's message without its header. Raises BadMessage."""
    try:
        return _MessageUnpickler(_Reader(data)).load()
    except BadMessage:
        raise
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise BadMessage(type(error).__name__) from None


def read_message(pipe: BinaryIO) -> object:
    """For a child. Raises EOFError once the server has gone."""
    size = int.from_bytes(pipe.read(HEADER_BYTES))
    data = pipe.read(size)
    if not size or len(data) < size:
        raise EOFError
    return _Unpickler(_Reader(memoryview(data))).load()


def write_message(pipe: BinaryIO, message: object) -> None:
    """For a child. Slicing costs a Python call for each object, so only a long message gets it."""
    whole = io.BytesIO()
    _ChildPickler(whole, pickle.HIGHEST_PROTOCOL).dump(message)
    pieces = [whole.getvalue()]
    whole.close()
    if len(pieces[0]) > _UNSLICED_BYTES:
        pieces.clear()
        _SlicingChildPickler(pieces, math.inf).dump(message)
    pipe.writelines(_with_header(pieces))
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
