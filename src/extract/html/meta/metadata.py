"""What a page states about itself: title, author, date, and hints of what kind of page it is.

A paper's authors come first (case: citation-authors), then JSON-LD, other <meta> tags, microdata.
"""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser

from odysseus_web_mcp.extract.html.meta.json_ld import LinkedData, join_names, read_linked_data
from odysseus_web_mcp.extract.html.meta.offers import Offer, read_offer
from odysseus_web_mcp.extract.html.walk.visibility import lineage
from odysseus_web_mcp.text.characters import one_line
from odysseus_web_mcp.text.dates import iso_date

_MAX_TITLE = 300
_MAX_AUTHOR = 150
_PAPER_AUTHOR_KEYS = ("citation_author", "bepress_citation_author", "eprints.creators_name")
_PAPER_CREATOR_KEYS = ("dc.creator.personalname", "dc.creator", "dcterms.creator")
_AUTHOR_KEYS = ("author", "article:author", "dc.creator", "dcterms.creator", "parsely-author")
_LISTS_AND_ARTICLES = ("Article", "Posting", "ItemList", "CollectionPage")
_DATE_KEYS = (
    *("article:published_time", "datepublished", "citation_publication_date", "citation_date"),
    *("dc.date.issued", "dcterms.issued", "dc.date", "dcterms.created", "og:published_time"),
    *("date", "pubdate", "publishdate", "publish-date", "publish_date", "parsely-pub-date"),
)
_AUTHOR_MARKUP = '[rel~="author"], [itemprop~="author"], .author-name, .byline .author, .p-author'
_META_NAMES = frozenset({"name", "property", "itemprop", "http-equiv"})
_PRODUCT_MARKUP = '[itemtype$="/Product"], [typeof$="Product"]'
_FREE_MARKUP = '[itemprop~="isAccessibleForFree"], [property$="isAccessibleForFree"]'
_PAID_TEXT = re.compile(r"(?:Article|Posting|Report|Review|CreativeWork|Page|PageElement)$")
_DATE_MARKUP = '[itemprop~="datePublished"], time[pubdate], time.published, time.dt-published'
_BY = re.compile(r"^(?:(?:written|posted) )?by:? ", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Metadata:
    """From <title>, <meta>, JSON-LD and microdata. What a page doesn't state is empty."""

    title: str
    author: str
    published: str
    description: str
    og_type: str
    refresh: str  # the content of <meta http-equiv=refresh>
    linked_data: LinkedData
    offer: Offer
    is_paid: bool  # the page says that only subscribers may read it all

    @property
    def is_article(self) -> bool:
        """Whether the page says that it is a news story or a post."""
        types = self.linked_data.types
        if self.is_thread or "TechArticle" in types:
            return False
        return "article" in self.og_type or any(t.endswith(("Article", "Posting")) for t in types)

    @property
    def is_thread(self) -> bool:
        return not self.linked_data.types.isdisjoint(("DiscussionForumPosting", "QAPage"))

    @property
    def is_for_sale(self) -> bool:
        """Whether its offer is the page's own, not that of something that it lists."""
        is_list = "CollectionPage" in self.linked_data.types or "group" in self.og_type
        return bool(self.offer.prices or self.offer.availability) and not is_list

    @property
    def is_one_product(self) -> bool:
        """Whether the page says that it offers a product, rather than lists or reviews some."""
        is_other = any(name.endswith(_LISTS_AND_ARTICLES) for name in self.linked_data.types)
        if is_other or "article" in self.og_type or "group" in self.og_type:
            return False
        products = [item for item in self.linked_data.items if "Product" in str(item.get("@type"))]
        return "product" in self.og_type or 0 < len(products) < 3


def read_metadata(tree: LexborHTMLParser) -> Metadata:
    stated: dict[str, list[str]] = {}
    for node in tree.tags("meta"):
        attributes = node.attributes
        content = attributes.get("content")
        if content:
            for key in _META_NAMES.intersection(attributes):
                name = (attributes[key] or "").strip().lower()
                prefix = "http-equiv " if key == "http-equiv" else ""
                stated.setdefault(prefix + name, []).append(content)
    meta = {name: values[0] for name, values in stated.items()}
    data = read_linked_data(
        node.text()
        for node in tree.tags("script")
        if "ld+json" in (node.attrs.get("type") or "").lower()
    )
    description = meta.get("description") or meta.get("og:description") or ""
    is_article = any(name.endswith(("Article", "Posting")) for name in data.types)
    has_offer = not is_article or "product" in meta.get("og:type", "")
    return Metadata(
        title=_title(tree, meta, data)[:_MAX_TITLE],
        author=_author(tree, stated, data),
        published=_published(tree, meta, data),
        description=one_line(description[:1000]),
        og_type=meta.get("og:type", "").lower(),
        refresh=meta.get("http-equiv refresh", ""),
        linked_data=data,
        offer=read_offer(data.items, tree.css(_PRODUCT_MARKUP), meta) if has_offer else Offer(),
        is_paid=data.is_paid() or meta.get("article:content_tier") == "locked",
    )


def is_marked_paid(tree: LexborHTMLParser) -> bool:
    """By microdata or RDFa, of a text. A museum or a concert that charges says the same."""
    for node in tree.css(_FREE_MARKUP)[:10]:
        value = node.attrs.get("content") or node.attrs.get("href") or node.text(deep=False)
        scopes = (scope.attrs for scope in lineage(node.parent, 50) if scope.is_element_node)
        kind = next(filter(None, (x.get("itemtype") or x.get("typeof") for x in scopes)), "")
        if value.strip().lower().endswith("false") and (not kind or _PAID_TEXT.search(kind)):
            return True
    return False


def _title(tree: LexborHTMLParser, meta: dict[str, str], data: LinkedData) -> str:
    first = tree.css_first("head > title")  # stops early, where listing them all can't
    titles = [first] if first else tree.tags("title")
    titles = [node for node in titles if node.parent and node.parent.tag != "svg"]
    stated = one_line((titles[0].text() if titles else "")[:2000])
    shared = one_line(meta.get("og:title", "")[:2000])
    return stated or shared or data.first("headline") or data.first("name")


def _author(tree: LexborHTMLParser, stated: dict[str, list[str]], data: LinkedData) -> str:
    def first_list(keys: tuple[str, ...]) -> str:
        lists = (list(filter(None, map(_as_name, stated[key]))) for key in keys if key in stated)
        return next(map(join_names, filter(None, lists)), "")

    if "citation_authors" in stated:
        stated.setdefault("citation_author", stated["citation_authors"][0].split(";"))
    several = tuple(key for key in _PAPER_CREATOR_KEYS if len(stated.get(key, ())) > 1)
    names = first_list(_PAPER_AUTHOR_KEYS + several) or data.author()
    names = names or first_list(_AUTHOR_KEYS + _PAPER_CREATOR_KEYS)
    if names:
        return names
    node = tree.css_first(_AUTHOR_MARKUP)
    if node is None:
        return ""
    node = node.css_first('[itemprop~="name"]') or node
    return _as_name(node.attributes.get("content") or node.text(separator=" "))


def _as_name(stated: str) -> str:
    name = _BY.sub("", one_line(stated[:2000]))
    return "" if len(name) > _MAX_AUTHOR or name.startswith(("http:", "https:")) else name


def _published(tree: LexborHTMLParser, meta: dict[str, str], data: LinkedData) -> str:
    created = data.first("datePosted") or data.first("dateCreated")
    for stated in (data.first("datePublished"), *map(meta.get, _DATE_KEYS), created):
        published = iso_date(stated) if stated else ""
        if published:
            return published
    node = tree.css_first(_DATE_MARKUP)
    if node is None:
        # Among many articles, a date belongs to a teaser or a comment rather than to the page.
        articles = tree.tags("article")
        own = [article for article in articles[:3] if len(articles) == 1 or article.css_first("h1")]
        node = own[0].css_first("time[datetime]") if own else None
    if node is None:
        return ""
    return iso_date(node.attrs.get("datetime") or node.attrs.get("content") or node.text())
