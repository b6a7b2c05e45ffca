"""Reads a Jupyter notebook as Markdown: its text, its code, and the text of each output."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from odysseus_web_mcp.extract.data.markdown import read_markdown
from odysseus_web_mcp.extract.data.plain import read_json
from odysseus_web_mcp.extract.html.page import read_html
from odysseus_web_mcp.markdown.escapes import escape
from odysseus_web_mcp.markdown.fences import fenced, find_fences
from odysseus_web_mcp.messages.documents import Document, Kind
from odysseus_web_mcp.text.characters import without_surrogates

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_OVERWRITTEN = re.compile(r"^.*\r(?!\n|\Z)", re.MULTILINE)  # a progress bar's earlier states
_OBJECT = re.compile(r"<[^<>\n]*>")  # what Python prints for an object that has no text


def read_notebook(source: str, url: str) -> Document:
    """JSON that turns out to be no notebook is read as JSON."""
    try:
        notebook = json.loads(source, strict=False)
        cells = notebook.get("cells") or [c for w in notebook["worksheets"] for c in w["cells"]]
        about = notebook.get("metadata") or {}
        named = about.get("language_info", {}).get("name")
        named = named or about.get("kernelspec", {}).get("language")
        language = re.sub(r"[^\w+#-]", "", named or "")[:30]
        blocks = [block for cell in cells for block in _blocks(cell, language, url) if block]
    except (ValueError, LookupError, TypeError, AttributeError):
        return read_json(source, url)
    markdown = without_surrogates("\n\n".join(blocks))
    return replace(read_markdown(markdown, url), kind=Kind.NOTEBOOK)


def _blocks(cell: dict[str, Any], language: str, url: str) -> Iterator[str]:
    text = _joined(cell.get("source") or cell.get("input"))  # "input" in format 3
    if cell["cell_type"] == "heading":
        yield f"{'#' * min(cell.get('level', 1), 6)} {text}"
    elif cell["cell_type"] == "markdown":
        yield _markdown(text, url)
    else:
        yield _fenced(text, language if cell["cell_type"] == "code" else "")
    for output in cell.get("outputs") or ():
        yield _output(output, url)


def _output(output: dict[str, Any], url: str) -> str:
    if "ename" in output:
        traceback = _joined("\n".join(output.get("traceback") or ()))
        return _fenced(traceback or f"{output['ename']}: {output.get('evalue')}")
    data = output.get("data") or {}
    plain = _joined(data.get("text/plain") or output.get("text"))
    html = _joined(data.get("text/html"))
    rich = _joined(data.get("text/markdown")) or escape(_joined(data.get("text/latex")))
    if rich:
        return _markdown(rich, url)
    has_text = plain and not _OBJECT.fullmatch(plain)
    if html and ("<table" in html or not has_text):
        page = read_html(html, url)
        content = page.whole.content
        if content:
            return content
    if not has_text and any(name.startswith("image/") for name in data):
        return "(A picture is left out.)"
    return _fenced(_OVERWRITTEN.sub("", plain))


def _markdown(text: str, url: str) -> str:
    """An unclosed comment or fence in one cell must not swallow the cells after it."""
    if "<" in text:
        text = read_markdown(text, url).main.content.strip()
    unclosed = (fence for fence in find_fences(text) if fence.end == fence.code_end)
    return "\n".join([text, *(" " * len(fence.indent) + fence.marks for fence in unclosed)])


def _fenced(text: str, language: str = "") -> str:
    return fenced(text, language) if text.strip() else ""


def _joined(text: str | list[str] | None) -> str:
    return _COLOUR.sub("", without_surrogates("".join(text or ""))).strip("\n")
