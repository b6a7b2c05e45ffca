"""The text that a page states in structured data but doesn't show."""

import re
from html import escape

from odysseus_web_mcp.extract.html.elements.openers import cut_snippet
from odysseus_web_mcp.extract.html.meta.json_ld import LinkedData
from odysseus_web_mcp.extract.html.walk.blocks import Block, Layout
from odysseus_web_mcp.markdown.writer import Writer
from odysseus_web_mcp.messages.documents import Text
from odysseus_web_mcp.text.characters import decode_entities, weight
from odysseus_web_mcp.text.edits import edited

_MARKUP = re.compile(r"</(?:p|div|li|h\d|a|b|strong|em|span)>|<br", re.IGNORECASE)
_WORD = re.compile(r"\w+")
_LITTLE_TEXT = 400


def missing_blocks(data: LinkedData, layout: Layout, kept: list[int]) -> list[Block]:
    """Blocks to add to the main content, if it has little or far less than the page states."""
    pieces = data.body()
    shown = sum([weight(layout.blocks[index].text) for index in kept])
    if not pieces or (shown > _LITTLE_TEXT and sum(map(weight, pieces)) < 1.5 * shown):
        return []
    stated = cut_snippet("".join(map(_as_html, pieces))).blocks
    on_page = _trigrams(" ".join([layout.blocks[index].text for index in kept]))
    missing = []
    for block in stated:
        own = _trigrams(block.text)
        if own:
            is_shown = len(own & on_page) >= 0.7 * len(own)
        else:
            is_shown = any(block.text in layout.blocks[index].text for index in kept[:50])
        if not is_shown:
            missing.append(Block(block.kind, block.text, 0, block.frames, level=block.level))
    is_needed = shown <= _LITTLE_TEXT or sum(weight(block.text) for block in missing) > shown / 2
    return missing if is_needed else []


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
    if "&lt;/" in piece:
        piece = decode_entities(piece)
    if _MARKUP.search(piece):
        return f"<div>{piece}</div>"
    return "".join(f"<p>{escape(line)}</p>" for line in decode_entities(piece).splitlines())


def _trigrams(text: str) -> set[tuple[str, str, str]]:
    words = _WORD.findall(text.lower())
    return set(zip(words, words[1:], words[2:], strict=False))
