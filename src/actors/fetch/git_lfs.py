"""Git LFS keeps a large file elsewhere, and leaves a pointer of a few lines in its place."""

import re
from dataclasses import replace

from odysseus_web_mcp.messages.documents import Document, Quality

_POINTER = re.compile(
    rb"version https://git-lfs\.github\.com/spec/v1\r?\n(?:ext-.*\n)*"
    rb"oid sha256:[0-9a-f]{64}\r?\nsize ([0-9]{1,18})\s*"
)
_LONGEST_POINTER = 1024


def pointed_bytes(body: bytes) -> int | None:
    """The size of the file that `body` stands for. None if it is no pointer."""
    found = _POINTER.fullmatch(body) if len(body) <= _LONGEST_POINTER else None
    return int(found[1]) if found else None


def marked_if_pointer(document: Document, body: bytes, reason: str = "") -> Document:
    """`reason` says why the file itself could not be had."""
    size = pointed_bytes(body)
    if size is None:
        return document
    warning = f"This is only a Git LFS pointer to a file of {size:,} bytes. "
    if reason:
        warning += f"The file could not be fetched: {reason}."
    else:
        warning += "For the file, give the URL of its page in the repository, or its download link."
    return replace(document, quality=Quality.PARTIAL, warnings=(*document.warnings, warning))
