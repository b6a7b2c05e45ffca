"""Messages between the server and its own children: a length, then a pickle."""

import os
import pickle
import sys
from typing import BinaryIO

HEADER_BYTES = 8
READY = "ready"


class WorkerBug(Exception):
    """Stands in for an unexpected exception in a child. Its text is safe to log."""


def pack(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(HEADER_BYTES) + data


def read_message(pipe: BinaryIO) -> object:
    """Raises EOFError once the server has gone."""
    size = int.from_bytes(pipe.read(HEADER_BYTES))
    data = pipe.read(size)
    if not size or len(data) < size:
        raise EOFError
    return pickle.loads(data)


def write_message(pipe: BinaryIO, message: object) -> None:
    pipe.write(pack(message))
    pipe.flush()


def claim_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves stdin and stdout to private descriptors, safe from a `print` or a subprocess."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    os.close(nowhere)
    sys.stdout = sys.stderr
    return incoming, outgoing
