"""Turns an RSS, Atom or RDF feed into a Markdown list of its entries.

Feeds are often not well-formed, so this reads tags rather than XML. It never reads a DTD,
so no custom entity is expanded.
"""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from odysseus_web_mcp.extract.data.base64_data import without_base64
from odysseus_web_mcp.extract.data.cuts import CUT_MARK, as_cut, is_cut_xml
from odysseus_web_mcp.extract.data.hidden import without_hidden_html
from odysseus_web_mcp.extract.positions import with_html_positions, write_positions, write_strikes
from odysseus_web_mcp.markdown.escapes import escape, escape_lines
from odysseus_web_mcp.markdown.marks import link
from odysseus_web_mcp.markdown.writer import Writer
from odysseus_web_mcp.messages.documents import Document, Kind, Link, Quality, Text
from odysseus_web_mcp.text.clipping import abridge
from odysseus_web_mcp.text.dates import iso_date
from odysseus_web_mcp.text.urls import web_url

_TOKEN = re.compile(
    r"<!\[CDATA\[(?P<cdata>.*?)(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|<[!?][^<>]*>"
    r"|<(?P<closing>/)?(?P<name>[A-Za-z_][\w:.-]*)(?P<attributes>[\s/][^<>]*)?>"
    r"|(?P<text>[^<]+|<)",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([\w:-]{1,40})\s*=\s*(?:"([^"]*)"|'([^']*)')""")
# Only with its semicolon, or "?a=1&copy=2" in a sloppy link would lose its parameter.
_ENTITY = re.compile(r"&#?\w{1,32};")
_INLINE_TAG = re.compile(
    r"</?(?:a|b|i|u|em|strong|span|code|small|abbr|su[bp])(?:\s[^<>]*)?>", re.I
)
_STRIKE_TAG = re.compile(r"</?(?:s|del|strike)(?:\s[^<>]*)?>", re.IGNORECASE)
_STRIKE = "␡"  # stands for such a tag until the text is escaped
_TAG = re.compile(r"</?[A-Za-z][\w:-]*(?:[\s/][^<>]*)?>")
_HALF_A_TAG = re.compile(r"<(?:[/!A-Za-z][^<>]*+)?\Z")
_TAGS_BY_ROLE = {
    "title": "title",
    "link": "link",
    "id": "guid id",
    "published": "pubdate published issued dc:date",
    "updated": "updated lastbuilddate",
    "summary": "description summary subtitle media:description",
    "episode": "itunes:summary",
    "teaser": "itunes:subtitle",
    "content": "content content:encoded",
    "author": "dc:creator name",
    "contact": "author",  # an address in RSS; in Atom, what holds the name
}
_ROLES = {tag: role for role, tags in _TAGS_BY_ROLE.items() for tag in tags.split()}
_ENTRIES = ("item", "entry")
_SKIPPED = ("image", "source", "textinput", "contributor")  # their titles are not the feed's
# A product feed may have these only under its own prefix, as in <g:title>.
_PRODUCT_ROLES = {"title": "title", "link": "link", "description": "summary"}
_SHORTENED = 'Entries are shown in short: view "full" has their whole text.'
_MAX_FACTS = 60
_LONGEST_SUMMARY = 400
_LONGEST_TEXT = 1_000_000


@dataclass(slots=True)
class _Entry:
    """An entry, or the feed itself."""

    base: str
    fields: dict[str, str] = field(default_factory=dict)
    facts: list[tuple[str, str]] = field(default_factory=list)  # other elements, such as a price

    def first(self, *roles: str) -> str:
        return next(filter(None, map(self.fields.get, roles)), "")

    def add_fact(self, path: list[str], value: str) -> None:
        label = " ".join(name.rpartition(":")[2] for name in path[-3:])
        if label in _PRODUCT_ROLES and not path[-1].startswith(("media:", "itunes:")):
            self.fields.setdefault(_PRODUCT_ROLES[label], value)
        elif len(self.facts) < _MAX_FACTS:
            self.facts.append((label, value))

    @property
    def is_product(self) -> bool:
        return any("price" in label for label, _ in self.facts)

    @property
    def url(self) -> str:
        return (
            web_url(self.first("link"), self.base)
            or web_url(self.first("id"))
            or web_url(self.first("enclosure"), self.base)
        )

    @property
    def attachment(self) -> str:
        """The address of its sound, video or other file, unless that is the entry's own."""
        target = web_url(self.first("enclosure"), self.base)
        return "" if target == self.url else target

    @property
    def author(self) -> str:
        return _field_text(self.first("author", "contact"))

    @property
    def date(self) -> str:
        return iso_date(self.first("published")) or iso_date(self.first("updated"))


