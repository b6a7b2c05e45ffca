"""Turns the HTML and Markdown that providers leave in titles and snippets into plain text.

HTML goes through the reader of pages, so a raised digit stays raised and hidden text is dropped.
That reader runs only in a worker: the server leaves it any reply that `may_hold_markup`.
"""

import re
from html import escape
from itertools import dropwhile

from odysseus_web_mcp.text.characters import decode_entities

_MAX_FRAGMENT_CHARS = 20_000  # far more than fills a snippet
# How providers mark the query's words. These need no parser.
_HIGHLIGHT = re.compile(r'</?(?:b|strong|em)>|<span class="searchmatch">|</span>')
_MARKUP_START = re.compile(r'<(?!(?:b|strong|em)>|span class=\\?"searchmatch\\?">)[a-zA-Z!]')
_ESCAPED_BRACKET = re.compile(r"\\u003[ce]", re.IGNORECASE)
_TAG = re.compile(r"<(/?)(?:jats:|mml:)?([a-z][\w:-]*+)(\s[^<>]*+|/)?>|<(?=[a-z/?])", re.I)
# What the reader is given for each tag: a snippet has no listings, tables or pictures.
_INLINE_TAGS = """a b i u em strong span mark code kbd samp tt var small big font abbr cite time
    label img scp sc italic bold underline"""
_BLOCK_TAGS = """p div pre li ol ul dl dt dd h1 h2 h3 h4 h5 h6 blockquote table thead tbody tr td th
    section article aside figure figcaption details summary sec title"""
_READ_AS = {
    **dict.fromkeys(_INLINE_TAGS.split(), "span"),
    **dict.fromkeys(_BLOCK_TAGS.split(), "div"),
    **{name: name for name in ("sup", "sub", "s", "del", "strike", "ins", "br", "hr", "math")},
}
_NEVER_SHOWN = ("script", "style", "template", "noscript", "iframe", "svg")
_MAY_HIDE = re.compile(r"\s(?:hidden\b|style\s*=)", re.IGNORECASE)
_LINE_END = "␤"
_MARKDOWN_CODE = re.compile(r"```.*?(?:```|\Z)|`[^`\n]+`", re.DOTALL)
# In Markdown, any other tag is more likely a page's words about HTML.
_HTML_IN_MARKDOWN = re.compile(
    r"<!--|</(?:su[bp]|script|style)>|<[\w-]+\s[^<>]*?(?:hidden|display:\s*none)", re.IGNORECASE
)
_MARKDOWN_LINK = re.compile(
    r'!?\[([^\[\]]*)\]\((?:https?:|[/#.])(?:[^()\s]|\([^()\s]*\))*(?: "[^"]*")?\)'
)
_MARKDOWN_MARKS = re.compile(r"(?<!\S)#{1,6} |```\w*|^ *[*>] |(?<=\d)\\(?=\.)", re.MULTILINE)
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3})(?=[^\s*])([^*]+)(?<=\S)\1(?![\w*])")


def may_hold_markup(body: bytes) -> bool:
    """Whether a JSON reply has any tag but highlights."""
    text = _ESCAPED_BRACKET.sub(lambda found: chr(int(found[0][2:], 16)), body.decode("latin-1"))
    return bool(_MARKUP_START.search(text))


def without_markup(fragment: str) -> str:
    fragment = fragment[:_MAX_FRAGMENT_CHARS]
    if not _MARKUP_START.search(fragment):
        return decode_entities(_HIGHLIGHT.sub("", fragment))
    from odysseus_web_mcp.extract.html.snippet import visible_line

    closed = set(re.findall(r"</([\w:-]+)", fragment.lower()))
    hiding = {name.lower() for _, name, rest in _TAG.findall(fragment) if _MAY_HIDE.search(rest)}
    return visible_line(_TAG.sub(lambda tag: _for_the_reader(tag, closed, hiding), fragment))


def _for_the_reader(tag: re.Match[str], closed: set[str], hiding: set[str]) -> str:
    """The tag, or the same as text where it is none: `Vec<T>`, or "The <script> element"."""
    slash, name, rest = tag[1], (tag[2] or "").lower(), tag[3] or ""
    if name in _NEVER_SHOWN:
        following = tag.string[tag.end() : tag.end() + 1]
        is_tag = name in closed or bool(rest) or following not in " :,.)"
    elif name in _READ_AS:
        is_tag = tag[2].islower() or name in closed or name == "br"  # `Box<B>` is code
    else:
        is_scholarly = tag[0].lstrip("</").startswith(("jats:", "mml:"))
        is_tag = is_scholarly or "math" in closed or name in hiding
    if not name or not is_tag:
        return escape(tag[0])
    if name == "img":
        return " "
    return f"<{slash}{_READ_AS.get(name, name)}{rest}>"


def snippet_of(markdown: str, title: str = "") -> str:
    """Plain text from the start of a page's excerpts, less the title that they often open with."""
    text = markdown[:4000]
    for _ in range(2):  # an image may stand inside a link
        text = _MARKDOWN_LINK.sub(r"\1", text)
    text = _EMPHASIS.sub(r"\2", _MARKDOWN_MARKS.sub("", _without_html(text)))
    lines = ["…" if line.strip() == "..." else line.strip() for line in text.split("\n")]
    rest = dropwhile(lambda line: line in ("", "…", title), lines)
    return " ".join(rest).strip() or " ".join(lines)


def _without_html(markdown: str) -> str:
    if not _HTML_IN_MARKDOWN.search(_MARKDOWN_CODE.sub("", markdown)):
        return markdown
    source = _MARKDOWN_CODE.sub(lambda code: escape(code[0]), markdown)
    # The reader joins lines, and the caller still needs them.
    return without_markup(source.replace("\n", _LINE_END)).replace(_LINE_END, "\n")
