"""RTF's groups and characters, and the mending of a file that is cut short."""

import re

from odysseus_web_mcp.extract.data.cuts import CUT_MARK

_BRACE = re.compile(rb"[{}]|\\[\\{}]|\\bin(\d{1,10}) ?")  # \bin counts raw bytes that follow
_HALF_A_CONTROL = re.compile(rb"\\+(?:[a-z]*-?\d*|'.?)\Z")


def mend_cut_rtf(body: bytes) -> bytes | None:
    """The body with its cut marked and its groups closed. None if it is whole."""
    depth, end = group_end(body, 0, 0)
    if end < len(body) or depth <= 0:
        return None
    start, tail = body[:-50], _HALF_A_CONTROL.sub(b"", body[-50:])
    return start + tail + spelled(CUT_MARK) + b"}" * depth


def group_end(body: bytes, position: int, depth: int) -> tuple[int, int]:
    """How many groups stay open, and where the brace is that closes the outermost."""
    while True:
        token = _BRACE.search(body, position)
        if token is None:
            return depth, len(body)
        position = token.end() + int(token[1] or 0)
        depth += (token[0] == b"{") - (token[0] == b"}")
        if token[0] == b"}" and depth <= 0:
            return 0, token.start()


def spelled(text: str) -> bytes:
    units = memoryview(text.encode("utf-16", "replace")[2:]).cast("H")
    return b"{\\uc1%b}" % b"".join(b"\\u%d?" % unit for unit in units) if text else b""
