"""The text that a page states in structured data or a framework's, but doesn't show."""

import re
from dataclasses import replace
from html import escape

from selectolax.lexbor import LexborHTMLParser

from odysseus_web_mcp.extract.html.elements.openers import cut_snippet
from odysseus_web_mcp.extract.html.meta.metadata import Metadata
from odysseus_web_mcp.extract.html.meta.payloads import MIN_ARTICLE_CHARS, carried_article
from odysseus_web_mcp.extract.html.walk.blocks import Block, Layout
from odysseus_web_mcp.markdown.writer import Writer
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.text.characters import decode_entities, weight
from odysseus_web_mcp.text.edits import edited

_MARKUP = re.compile(r"</(?:p|div|li|h\d|a|b|strong|em|span)>|<br", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_LITTLE_TEXT = 400


def carried_blocks(
    tree: LexborHTMLParser, metadata: Metadata, layout: Layout, kept: list[int], is_shell: bool
) -> list[Block]:
    """The article in a framework's data, for a page that shows next to none of it."""
    if sum([weight(layout.blocks[index].text) for index in kept]) > _LITTLE_TEXT:
        return []
    if is_shell and (metadata.is_one_product or metadata.is_for_sale):
        return []  # a product's facts are in many small fields, which only a browser puts together
    article = carried_article(tree, metadata.title, is_shell)
    blocks = missing_blocks([f"<div>{article}</div>"], layout, kept) if article else []
    return blocks if sum(weight(block.text) for block in blocks) >= MIN_ARTICLE_CHARS else []


def missing_blocks(pieces: list[str], layout: Layout, kept: list[int]) -> list[Block]:
    """Blocks to add to the main content, if it has little or far less than the page states."""
    shown = sum([weight(layout.blocks[index].text) for index in kept])
    if not pieces or (shown > _LITTLE_TEXT and sum(map(weight, pieces)) < 1.5 * shown):
        return []
    stated = cut_snippet("".join(map(_as_html, pieces)))
    on_page = _trigrams(" ".join([layout.blocks[index].text for index in kept]))
    missing = []
    for block in stated.blocks:
        own = _trigrams(block.text)
        if own:
            is_shown = len(own & on_page) >= 0.7 * len(own)
        else:
            is_shown = any(block.text in layout.blocks[index].text for index in kept[:50])
        if not is_shown:
            missing.append(block)
    is_needed = shown <= _LITTLE_TEXT or sum(weight(block.text) for block in missing) > shown / 2
    if not is_needed:
        return []
    first_link = len(layout.hrefs)
    layout.hrefs += stated.hrefs
    layout.link_texts += stated.link_texts
    return [
        replace(x, element=0, post=-1, spots=[(at, first_link + link) for at, link in x.spots])
        for x in missing
    ]


def add_line(text: Text, line: str) -> Text:
    """Puts a paragraph at the top, under the first heading, where any first window shows it."""
    if text.headings and text.headings[0].offset == 0:
        at = len(text.content.partition("\n")[0])
        return edited(text, [(at, at, f"\n\n{line}")])
    writer = Writer()
    writer.paragraph(line)
    writer.add(text)
    return writer.finish()


def _as_html(piece: str) -> str:
    if "&lt;/" in piece and not _MARKUP.search(piece):
        piece = decode_entities(piece)
    if _MARKUP.search(piece):
        return f"<div>{piece}</div>"
    return "".join(f"<p>{escape(line)}</p>" for line in decode_entities(piece).splitlines())


def _trigrams(text: str) -> set[tuple[str, str, str]]:
    words = _WORD.findall(text.lower())
    return set(zip(words, words[1:], words[2:], strict=False))
