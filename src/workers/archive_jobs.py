"""Searches and compares archives, member by member."""

from dataclasses import replace
from hashlib import sha256

from odysseus_web_mcp.excerpts.members import find_in_members, focus_on_members
from odysseus_web_mcp.excerpts.read import read
from odysseus_web_mcp.excerpts.views.diff import diff
from odysseus_web_mcp.excerpts.views.inline_links import as_fragment
from odysseus_web_mcp.excerpts.views.plain import plain_view
from odysseus_web_mcp.extract.archives.members import members
from odysseus_web_mcp.extract.archives.opening import member_text, steady_paths, text_members
from odysseus_web_mcp.markdown.escapes import escape
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.messages.excerpt_jobs import Compare, Read
from odysseus_web_mcp.messages.excerpts import Form, Shown, damaged_cursor, nothing_in_part
from odysseus_web_mcp.messages.limits import MAX_BODY_BYTES, MB

_NAMED = 3
_COMPARED_BYTES = MAX_BODY_BYTES  # of changed members, on each side


def search_archive(job: Read) -> Shown:
    """If no member matches, the archive's own text is searched: it has the members' names."""
    reading, folder = job.reading, job.reading.pointer
    left_out: list[str] = []
    texts = text_members(job.stored.body, folder, left_out)
    search = find_in_members if reading.find else focus_on_members
    try:
        excerpt = search(texts, reading.find or reading.focus, job.budget, reading.resume)
    except ValueError:
        if reading.resume:
            raise damaged_cursor() from None
        raise
    if folder and (excerpt is None or excerpt.matches == 0):
        shown = search_archive(replace(job, reading=replace(reading, pointer="")))
        shown.warnings.insert(0, nothing_in_part(folder))
        return shown
    if excerpt:
        shown = replace(plain_view(job.stored, reading), excerpt=excerpt)
    else:
        shown = read(job.stored, reading, job.budget)
    if left_out:
        names = ", ".join(as_fragment(path[:200]) for path in left_out[:_NAMED])
        more = f" and {len(left_out) - _NAMED:,} more" if len(left_out) > _NAMED else ""
        shown.warnings.append(
            f"Only text members were searched, not {names}{more}. "
            "To search a PDF or an Office file, add its #path to the URL."
        )
    return shown


def compare_archives(job: Compare) -> Shown:
    """First which members differ, and then how each text differs."""
    reading, old_body, new_body = job.later.reading, job.earlier.stored.body, job.later.stored.body
    old, new = _digests(old_body), _digests(new_body)
    if len(old.keys() & new.keys()) < len(dict(old.values()).keys() & dict(new.values()).keys()):
        # Only one of them has a lone top folder, so it is part of the paths.
        old, new = ({each[0]: each for each in side.values()} for side in (old, new))
    pairs = [
        (old[key][0], new[key][0])
        for key in sorted(old.keys() & new.keys())
        if old[key][1] != new[key][1]
    ]
    lists = {
        "Added": [new[key][0] for key in sorted(new.keys() - old.keys())],
        "Removed": [old[key][0] for key in sorted(old.keys() - new.keys())],
        "Changed": [path for _, path in pairs],
    }
    parts = [
        "\n".join([f"## {title}: {len(paths):,}", *(f"  {escape(path)}" for path in paths)])
        for title, paths in lists.items()
        if paths
    ]
    before = _texts(old_body, {path for path, _ in pairs})
    after = _texts(new_body, {path for _, path in pairs})
    for old_path, path in pairs:
        changes = f"  Not compared: it is not text, or is past {_COMPARED_BYTES // MB} MB in all."
        if old_path in before and path in after:
            changes = diff(before[old_path], after[path], Form.PLAIN, is_file=True)
        parts.append(f"## {escape(path)}\n\n{changes or '  Only what is not seen differs.'}")
    return Shown(reading, Text("\n\n".join(parts)))


def _digests(body: bytes) -> dict[str, tuple[str, str]]:
    """By its steady path, each member's own path and a digest of it."""
    digests = {
        member.path: f"{member.problem} {member.size}"
        if member.problem
        else sha256(member.read()).hexdigest()
        for member in members(body)
    }
    return {steady: (path, digests[path]) for path, steady in steady_paths(digests).items()}


def _texts(body: bytes, paths: set[str]) -> dict[str, str]:
    texts, room = {}, _COMPARED_BYTES
    for member in members(body):
        if member.path in paths and not member.problem and member.size <= room:
            text = member_text(member.read())
            if text is not None:
                texts[member.path] = text
                room -= member.size
    return texts