def read_feed(source: str, url: str) -> Document | None:
    """None if it is no feed after all, and is better shown as XML."""
    is_cut = is_cut_xml(source)
    feed, *entries = _parse(source, url)
    entries = [entry for entry in entries if entry.fields or entry.facts]
    title = _field_text(feed.first("title"))
    if not entries and (not title or feed.is_product or len(feed.facts) > 20):
        return None
    links: dict[str, Link] = {}
    for entry in entries:
        target = entry.url
        if target:
            links.setdefault(target, Link(target, _field_text(entry.first("title"))))
        if entry.attachment:
            links.setdefault(entry.attachment, Link(entry.attachment, "Attached file"))
    numbers = {target: number for number, target in enumerate(links)}
    main = _listing(
        feed, entries, numbers, ("summary", "content", "episode", "teaser"), _LONGEST_SUMMARY
    )
    full = _listing(
        feed, entries, numbers, ("content", "summary", "episode", "teaser"), _LONGEST_TEXT
    )
    is_shortened = full.content != main.content
    warnings = [_SHORTENED] if is_shortened else []
    document = Document(
        Kind.FEED,
        Quality.GOOD if entries else Quality.THIN,
        main,
        full if is_shortened else None,
        title=title,
        author=feed.author,
        published=feed.date,
        links=tuple(links.values()),
        warnings=tuple(warnings if entries or is_cut else ["The feed has no entries."]),
    )
    return as_cut(document) if is_cut else document


def second_summaries(source: str) -> Iterator[tuple[str, str, str]]:
    """The title, short summary and whole summary of each entry whose content hides that summary."""
    for entry in _parse(source, "")[1:]:
        if entry.first("content"):
            title, summary = _field_text(entry.first("title")), entry.first("summary")
            yield title, _field_text(summary, _LONGEST_SUMMARY), _field_text(summary, _LONGEST_TEXT)


def _listing(
    feed: _Entry,
    entries: list[_Entry],
    numbers: dict[str, int],
    roles: tuple[str, ...],
    longest: int,
) -> Text:
    title, about = _field_text(feed.first("title")), _field_text(feed.first("summary"))
    writer = Writer()
    if title:
        writer.heading(1, title)
    writer.paragraph(about)
    for entry in entries:
        line, url = _field_text(entry.first("title")) or "Untitled", entry.url
        line = link(line, url) if url else escape_lines(escape(line))
        if url:
            writer.link(numbers[url])
        details = ", ".join(filter(None, (entry.date, entry.author)))
        if details:
            line += f" ({escape(details)})"
        summary = write_strikes(escape(_field_text(entry.first(*roles), longest, _STRIKE)), _STRIKE)
        facts = escape(_facts(entry, with_links=longest == _LONGEST_TEXT))
        attached = link("Attached file", entry.attachment) if entry.attachment else ""
        if attached:
            writer.link(numbers[entry.attachment], len(line))
        texts = (facts, summary, attached if longest == _LONGEST_TEXT else "")
        below = "".join(f"\n  {text}" for text in texts if text)
        writer.add(Text(f"- {line}{escape_lines(below)}"))
    return writer.finish()


def _facts(entry: _Entry, with_links: bool) -> str:
    """A product's price, stock and so on. In a news feed, other elements are only noise."""
    if not entry.is_product and entry.first("title"):
        return ""
    shown = (fact for fact in entry.facts if with_links or not fact[1].startswith("http"))
    return "; ".join(f"{label}: {_field_text(value, 2000)}" for label, value in shown)


