"""A ppt is a tree of records, each with an 8-byte header: version and instance, type, length."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

SLIDE_ENTRY = 0x03F3  # in a list of slides, of notes or of masters
_STRING = 0x0FBA


class Record(NamedTuple):
    type: int
    instance: int
    is_container: bool
    data: memoryview


def saved_objects(stream: memoryview, edit_at: int) -> tuple[Record, dict[int, Record]]:
    """The document, and every object by its id. Each save appends the objects that it changed."""
    objects: dict[int, Record] = {}
    document_id = number_at(_record_at(stream, edit_at), 16)
    visited = {0}
    while edit_at not in visited:
        visited.add(edit_at)
        edit = _record_at(stream, edit_at)
        index = _record_at(stream, number_at(edit, 12)).data
        numbers = (number for (number,) in struct.iter_unpack("<I", index))
        for run in numbers:  # a count and a first id, followed by that many offsets
            for step, offset in zip(range(run >> 20), numbers, strict=False):
                objects.setdefault((run & 0xFFFFF) + step, _record_at(stream, offset))
        edit_at = number_at(edit, 8)
    return objects[document_id], objects


def _record_at(data: memoryview, offset: int) -> Record:
    head, kind, length = struct.unpack_from("<HHI", data, offset)
    return Record(kind, head >> 4, head & 0xF == 0xF, data[offset + 8 : offset + 8 + length])


def records_in(data: memoryview) -> Iterator[Record]:
    offset = 0
    while offset + 8 <= len(data):
        record = _record_at(data, offset)
        yield record
        offset += 8 + len(record.data)


def children(parent: Record, kind: int) -> list[Record]:
    return [record for record in records_in(parent.data) if record.type == kind]


def number_at(record: Record, offset: int = 0) -> int:
    return int(struct.unpack_from("<I", record.data, offset)[0])


def strings_in(parent: Record) -> dict[int, str]:
    return {x.instance: str(x.data, "utf-16le", "replace") for x in children(parent, _STRING)}
