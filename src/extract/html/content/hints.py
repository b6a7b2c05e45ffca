"""What an element's class, id and tag suggest. These are English in pages of any language."""

import re
from functools import lru_cache, reduce
from operator import or_

_WORDS = {
    "navigation": "nav navbar navigation menu menus submenu megamenu dropdown menubar topbar "
    "toolbar",
    "header": "header masthead banner",
    "footer": "footer contentinfo copyright foot stopka colophon legal disclaimer disclosure",
    "sidebar": "sidebar aside side rail complementary widget widgets secondary",
    "breadcrumb": "breadcrumb breadcrumbs crumbs pagination pager paging prev previous next skip",
    "contents": "toc contents jump",
    "comment": "comment comments disqus respond replies discussion kommentar kommentare "
    "komentarz komentarze comentarios pinglun cmt",
    "review": "review reviews rating ratings stars feedback",
    "testimonial": "testimonial testimonials",
    "related": "related recommended recommendations recommendation similar upsell upsells popular "
    "trending latest recent recently more also recirc cross recommend relate rank ranking hot "
    "tuijian outbrain taboola",
    "share": "share sharing social follow socials",
    "promotion": "ad ads adv reklama werbung advert advertisement promo sponsor sponsored cta "
    "newsletter subscribe subscription signup announcement",
    "overlay": "modal popup dialog overlay drawer tooltip popover flyout offcanvas cookie cookies "
    "consent gdpr",
    "form": "form search login account field input gform select option options cart "
    "minicart checkout shipping wishlist delivery",
    "filter": "filter filters facet facets sort refinement refinements",
    "byline": "byline meta date time published timestamp",
    "author": "author bio avatar user username",
    "tags": "tag tags category categories label badge",
    "caption": "caption credit credits",
    "media": "figure gallery image media video photo",
    "main": "main primary maincontent",
    "article": "article entry story blog articlebody artikel artykul articulo",
    "content": "content body cont inhalt tresc",
    "prose": "prose richtext rich rte wysiwyg markdown editor txt text paragraph copy",
    "post": "post message thread topic answer question reply cooked",
    "signature": "signature reactions actions controls stats profile",
    "quote": "quote blockquote quoted",
    "product": "product pdp products",
    "description": "description desc details detail overview features feature summary intro about "
    "spec specs specification specifications attributes ingredients ingredient "
    "instructions instruction directions preparation steps step",
    "price": "price prices pricing money amount",
    "card": "card cards tile teaser excerpt item",
    "grid": "grid list listing results collection",
    "carousel": "carousel slider swiper slide slick splide",
    "panel": "accordion tab tabs tabpanel collapse collapsible",
    "questions": "faq faqs",
    "title": "title heading headline name",
    "button": "btn button",
    "mobile": "mobile sticky duplicate cloned clone",
    "docs": "doc docs documentation reference api highlight code",
}
_TAGS = "nav header footer aside main article section form figure li blockquote noscript"
_LIKE = {"form": "fieldset select label", "figure": "figcaption", "li": "dd dt"}

HINTS = (*_WORDS, *(f"<{tag}>" for tag in _TAGS.split()))
BIT = {hint: 1 << index for index, hint in enumerate(HINTS)}
TAG_BITS = {tag: BIT[f"<{tag}>"] for tag in _TAGS.split()}
TAG_BITS |= {other: TAG_BITS[tag] for tag, others in _LIKE.items() for other in others.split()}

_WORD_BITS = {word: BIT[hint] for hint, words in _WORDS.items() for word in words.split()}
# Words that are also looked for inside longer ones, such as "commentlist".
_STEM = re.compile(
    "comment(?!ary)|footer|(?<!column)(?<!^row)header|sidebar|related|^review|^nav|nav$|menu|share|social|profile|breadcrumb"
    "|cookie|newsletter|popup|modal|author(?!i)|caption|product|article|content|^post|price|widget"
)
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Classes that describe a state or a taxonomy, such as "has-sidebar" or "tag-cookies".
_NOT_A_NAME = re.compile(r" (?:has|no|with|tag|category|product_cat|product_tag)-\S*")
_LETTERS_ONLY = bytes(byte if bytes([byte]).isalpha() else ord(" ") for byte in range(256))


@lru_cache(maxsize=30_000)
def _word_bits(word: bytes) -> int:
    bits = 0
    for part in map(str.lower, _NAME_WORD.findall(word.decode())):
        if part in _WORD_BITS:
            bits |= _WORD_BITS[part]
        elif len(part) > 6:
            stem = _STEM.search(part)
            bits |= _WORD_BITS[stem[0]] if stem else 0
    return bits


@lru_cache(maxsize=8192)
def name_bits(names: str) -> int:
    """The hints in an element's names. Cached, since pages repeat their classes."""
    words = _NOT_A_NAME.sub("", f" {names}").encode().translate(_LETTERS_ONLY).split()
    return reduce(or_, filter(None, map(_word_bits, words)), 0)