def _field_text(markup: str, longest: int = 300, strike_mark: str = " ") -> str:
    """A field's text. Feeds put HTML in their fields, whether or not they say so."""
    if "</" in markup or re.search(r"<(?:br|p|img|hr)\b|<!--", markup, re.IGNORECASE):
        markup = _STRIKE_TAG.sub(strike_mark, with_html_positions(without_hidden_html(markup)))
        markup = _TAG.sub(" ", _INLINE_TAG.sub("", markup))
    return abridge(without_base64(write_positions(_unescape(markup)))[0], longest)


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _parse(source: str, url: str) -> list[_Entry]:
    """The feed's own fields, then its entries."""
    records = [_Entry(url)]
    current = records[0]
    skipped = ""
    is_atom = False
    path: list[str] = []  # the open elements that have no role
    for name, attributes, value in _elements(source):
        if skipped and name.lstrip("/") not in _ENTRIES:
            skipped = "" if name == f"/{skipped}" else skipped
            continue
        skipped = name if name in _SKIPPED and not attributes.endswith("/") else ""
        values = {key: _unescape(a or b) for key, a, b in _ATTRIBUTE.findall(attributes[:10_000])}
        if name in _ENTRIES:
            current = _Entry(records[0].base)
            records.append(current)
        elif name.lstrip("/") in _ENTRIES:
            current = records[0]
        if name in (*_ENTRIES, "feed"):
            current.base = web_url(values.get("xml:base", ""), current.base) or current.base
        is_atom = is_atom or name == "feed"
        _follow_path(path, current, name, attributes, value)
        role = _ROLES.get(name)
        if role and _is_plain_text(role, values.get("type", ""), value, is_atom):
            value = html.escape(value if is_atom else _unescape(value), quote=False)
        if name == "enclosure" or values.get("rel") == "enclosure":
            role, value = "enclosure", values.get("url") or values.get("href", "")
        elif name == "link" and "href" in values:
            value = values["href"] if values.get("rel", "alternate") == "alternate" else ""
        if role and value.strip():
            current.fields.setdefault(role, value.strip())
    return records


def _is_plain_text(role: str, label: str, value: str, is_atom: bool) -> bool:
    """Whether a "<" in a field is only a character. Atom says so; in RSS we have to guess."""
    if role == "title" and not label:
        return is_atom or "</" not in value
    return label in ("text", "text/plain") and role in ("title", "summary", "content")


def _follow_path(path: list[str], entry: _Entry, name: str, attributes: str, text: str) -> None:
    """Tracks the open elements, and keeps the text of one that closes as a fact."""
    if name.lstrip("/") in (*_ENTRIES, "feed", "channel"):
        path.clear()
    elif path and name == f"/{path[-1]}":
        if text.strip():
            entry.add_fact(path, text.strip())
        path.pop()
    elif not (
        name.startswith("/") or attributes.endswith("/") or name in _ROLES or name in _SKIPPED
    ):
        path.append(name)


def _elements(source: str) -> Iterator[tuple[str, str, str]]:
    """Each tag's name (after "/" if it closes) and attributes, with a field's content.

    The closing tag of any other element comes with the text just before it.
    """
    field_name, field_attributes, content = "", "", []
    prefix = None
    loose: list[str] = []
    for token in _TOKEN.finditer(source):
        name = (token["name"] or "").lower()
        if name and prefix is None:  # the root's, as in <atom:feed>
            prefix = name[: name.find(":") + 1]
        name = name.removeprefix(prefix or "")
        attributes = token["attributes"] or ""
        if field_name:
            # A field that was never closed ends where the next one, or its entry, does.
            holds_html = _ROLES[field_name] in ("summary", "content", "episode")
            if not (name == field_name or name in _ENTRIES or (name in _ROLES and not holds_html)):
                content.append(
                    token[0] if name else token["cdata"] or _unescape(token["text"] or "")
                )
                continue
            yield field_name, field_attributes, "".join(content)
            field_name = ""
        if not name:
            loose.append(token["cdata"] or _unescape(token["text"] or ""))
            continue
        text, loose = "".join(loose), []
        if token["closing"]:
            yield f"/{name}", "", text
        elif name in _ROLES and not attributes.endswith("/"):
            field_name, field_attributes, content = name, attributes, []
        else:
            yield name, attributes, ""
    # The source ends inside this field. A part of a link or a date would be a wrong one.
    if _ROLES.get(field_name) in ("title", "summary", "content"):
        yield field_name, field_attributes, _HALF_A_TAG.sub("", "".join(content)) + CUT_MARK
