"""Finds the start and the end of the section that a fragment names."""

import re
from urllib.parse import unquote

from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.messages.excerpts import Reading

LINES_FRAGMENT = re.compile(r"[Ll][0-9]")
_ITEM = re.compile(r"( {0,40})(?:[-*+]|\d{1,9}[.)]) ")
# A term, perhaps with other spellings under it, and then its definition.
_TERM = re.compile(r"( {0,40})(?:: )?(?:[^\s:].{0,2000}\n\n? {0,40}){1,4}?: ")
_MOST_ANCHORS = 2000
_LONGEST_SIGNATURE = 500


def names_no_place(reading: Reading) -> bool:
    """Whether the fragment is one that a page need not have: the top, a highlight or a route."""
    name = unquote(reading.fragment)
    return name.lower() == "top" or name.startswith(":~:") or reading.is_route


def anchor_in(text: Text, fragment: str) -> int | None:
    name = unquote(fragment)
    # GitHub and GitLab prefix their ids, and undo that with a script.
    spellings = (fragment, name, name.lower(), f"user-content-{name.lower()}")
    return next((text.anchors[each] for each in spellings if each in text.anchors), None)


def section_end(text: Text, start: int) -> int:
    """A heading's section runs to the next heading of its level or above.

    Any other place runs to the next heading. A list item or a defined term, such as a footnote or
    a function in a reference, also stops at the next one that has a fragment of its own.
    """
    level = next((each.level for each in text.headings if each.offset == start), None)
    later = (each for each in text.headings if each.offset > start)
    ends = (each.offset for each in later if level is None or each.level <= level)
    end = next(ends, len(text.content))
    if level is not None:
        return end
    entry_end = _entry_end(text, start, end)
    if entry_end:
        return entry_end
    for pattern in (_ITEM, _TERM):
        own = pattern.match(text.content, start, end)
        if own:
            anchors = sorted(offset for offset in text.anchors.values() if own.end() < offset < end)
            for offset in anchors[:_MOST_ANCHORS]:
                other = pattern.match(text.content, offset, end)
                if other and _depth(other) <= _depth(own):
                    return offset
            break
    return end


def _entry_end(text: Text, start: int, end: int) -> int | None:
    """In a reference, an entry's id ends in a name from its first line: `os.path.join`."""
    anchors = sorted((at, name) for name, at in text.anchors.items() if start <= at < end)
    entries = [(at, name) for at, name in anchors[:_MOST_ANCHORS] if _is_entry(text, at, name)]
    members = tuple(f"{name}." for at, name in entries if at == start)
    if not members:
        return None
    previous = start
    for at, name in entries:
        shares_description = "\n" not in text.content[previous:at].strip()
        is_nested = text.content[at] in " :" and text.content[start] not in " :"
        if not (shares_description or is_nested or name.startswith(members)):
            return at
        previous = at if shares_description else previous
    return None


def _is_entry(text: Text, offset: int, name: str) -> bool:
    line = text.content[offset : offset + _LONGEST_SIGNATURE].partition("\n")[0]
    last = re.split(r"[-.:/]", name[-_LONGEST_SIGNATURE:])[-1]
    return last.isidentifier() and last in line and not line.endswith(".")


def _depth(entry: re.Match[str]) -> int:
    """A term that opens another's definition starts with ": ", and is one level deeper."""
    return len(entry[1]) + 2 * entry[0].startswith(": ", len(entry[1]))
