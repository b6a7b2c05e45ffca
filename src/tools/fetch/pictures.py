"""The one picture that a reply may carry: an image file, or a page of a PDF.

A reply's `image` holds the picture's bytes under `data`. Each way out takes them off with
`take_picture`, so they never appear in JSON.
"""

from collections.abc import Sequence

from odysseus_web_mcp.actors.system import System
from odysseus_web_mcp.messages.documents import Kind
from odysseus_web_mcp.messages.excerpts import View
from odysseus_web_mcp.messages.requests import DrawPicture, LoadBody
from odysseus_web_mcp.tools.fetch.source import Source
from odysseus_web_mcp.tools.replies import Reply, compact

# As long as the real values can be, so that the reply keeps room for them.
_PLACEHOLDER = {"mime_type": "image/jpeg", "width": 1000, "height": 1000}


def picture_field(source: Source, spans: Sequence[tuple[int, int]]) -> Reply | None:
    """A placeholder for `image`, if the reply that shows these spans is due a picture."""
    if source.document.kind is Kind.IMAGE:
        return dict(_PLACEHOLDER)
    page = source.pages and source.pages.page_to_draw(source.shown.text, spans)
    return {"page": page} | _PLACEHOLDER if page else None


def is_only_a_picture(source: Source) -> bool:
    return source.document.kind is Kind.IMAGE or source.reading.view is View.IMAGE


async def draw(system: System, source: Source, field: Reply, deadline: float) -> Reply:
    """The `image` field, filled in."""
    body = await system.store.ask(LoadBody(source.fetched.kept.id))
    picture = await system.extract.ask(DrawPicture(deadline, body, field.get("page", 0)))
    return field | picture._asdict()


def without_picture(reply: Reply, warning: str) -> Reply:
    return compact(reply | {"image": None, "warnings": [*reply.get("warnings", []), warning]})


def take_picture(reply: Reply) -> tuple[Reply, bytes] | None:
    """Removes the bytes from the reply, or from a batch's. Returns `image` and the bytes."""
    for result in reply.get("results", [reply]):
        if "data" in result.get("image", ()):
            return result["image"], result["image"].pop("data")
    return None
