"""Whether the main text is only the teaser of an article that is behind a paywall or a login.

A teaser ends at a notice or a paywall's box. Text that is stated to be paid for is also one if it
is short, trails off, or has far fewer words than stated.
Cases: paywall-teaser, guard-whole-article.
"""

import re
from bisect import bisect_left
from itertools import takewhile

from odysseus_web_mcp.extract.html.meta.metadata import Metadata
from odysseus_web_mcp.extract.html.walk.blocks import PARAGRAPH, Block, Layout
from odysseus_web_mcp.text.characters import weight

_TEASER_CHARS = 1500  # an article that is stated to be paid for is longer than this
_LONG_TEASER_CHARS = 5000
_MAX_NOTICE_CHARS = 300
_MAX_BOX_CHARS = 1200
_PROSE_CHARS = 80
_REACH = 8  # blocks on either side of the text's end
_BOX_NAME = re.compile(
    r"pay-?(?:wall|gate)|reg(?:istration)?-?wall|(?:content|article|login)[-_]*(?:gate|wall|lock)"
    r"|(?:subscri\w{3,5}|members?|premium)[-_]*(?:only|wall|gate|barrier)|upgrade-cta"
    r"|(?:locked|restricted)[-_]*(?:content|article)|pmpro_content_message|mepr-unauthorized",
    re.IGNORECASE,
)
_NOTICE = re.compile(
    r"(?:(?:log|sign) ?(?:in|up)|subscribe|register|upgrade|create (?:a free|an|your) account"
    r"|become a (?:\w+ )?(?:member|subscriber))(?: \w+){0,4} to (?:(?:continue|keep) reading"
    r"|(?:read|unlock|view|access) (?:the (?:rest|full|whole|entire)|this (?:article|story|post)))"
    r"|to (?:continue reading|keep reading|read the (?:rest|full))[\w ]{0,30}, (?:please |you \w+ "
    r"(?:to )?)?(?:subscribe|log ?in|sign|register)|(?:keep|continue) reading with a"
    r"|(?:article|story|post|content) is (?:only |exclusively )?(?:(?:available|reserved) )?"
    r"(?:only )?(?:for|to) (?:\w+ ){0,2}(?:subscribers|members)|member-only story"
    r"|reached your (?:\w+ ){0,3}limit|weiterlesen mit|um (?:\w+ ){0,3}weiter ?zu ?lesen"
    r"|(?:nur|exklusiv) für abonnent|(?:article|suite) (?:est )?réservée? aux abonnés"
    r"|il vous reste [\d,.]+ ?% de cet article|(?:exclusivo|solo) para (?:suscriptores|assinantes)"
    r"|(?:suscríbete|assine|regístrate) para (?:seguir leyendo|continuar le)"
    r"|riservato agli abbonati|abbonati per (?:continuare|leggere)|alleen voor abonnees"
    r"|verder lezen\W+(?:word|log in|abonneer)"
    r"|(?:유료|구독자?|회원) ?(?:회원 ?)?전용 ?(?:입니다|기사|콘텐츠)"
    r"|только (?:для )?подписчик|(?:有料|会員)(?:会員)?(?:限定|記事)|続きを読むには"
    r"|(?:订阅|登录|付费)后.{0,4}(?:阅读|查看)"
    r"|(?:para (?:seguir|continuar) le\w+|pour (?:lire la suite|continuer)"
    r"|per continuare a leggere)"
    r"[\w ]{0,30},? (?:susc|assin|reg[ií]st|hazte|inicia|abonn|abbon)|abonnez-vous pour lire"
    r"|(?:продолжить чтение|читать дальше|дочитать).{0,30}(?:подпи[сш]|войдите)"
    r"|(?:diesen|ganzen|vollständigen) artikel.{0,30}\babo|nur für (?:zahlende )?mitglieder"
    r"|must be a (?:\w+ )?(?:member|subscriber) to (?:access|read|view) this"
)
_ASKS_SUBSCRIBER = re.compile("already a subscriber|déjà abonné|sie sind bereits abonnent", re.I)


def is_teaser(layout: Layout, kept: list[int], metadata: Metadata) -> bool:
    """Many sites mark an article as paid and send all of it, so that mark alone isn't enough."""
    blocks = layout.blocks
    chars = sum([len(blocks[index].text) for index in kept])
    if chars > _LONG_TEASER_CHARS and not metadata.is_paid:
        return False
    prose = [at for at in kept[-50:] if weight(blocks[at].text) > _PROSE_CHARS]
    if not prose:
        return False
    near_end = range(max(prose[-1] - _REACH, 0), min(prose[-1] + _REACH + 1, len(blocks)))
    notices = [blocks[at] for at in near_end if len(blocks[at].text) < _MAX_NOTICE_CHARS]
    if any(_NOTICE.search(x.text.lower()) and not _is_badge(layout, x) for x in notices):
        return True
    if chars < _TEASER_CHARS and _asks_subscriber(layout, range(prose[0] + 1, near_end.stop)):
        return True
    if metadata.is_paid:
        words = sum([blocks[index].text.count(" ") + 1 for index in kept])
        is_spaced = words > chars / 12  # Chinese, Japanese and Thai have no spaces to count
        stated = metadata.linked_data.word_count()
        if stated and is_spaced:
            return words < 0.7 * stated
        last = blocks[prose[-1]]
        if chars < _TEASER_CHARS or (last.kind == PARAGRAPH and last.text.endswith(("…", "..."))):
            return True
    return chars < _LONG_TEASER_CHARS and _has_paywall_box(layout, near_end)


def _asks_subscriber(layout: Layout, after_opening: range) -> bool:
    """Menus, footers and newsletters ask "Already a subscriber?" too."""
    blocks = layout.blocks[after_opening.start : after_opening.stop]
    asking = next((block for block in blocks if _ASKS_SUBSCRIBER.match(block.text)), None)
    if asking is None or any("newsletter" in block.text.lower() for block in blocks):
        return False
    tags = {layout.elements[at].tag for at in layout.lineage(asking.element, 30)}
    return tags.isdisjoint(("nav", "header", "footer", "aside"))


def _is_badge(layout: Layout, block: Block) -> bool:
    """Whether it follows a link to another article, and so says that that one is paid for."""
    element = layout.elements[block.element]
    parent = layout.elements[element.parent]
    is_teaser_list = "aside" in (element.tag, parent.tag) or element.tag == "li"
    if not (is_teaser_list and block.spots and block.spots[0][0] == 0):
        return False
    return not _NOTICE.match(block.text.lower())


def _has_paywall_box(layout: Layout, near_end: range) -> bool:
    """A box with an offer in it. The same names also wrap paid text that was sent whole."""
    first = bisect_left(layout.elements, near_end.start, lo=2, key=lambda element: element.start)
    for element in takewhile(lambda element: element.start in near_end, layout.elements[first:]):
        if _BOX_NAME.search(element.names):
            inside = layout.blocks_in(element)
            has_button = any(element.start <= at <= element.end for at in layout.controls)
            offers = has_button or any(block.link_chars > len(block.text) / 2 for block in inside)
            if inside and offers and sum(len(block.text) for block in inside) < _MAX_BOX_CHARS:
                return True
    return False
