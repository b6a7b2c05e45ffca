"""Finds a page's article in its framework's data, and writes it as HTML. Case: payload-next.

A text is HTML, Markdown or plain words under a key such as `body`, or a tree of rich text or of
React's elements. The article is the text that stands beside the page's title. In a shell it may
also be one that is far the longest, if it is long or has the title's words. A wrong text is worse
than none, since the browser is then not tried: so notices, translations and teasers are passed
over.
"""

import re
from html import escape
from typing import Any, NamedTuple

import pyromark
from selectolax.lexbor import LexborHTMLParser

from odysseus_web_mcp.extract.html.meta.script_data import read_script_data
from odysseus_web_mcp.text.characters import weight, without_surrogates

MIN_ARTICLE_CHARS = 250
_TEXT_KEY = re.compile(
    "body|content|text|html|article|markdown|^mdx?$|story|paragraphs|blocks|rendered|sections", re.I
)
_OTHER_KEY = re.compile(
    r"cookie|consent|gdpr|legal|privacy|terms|disclaimer|i18n|locale|translat|messages|dictionar"
    r"|related|recommend|popular|trending|comments|footer|menu|^nav|banner|modal|newsletter|promo"
    r"|paywall|notfound|error|author|excerpt|teaser|css|style|script$|svg|draft|prompt"
    r"|shipping|returns|polic[yi]|warranty",
    re.IGNORECASE,
)
_TITLE_KEYS = ("title", "headline", "heading", "name")
_KIND_KEYS = ("tag", "style", "nodeType", "type", "_type", "__typename")
_CHILD_KEYS = ("children", "content", "blocks", "items", "data", "html", "text", "value", "body")
# The first that a node's kind matches, in lower case.
_TAGS = (
    (re.compile(r"^h[1-6]$|^(?:p|[uo]l|li|pre|code|table|t[rdh]|su[bp]|del|br)$"), ""),
    (re.compile("head"), "h2"),
    (re.compile("list.?item"), "li"),
    (re.compile("list"), "ul"),
    (re.compile("quote"), "blockquote"),
    (re.compile("code"), "pre"),
    (re.compile("paragraph|normal|^block$"), "p"),
)
_REACT_TAG = re.compile("[a-z][a-z0-9]{0,12}")
_UNREAD_TAGS = frozenset({"script", "style", "nav", "footer", "aside", "head", "svg", "template"})
_MARKUP = re.compile(r"</(?:p|div|li|h\d|a|b|i|strong|em|span)>|<br", re.IGNORECASE)
_STARTS_AS_MARKUP = re.compile(r"\s*<[a-zA-Z!]")
_TAG = re.compile(r"<[^<>]*>")
_SENTENCE_END = re.compile(r"[^\W\d][.!?](?:\s|$)|[。！？।؟]")
_H1 = re.compile(r"<h1[^<>]*>([^<]{1,300})")
_LONG_CHARS = 1500  # longer than a notice on shipping or returns
_MAX_DEPTH = 60
_MAX_STEPS = 500_000


class _Text(NamedTuple):
    html: str
    chars: int
    title: str  # the nearest around it


def carried_article(tree: LexborHTMLParser, page_title: str, is_shell: bool) -> str:
    search = _Search()
    search.visit(read_script_data(tree), "", "", 0)
    texts = sorted(search.texts.values(), key=lambda text: -text.chars)
    titled = [text for text in texts if _is_same_title(text.title, page_title)]
    if titled:
        # Short texts of like length are a page's tabs or fields, and none is the page.
        is_piece = titled[0].chars < min(_LONG_CHARS, sum(text.chars for text in titled[1:]))
        return titled[0].html if titled[0].chars > texts[0].chars / 4 and not is_piece else ""
    if not texts or not is_shell or (len(texts) > 1 and texts[0].chars < 2 * texts[1].chars):
        return ""
    # A shell's title is often only the site's name.
    is_another = texts[0].title and (len(texts) > 1 or len(page_title.split()) > 4)
    is_on_topic = texts[0].chars > _LONG_CHARS or _has_words_of(page_title, texts[0].html)
    return texts[0].html if is_on_topic and not is_another else ""


def _has_words_of(title: str, text: str) -> bool:
    """Half of the title's longer words, without the site's name after it."""
    words, text = re.findall(r"\w{4,}", re.split(r" [-–—|·] ", title.lower())[0]), text.lower()
    return len(words) > 1 and 2 * sum(word in text for word in words) >= len(words)


def _is_same_title(title: str, page_title: str) -> bool:
    words, page_words = (set(re.findall(r"\w+", x[:300].lower())) for x in (title, page_title))
    if weight(title) > 10 and title in page_title:
        return True
    return len(words & page_words) > 0.6 * len(words) and 3 * len(words) >= len(page_words)


