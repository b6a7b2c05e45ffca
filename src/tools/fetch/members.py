"""`#path` in an archive. The member is stored as evidence of its own, with its own id.

So every view, argument and cursor works on it as on a file that was fetched alone.
"""

from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote, unquote

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.excerpts.sections import LINES_FRAGMENT
from odysseus_web_mcp.excerpts.views.inline_links import as_fragment
from odysseus_web_mcp.excerpts.views.plain import FILE_KINDS
from odysseus_web_mcp.messages.archives import Opened, OpenMember
from odysseus_web_mcp.messages.documents import Kind
from odysseus_web_mcp.messages.evidence import Kept
from odysseus_web_mcp.messages.excerpts import Reading, View
from odysseus_web_mcp.messages.requests import Fetched, Keep, LoadBody
from odysseus_web_mcp.tools.arguments import invalid

_SQL_NEEDS_MEMBER = "`sql` reads one member of an archive: add its #path to the URL."


class Target(NamedTuple):
    """What a call is to read."""

    fetched: Fetched
    reading: Reading
    fragment: str
    earlier: Kept | None  # the copy that `since` names


async def enter_archive(system: System, target: Target, deadline: float) -> Target:
    """The member or folder that the fragment names. Any other target stays as it is."""
    fetched, reading, fragment, earlier = target
    document = fetched.kept.evidence.document
    if document.kind is not Kind.ARCHIVE:
        return target
    if fragment in ("", "top"):
        if reading.sql:
            raise invalid(_SQL_NEEDS_MEMBER)
        return target
    opened = await _open(system, fetched.kept, deadline, fragment)
    if not opened.document:
        return _without_member(target, opened)
    kept = await _keep(system, fetched.kept, opened)
    if earlier and earlier.evidence.document.kind is Kind.ARCHIVE:
        before = await _open(system, earlier, deadline, steady_path=opened.steady_path)
        if not before.document:
            raise invalid(f"The earlier archive has no #{opened.path[:200]}. Leave out `since`.")
        earlier = await _keep(system, earlier, before)
        reading = replace(reading, since=earlier.id)
    is_converted = opened.document.encoding and opened.document.kind not in FILE_KINDS
    if is_converted and reading.view is View.MAIN and LINES_FRAGMENT.match(opened.fragment):
        reading = replace(reading, view=View.RAW)  # a search of the archive counted those lines
    return Target(replace(fetched, kept=kept), reading, opened.fragment, earlier)


def _without_member(target: Target, opened: Opened) -> Target:
    fetched, reading, fragment, _ = target
    missing = f"No member #{unquote(fragment)[:200]}."
    if opened.nearest:
        missing += f" Did you mean {' or '.join(map(as_fragment, opened.nearest))}?"
    if reading.sql:
        raise invalid(_SQL_NEEDS_MEMBER if opened.path else f"{missing} {_SQL_NEEDS_MEMBER}")
    if opened.path:  # a folder
        reading = replace(reading, pointer=opened.path)
        if not (reading.is_search or reading.since):
            reading = replace(reading, view=View.OUTLINE)
        return target._replace(reading=reading, fragment="")
    if fragment in fetched.kept.evidence.document.main.anchors:
        return target
    warnings = (*fetched.warnings, f"{missing} This is from the whole archive.")
    return target._replace(fetched=replace(fetched, warnings=warnings), fragment="")


async def _open(
    system: System, archive: Kept, deadline: float, fragment: str = "", steady_path: str = ""
) -> Opened:
    body = await system.store.ask(LoadBody(archive.id))
    url = archive.evidence.url.partition("#")[0]
    return await system.extract.ask(OpenMember(deadline, body, url, fragment, steady_path))


async def _keep(system: System, archive: Kept, opened: Opened) -> Kept:
    assert opened.document is not None
    whole = archive.evidence
    url, final_url = (
        f"{each.partition('#')[0]}#{quote(opened.path)}" for each in (whole.url, whole.final_url)
    )
    evidence = replace(whole, document=opened.document, url=url, final_url=final_url)
    kept = await system.store.ask(Keep(evidence, opened.body))
    return replace(kept, fetched_at=archive.fetched_at)
