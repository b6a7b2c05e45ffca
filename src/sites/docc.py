"""DocC's JSON, which Apple's documentation is built from, as HTML."""

from collections.abc import Iterator
from html import escape

from odysseus_web_mcp.sites.spec import bullets, link
from odysseus_web_mcp.text.tolerant import Json

_DEEPEST = 40
_TAGS = {"paragraph": "p", "strikethrough": "del", "superscript": "sup", "subscript": "sub"}
_TAGS |= {"unorderedList": "ul", "orderedList": "ol", "aside": "blockquote", "termList": "dl"}
# Where a node of any type may keep its children.
_CHILDREN = ("inlineContent", "content", "term", "definition", "columns", "tabs", "parameters")
_LISTS = {"topicSections": "Topics", "relationshipsSections": "Relationships"}
_LISTS |= {"seeAlsoSections": "See also"}


def html_of(page: Json) -> str:
    """Empty if the page has no text in a shape that we know."""
    writer = _Writer(page["references"])
    parts = [writer.html(page["deprecationSummary"]), writer.html(page["abstract"])]
    parts += map(writer.section, page["primaryContentSections"])
    for key, heading in _LISTS.items():
        parts += [f"<h2>{heading}</h2>"] if page[key] else []
        for group in page[key]:
            parts.append(f"<h3>{escape(group['title'].text)}</h3>")
            parts.append(writer.links(group["identifiers"]))
    return "".join(f"<div>{part}</div>" for part in parts if part)


class _Writer:
    def __init__(self, references: Json) -> None:
        self._references = references

    def section(self, section: Json) -> str:
        code = ("".join(t["text"].text for t in each["tokens"]) for each in section["declarations"])
        heading = "<h2>Parameters</h2>" if section["parameters"] else ""
        return "".join(f"<pre>{escape(each)}</pre>" for each in code) + heading + self.html(section)

    def links(self, identifiers: Json) -> str:
        # Only an abstract's own words: one that referred to itself would never end.
        return bullets(
            f"{self._link(each)} "
            + escape(
                "".join(
                    part["text"].text or part["code"].text or self._title(part["identifier"])
                    for part in self._references[each.text]["abstract"]
                )
            )
            for each in identifiers
        )

    def html(self, node: Json, depth: int = 0) -> str:
        return "".join(self._parts(node, depth + 1)) if node and depth < _DEEPEST else ""

    def _title(self, identifier: Json) -> str:
        return self._references[identifier.text]["title"].text[:300]

    def _link(self, identifier: Json, words: str = "") -> str:
        url = self._references[identifier.text]["url"].text[:2000]
        return link(url, words or self._title(identifier))

    def _parts(self, node: Json, depth: int) -> Iterator[str]:
        kind = node["type"].text
        if node.is_list:
            yield from (self.html(each, depth) for each in node)
        elif kind == "heading":
            level = min(max(node["level"].number or 2, 2), 6)
            anchor, words = escape(node["anchor"].text), escape(node["text"].text)
            yield f'<h{level} id="{anchor}">{words}</h{level}>'
        elif kind == "codeVoice":
            yield f"<code>{escape(node['code'].text)}</code>"
        elif kind == "codeListing":
            code = escape("\n".join(line.text for line in node["code"]))
            yield f'<pre><code class="language-{escape(node["syntax"].text)}">{code}</code></pre>'
        elif kind == "reference":
            yield self._link(node["identifier"], node["overridingTitle"].text)
        elif kind == "links":
            yield self.links(node["items"])
        elif kind == "table":
            yield "<table>"
            for number, row in enumerate(node["rows"]):
                cell = "th" if number == 0 and node["header"].text in ("row", "both") else "td"
                yield "<tr>" + "".join(f"<{cell}>{self.html(each, depth)}</{cell}>" for each in row)
            yield "</table>"
        else:
            tag = _TAGS.get(kind, "span")
            label = node["name"].text or node["title"].text or node["style"].text.title()
            yield f"<{tag}>" + (label and f"<p>{escape(label)}:</p>") + escape(node["text"].text)
            yield from (self.html(node[key], depth) for key in _CHILDREN)
            yield from (f"<li>{self.html(each, depth)}</li>" for each in node["items"])
            yield f"</{tag}>"