class _Search:
    """Gathers the texts in some data. Values may be shared, so its steps are counted."""

    def __init__(self) -> None:
        self.texts: dict[str, _Text] = {}
        self._steps = 0

    def _may_go_on(self, value: Any, depth: int) -> bool:
        self._steps += 1 + (len(value) // 20 if isinstance(value, str) else 0)
        return depth < _MAX_DEPTH and self._steps < _MAX_STEPS

    def visit(self, value: Any, key: str, title: str, depth: int) -> None:
        if not value or not self._may_go_on(value, depth):
            return
        is_text = _TEXT_KEY.search(key[:60]) or _is_element(value)
        if isinstance(value, str):
            if weight(value[:MIN_ARTICLE_CHARS]) >= MIN_ARTICLE_CHARS:
                self._keep(_string_html(value) if is_text or "</p>" in value else "", title)
        elif is_text and self._keep(self._html(value, depth, is_inline=False), title):
            return
        elif isinstance(value, list):
            for inner in value:
                self.visit(inner, "", title, depth + 1)
        elif isinstance(value, dict):
            titles = (value.get(name) for name in _TITLE_KEYS)
            stated = (x.get("rendered") if isinstance(x, dict) else x for x in titles)
            title = next((x for x in stated if x and isinstance(x, str)), title)
            for name, inner in value.items():
                if len(name) > 30 or not _OTHER_KEY.search(name):
                    self.visit(inner, name, title, depth + 1)

    def _keep(self, html: str, title: str) -> bool:
        words = " ".join(_TAG.sub(" ", html).split())
        chars = weight(words)
        is_prose = chars >= MIN_ARTICLE_CHARS and len(_SENTENCE_END.findall(words)) > 1
        if is_prose and not words.startswith(("{", "[{", "function", "(function")):
            heading = _H1.search(html)
            self.texts.setdefault(words[:200], _Text(html, chars, heading[1] if heading else title))
            return True
        return False

    def _html(self, value: Any, depth: int, is_inline: bool) -> str:
        if not self._may_go_on(value, depth):
            return ""
        if isinstance(value, str):
            return escape(value) if is_inline else _string_html(value)
        if _is_element(value):
            return self._element(value[1], value[3], depth)
        if isinstance(value, list):
            return "".join([self._html(inner, depth + 1, is_inline) for inner in value])
        if isinstance(value, dict):
            return self._node(value, depth, is_inline)
        return str(value) if is_inline and type(value) in (int, float) else ""

    def _element(self, tag: Any, props: dict[str, Any], depth: int) -> str:
        """React's. A component of the page's own stands for its children."""
        raw = props.get("dangerouslySetInnerHTML")
        if not (isinstance(tag, str) and _REACT_TAG.fullmatch(tag)):
            tag = "a" if "href" in props else "span"
        if tag in _UNREAD_TAGS or props.get("hidden"):
            return ""
        inside = self._html(props.get("children"), depth + 1, is_inline=True)
        if isinstance(raw, dict) and isinstance(raw.get("__html"), str):
            inside = raw["__html"] if self._may_go_on(raw["__html"], depth) else ""
        stated = {"class": props.get("className"), "href": props.get("href")}
        if isinstance(props.get("style"), dict):
            rules = [
                f"{re.sub('(?=[A-Z])', '-', k)}:{v}"
                for k, v in props["style"].items()
                if isinstance(v, str | int | float)
            ]
            stated["style"] = ";".join(rules)
        pairs = [f' {k}="{escape(v[:2000])}"' for k, v in stated.items() if isinstance(v, str)]
        return f"<{tag}{''.join(pairs)}>{inside}</{tag}>".removesuffix("</br>")

    def _node(self, node: dict[str, Any], depth: int, is_inline: bool) -> str:
        """Rich text, as content management systems keep it."""
        if "slug" in node or "headline" in node or ("title" in node and "url" in node):
            return ""  # a document of its own
        kinds = (node.get(key) for key in _KIND_KEYS)
        kind = next((x.lower()[:40] for x in kinds if x and isinstance(x, str)), "")
        if _OTHER_KEY.search(kind):
            return ""
        tag = next((name or kind for pattern, name in _TAGS if pattern.search(kind)), "")
        inner = next(filter(None, map(node.get, _CHILD_KEYS)), None)
        if isinstance(inner, str) and tag != "pre" and _MARKUP.search(inner):
            inside = inner if self._may_go_on(inner, depth) else ""
        elif tag == "ul" and isinstance(inner, list):
            items = [self._html(item, depth + 1, is_inline=True) for item in inner]
            inside = "".join([x if x.startswith("<li>") else f"<li>{x}</li>" for x in items])
        else:
            inside = self._html(inner, depth + 1, is_inline or bool(tag))
        return f"<{tag}>{inside}</{tag}>" if tag else inside


def _is_element(value: Any) -> bool:
    is_row = isinstance(value, list) and len(value) > 3
    return is_row and value[0] == "$" and isinstance(value[3], dict)


def _string_html(text: str) -> str:
    """Plain text reads well as Markdown, once each of its lines is a paragraph."""
    if _STARTS_AS_MARKUP.match(text):
        return text
    if "\n\n" not in text:
        text = text.replace("\n", "\n\n")
    return pyromark.html(without_surrogates(text), options=pyromark.Options.ENABLE_TABLES)
