"""Repairs the malformed HTTP/1 reply heads that browsers accept, before strict h11 reads them.

Sites are tested in browsers, so a line such as "Content Security Policy: …" can last for years.
What browsers refuse, such as two different lengths, is passed on for h11 to refuse too.
"""

import re

MAX_HEAD_BYTES = 100 * 1024  # httpcore's limit, which it applies once we pass the bytes on
# For the heads, interim ones too, that end in one read: the event loop parses them in one step.
MAX_HEAD_LINES, _LINES_PER_HEAD = 1500, 10
TOO_MANY_LINES = "too many header lines"  # passed on as the status line, which h11 quotes
_END = re.compile(rb"\n\r?\n")
_STATUS = re.compile(rb"[\r\n ]{0,4}HTTP/(\d)(\.\d)? +(\d{3})(?!\d)", re.IGNORECASE)
_LONGEST_STATUS = 32
_FOLD = re.compile(rb"\r?\n[ \t]+")
_FIELD = re.compile(rb"([-!#$%&'*+.^_`|~0-9a-zA-Z]+)[ \t]*:(.*)")
_ODD_SPACES = bytes.maketrans(b"\v\f", b"  ")


class HeadNormalizer:
    """Filters the bytes of one reply. Those of its body pass unchanged."""

    def __init__(self) -> None:
        self._head = bytearray()
        self._done = False

    def feed(self, data: bytes) -> bytes:
        """Empty while a head is incomplete."""
        if self._done:
            return data
        searched = max(0, len(self._head) - 2)
        self._head += data
        output, lines = bytearray(), 0
        while not self._done:
            status = _STATUS.match(self._head)
            if not status:
                break
            end = _END.search(self._head, max(searched, status.end()))
            if end is None:
                break
            rest = bytes(self._head[status.end() : end.start()])
            lines += max(rest.count(b"\n"), rest.count(b"\r")) + _LINES_PER_HEAD
            if lines > MAX_HEAD_LINES:
                self._done = True
                return f"{TOO_MANY_LINES}\r\n\r\n".encode()
            output += _normalize(status, rest)
            self._done = not status[3].startswith(b"1")  # an interim reply has another behind it
            self._head, searched = self._head[end.end() :], 0
        if self._done or len(self._head) > (MAX_HEAD_BYTES if status else _LONGEST_STATUS):
            output += self._head
            self._head, self._done = bytearray(), True
        return bytes(output)


def _normalize(status: re.Match[bytes], rest: bytes) -> bytes:
    version = b"1.0" if (status[1], status[2] or b".0") <= (b"1", b".0") else b"1.1"
    lines = [b"HTTP/%s %s" % (version, status[3])]
    lengths, is_chunked = [], False
    for line in _FOLD.sub(b" ", rest).splitlines()[1:]:
        field = _FIELD.fullmatch(line)
        if field:
            name, value = field[1].lower(), field[2].translate(_ODD_SPACES).strip()
            if name == b"transfer-encoding":
                is_chunked |= b"chunked" in value.lower()
            elif name == b"content-length":
                lengths += [length.strip() for length in value.split(b",")]
            else:
                lines.append(b"%s: %s" % (name, value))
    if is_chunked:
        lines.append(b"transfer-encoding: chunked")
    elif len(set(lengths)) > 1 or (lengths and lengths[0].isdigit()):
        lines.append(b"content-length: " + b",".join(lengths))
    return b"\r\n".join([*lines, b"", b""])
