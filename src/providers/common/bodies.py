"""Reply bodies as JSON, HTML or XML. The parsers load on first use, to keep start-up quick."""

import json
import re
from typing import TYPE_CHECKING, Any

from odysseus_web_mcp.messages.search import Hit
from odysseus_web_mcp.providers.common.text import without_markup

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from selectolax.lexbor import LexborHTMLParser, LexborNode

# An HTML parser's cost grows with the square of the open elements.
# Pages of results stay far below both limits.
_MAX_TAGS = 20_000
_MAX_UNCLOSED_TAGS = 2_000


class UnknownShape(ValueError):
    """The reply is neither results nor anything else that its provider is known to send."""


def json_of(body: bytes) -> Any:
    """None if it isn't JSON."""
    try:
        return json.loads(body.decode("utf-8-sig", "replace"), strict=False)
    except (ValueError, RecursionError):
        return None


def value_at(data: Any, *path: str | int) -> Any:
    """None if the path leads nowhere."""
    try:
        for step in path:
            data = data[step]
    except (LookupError, TypeError):
        return None
    return data


def string_at(data: Any, *path: str | int) -> str:
    value = value_at(data, *path)
    return value if isinstance(value, str) else ""


def strings_at(data: Any, *path: str) -> list[str]:
    value = value_at(data, *path)
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def number_at(data: Any, *path: str) -> float | None:
    """None unless it is positive, and of a size that an id, a time or a wait can have."""
    value = value_at(data, *path)
    return float(value) if isinstance(value, int | float) and 0 < value < 2**40 else None


def hit_at(item: Any, provider: str, *keys: str) -> Hit:
    """`keys` name the item's title, URL, snippet and date."""
    title, url, snippet, published = (string_at(item, key) for key in keys)
    return Hit(title, url, snippet, provider, published)


def list_at(data: Any, *path: str) -> list[Any]:
    value = value_at(data, *path)
    if not isinstance(value, list):
        raise UnknownShape(f"no list at {'.'.join(path)}")
    return value


def html_of(body: bytes) -> "LexborHTMLParser":
    from selectolax.lexbor import LexborHTMLParser

    opened = len(re.findall(rb"<[a-zA-Z][a-zA-Z0-9]*[\s>]", body))
    if opened > _MAX_TAGS or opened - body.count(b"</") > _MAX_UNCLOSED_TAGS:
        raise UnknownShape("far more markup than a page of results has")
    page = LexborHTMLParser(body.decode("utf-8", "replace"))
    page.strip_tags(["script", "style"])
    return page


def text_of(node: "LexborNode") -> str:
    """What a reader sees of the element."""
    return without_markup(node.inner_html or "")


def text_in(node: "LexborNode", *selectors: str) -> str:
    """The text of the first selector that finds any."""
    texts = (text_of(found).strip() for selector in selectors for found in node.css(selector))
    return next(filter(None, texts), "")


def href_of(link: "LexborNode") -> str:
    return (link.attributes.get("href") or "").strip()


def xml_of(body: bytes, root_name: str) -> "Element":
    """Namespaces are not resolved: feeds use prefixes that they never declare."""
    from xml.etree.ElementTree import TreeBuilder
    from xml.parsers import expat

    def refuse_doctype(*_: object) -> None:
        raise UnknownShape("a page, not a feed")  # and entities could expand without bound

    tree, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler = tree.start
    parser.EndElementHandler = tree.end
    parser.CharacterDataHandler = tree.data
    parser.StartDoctypeDeclHandler = refuse_doctype
    try:
        parser.Parse(re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b"", body).strip(), True)
    except expat.ExpatError as error:
        raise UnknownShape("not well-formed XML") from error
    root = tree.close()
    if root.tag != root_name:
        raise UnknownShape(f"no <{root_name}>")
    return root
