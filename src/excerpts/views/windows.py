"""Cuts a text into consecutive windows that fit a budget and join to exactly the whole.

A window ends at the last paragraph break in its final 30%, or else at a line, sentence or word.
It avoids ending on a heading, on a `[Page N]` line or inside a combining sequence.
"""

import re
import unicodedata
from json.encoder import encode_basestring

from odysseus_web_mcp.excerpts.blocks import trim_end
from odysseus_web_mcp.messages.excerpts import Budget, Excerpt

SENTENCE_END = r"""[.!?…؟۔।॥։።။។;][)\]"'”’»*_]{0,3}\s|[。！？｡][」』）”’]{0,2}"""

# The places to stop, best first, each with the share of the room that must be used to stop there.
# The leading ".*" makes the engine search from the far end.
_STOPS = tuple(
    (re.compile(f"(?s:.*)(?:{pattern})"), share)
    for pattern, share in (
        (r"\n[ \t\r]*\n", 0.7),
        (r"\n", 0.7),
        (SENTENCE_END, 0.7),
        (r"[}\]],", 0.8),
        (r"[ \t]", 0.6),
        (r"[,;，、；：\u200b]", 0.6),
    )
)
_TITLE_LINE = re.compile(r" {0,3}#{1,6}[ \t]|\[Page \d+\]\s*$")
_JOINER = "\u200d"
_FLAG_HALVES = "".join(map(chr, range(0x1F1E6, 0x1F200)))
_LONGEST_FLAG_ROW = 1000
_LONGEST_CLUSTER = 32
_MOST_TITLES = 600  # in a row, to bound the time


def json_size(text: str) -> int:
    """The bytes that `text` takes inside a JSON string, as UTF-8."""
    return len(encode_basestring(text).encode("utf-8", "surrogatepass")) - 2


def fits(text: str, budget: Budget) -> bool:
    return len(text) <= budget.chars and (
        budget.json_bytes is None or json_size(text) <= budget.json_bytes
    )


def room_beside(text: str, budget: Budget) -> Budget:
    """What `text` leaves of the budget, which may be less than nothing."""
    json_bytes = budget.json_bytes and budget.json_bytes - json_size(text)
    return Budget(budget.chars - len(text), json_bytes)


def take_window(text: str, start: int, budget: Budget, stop: int | None = None) -> Excerpt:
    if not 0 <= start <= len(text):
        raise ValueError(f"a window cannot start at {start} in {len(text)} characters")
    stop = len(text) if stop is None else min(stop, len(text))
    end = farthest_end(text, start, stop, budget)
    if end == stop:
        return Excerpt(text[start:end], ((start, end),))
    end = natural_end(text, start, end)
    return Excerpt(text[start:end], ((start, end),), str(end))


def farthest_end(text: str, start: int, stop: int, budget: Budget) -> int:
    """The last offset up to `stop` that the budget reaches from `start`."""
    high = min(stop, start + budget.chars)
    room = budget.json_bytes
    if room is None:
        return high
    high = min(high, start + room)
    if json_size(text[start:high]) <= room:
        return high
    low = start
    while high - low > 1:  # sizes add up, so each step measures only the half in question
        middle = (low + high) // 2
        size = json_size(text[low:middle])
        if size <= room:
            low, room = middle, room - size
        else:
            high = middle
    return low


def natural_end(text: str, start: int, limit: int) -> int:
    """The best place to stop after `start`, at or shortly before `limit`."""
    room = limit - start
    for pattern, share in _STOPS:
        found = pattern.match(text, start + int(room * share), limit)
        if found:
            end = _before_trailing_titles(text, start, found.end())
            if end - start >= max(1, room // 2) and not _splits_cluster(text, end, start):
                return end
    end = _before_trailing_titles(text, start, limit)
    return cluster_start(text, end if end - start >= max(1, room // 2) else limit, start)


def cluster_start(text: str, offset: int, floor: int) -> int:
    """`offset`, moved back out of any combining sequence, but never as far as `floor`."""
    for candidate in range(offset, max(floor, offset - _LONGEST_CLUSTER), -1):
        if not _splits_cluster(text, candidate, floor):
            return candidate
    return offset


def _before_trailing_titles(text: str, start: int, end: int) -> int:
    """`end`, moved back so that headings and page lines stay with what they introduce."""
    for _ in range(_MOST_TITLES):
        last = trim_end(text, start, end)
        line = text.rfind("\n", start, last) + 1
        if not line or not _TITLE_LINE.match(text, line, last):
            break
        end = line
    return end


def _splits_cluster(text: str, offset: int, start: int) -> bool:
    if not 0 < offset < len(text):
        return False
    before, after = text[offset - 1], text[offset]
    if before == "\n":
        return False
    if after in _FLAG_HALVES:
        run = text[max(start, offset - _LONGEST_FLAG_ROW) : offset]
        return (len(run) - len(run.rstrip(_FLAG_HALVES))) % 2 == 1
    return (
        unicodedata.category(after).startswith("M")
        or _JOINER in (before, after)
        or before + after == "\r\n"
        or unicodedata.combining(before) == 9  # a virama binds the next consonant
        or "\u1160" <= after <= "\u11ff"  # the vowel or final of a decomposed Hangul syllable
        or "\U0001f3fb" <= after <= "\U0001f3ff"  # a skin tone
    )
