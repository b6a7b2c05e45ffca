"""Opens the member that a fragment names, with the readers of any other file."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from urllib.parse import quote, unquote

from rapidfuzz import fuzz, process

from odysseus_web_mcp.extract import sniff
from odysseus_web_mcp.extract.archives.members import Member, members
from odysseus_web_mcp.extract.kinds import binary_format
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.messages.archives import Opened, OpenMember
from odysseus_web_mcp.messages.documents import Document, Kind, Quality
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import MAX_BODY_BYTES, MAX_OFFICE_BYTES, MB
from odysseus_web_mcp.text.characters import strip_invisible
from odysseus_web_mcp.text.charset import decode

_PAGE_NAME = re.compile(r"\.x?html?\Z", re.IGNORECASE)
_VERSIONED_FOLDER = re.compile(r"-\d[^/]*(?=\.(?:dist-info|data|egg-info)/)")
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_SUGGESTIONS = 3


def open_member(job: OpenMember) -> Opened:
    # After the path may come a second fragment, for a place in the member.
    first, _, inner = job.fragment.partition("#")
    first = unquote(first).removeprefix("./").lstrip("/")
    wanted = {unquote(job.fragment): "", job.fragment: "", first: inner}
    if job.steady_path:
        steady = steady_paths([member.path for member in members(job.body)])
        wanted = {path: "" for path in steady if steady[path] == job.steady_path}
    paths: list[str] = []
    found: tuple[Member, bytes] | None = None
    for member in members(job.body):
        paths.append(member.path)
        if member.path in wanted:
            is_readable = not member.problem and member.size <= MAX_OFFICE_BYTES
            found = member, member.read() if is_readable else b""
    if found:
        member, body = found
        document = _read(member, body, job.url)
        steady_path = steady_paths(paths)[member.path]
        return Opened(member.path, document, body, wanted[member.path], steady_path)
    folder = first.rstrip("/") + "/"
    if any(path.startswith(folder) for path in paths):
        return Opened(folder)
    return Opened("", nearest=_nearest(first, paths))


def steady_paths(paths: Collection[str]) -> dict[str, str]:
    """Each path less what changes with every version: a lone top folder, and a wheel's number."""
    tops = {path.partition("/")[0] if "/" in path else "" for path in paths}
    has_top = len(tops) == 1 and "" not in tops
    steady = {
        path: _VERSIONED_FOLDER.sub("", path.partition("/")[2] if has_top else path)
        for path in paths
    }
    return steady if len(set(steady.values())) == len(steady) else {path: path for path in paths}


def member_text(body: bytes) -> str | None:
    """None for a binary file."""
    has_zeros = b"\0" in body[: sniff.HEAD_BYTES] and not body.startswith(_UTF_16_MARKS)
    if has_zeros or binary_format(body):
        return None
    return strip_invisible(decode(body), keep="\r\f")


def text_members(body: bytes, folder: str, left_out: list[str]) -> Iterator[tuple[str, str]]:
    """Each path and its text. Documents, and what can't be read, are added to `left_out`."""
    for member in members(body):
        if not member.path.startswith(folder) or member.problem.startswith("a link"):
            continue
        if member.problem or member.size > MAX_BODY_BYTES:
            left_out.append(member.path)
            continue
        data = member.read()
        text = member_text(data)
        if text:
            yield member.path, text
        elif text is None:
            row = binary_format(data)
            if row and row.kind is not Kind.IMAGE:
                left_out.append(member.path)


def _read(member: Member, body: bytes, url: str) -> Document:
    name = f"#{member.path[:200]}"
    if member.problem:
        message = f"{name} is {member.problem}, so it is not opened. Choose another member."
        raise Failure(Code.UNSUPPORTED_CONTENT, message)
    row = binary_format(body)
    limit = row.max_bytes if row else MAX_BODY_BYTES
    if member.size > limit:
        message = f"{name} is past the limit of {limit // MB} MB. Find a smaller file."
        raise Failure(Code.TOO_LARGE, message)
    # The readers know a file by the end of its URL, and resolve its links against that.
    root = url.partition("?")[0] + "/"
    label = "text/html" if _PAGE_NAME.search(member.path) else "text/plain"
    is_packed = row and row.kind is Kind.ARCHIVE
    if sniff.is_zip(body) and not sniff.has_office_parts(body):
        is_packed = True
    document = None if is_packed else read_document(body, label, root + quote(member.path), True)
    if document is None or document.kind is Kind.ARCHIVE:
        message = f"{name} is an archive within an archive, which is not opened. Find its own URL."
        raise Failure(Code.UNSUPPORTED_CONTENT, message)
    if not body.strip():
        return replace(document, quality=Quality.EMPTY, warnings=("This member is empty.",))
    links = tuple(
        link._replace(url=f"{url}#{link.url.removeprefix(root)}")
        if link.url.startswith(root)
        else link
        for link in document.links
    )
    return replace(document, links=links, refresh_url="")


def _nearest(wanted: str, paths: list[str]) -> tuple[str, ...]:
    """Those that end in it, the shortest first, or else those that are spelt most like it."""
    wanted = wanted[:200].lower()
    depth = wanted.count("/") + 1
    ends = {path: "/".join(path.lower().split("/")[-depth:]) for path in sorted(paths, key=len)}
    names = {path: end.rpartition("/")[2] for path, end in ends.items()}
    for typed, choices, cutoff in (
        (wanted, ends, 100),
        (wanted.rpartition("/")[2], names, 100),
        (wanted, ends, 70),
    ):
        near = process.extract(
            typed, choices, scorer=fuzz.ratio, limit=_SUGGESTIONS, score_cutoff=cutoff
        )
        if near:
            return tuple(path for _, _, path in near)
    return ()
