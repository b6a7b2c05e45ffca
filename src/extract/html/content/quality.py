"""Whether what was read is the page, a part of it, a wall such as a login, or nothing.

Only a page with little text outside its menus can be a wall or a shell. A good page gets a warning
if over 12% of its content is expected to be left out, or half as much prose as was kept.
"""

import re
from dataclasses import dataclass, replace

from selectolax.lexbor import LexborHTMLParser

from odysseus_web_mcp.extract.html.content.bot_checks import is_bot_check
from odysseus_web_mcp.extract.html.content.not_found import is_not_found
from odysseus_web_mcp.extract.html.content.paywalls import is_teaser
from odysseus_web_mcp.extract.html.content.shells import is_shell, lacks_scripted_part
from odysseus_web_mcp.extract.html.meta.metadata import Metadata, is_marked_paid
from odysseus_web_mcp.extract.html.walk.blocks import IMAGE, Layout
from odysseus_web_mcp.messages.documents import LEFT_OUT_WARNING, THIN_WARNING, Quality
from odysseus_web_mcp.text.characters import weight

_THIN_CHARS = 200
_WALL_CHARS = 1200
_NOTICE_CHARS = 600
_TEASER_CHARS = 120
_TEASER_BLOCKS = 8
_MAX_LEFT_OUT = 0.12  # this catches most large losses and few whole pages

_BOILERPLATE_TAGS = frozenset({"nav", "header", "footer", "aside", "select"})
_BOILERPLATE = re.compile(r"cookie|(?<!\S)(?:site-)?(?:nav|navbar|navigation|header|footer)(?!\S)")
_LOGIN_WALL = re.compile(
    r"(?:(?:log|sign) ?in|subscribe|register|create (?:a free|an) account)(?: or [\w ]{1,20})? to"
    r" (?:continue|view|read|see|access|keep reading|unlock)(?![\w ]{0,15}(?:comment|pric|repl))"
    r"|(?:must|need to) (?:be )?(?:log|sign)"
    r"(?:ged|ed)? ?in to (?!post|comment|reply|leave|vote)"
    r"|(?:login|sign-in|authentication) (?:is )?required"
    r"|(?:only available to|is for|reserved for) (?:paid |paying )?(?:subscribers|members)",
    re.IGNORECASE,
)
_CONSENT_WALL = re.compile(
    r"before you continue|(?:we|this (?:web)?site) uses? cookies|we value your privacy"
    r"|accept (?:all )?cookies|consent to (?:the use of )?cookies|your privacy choices"
    r"|wir verwenden cookies|bevor sie (?:zu \w+ weiter|fortfahren)|nous utilisons des cookies"
    r"|partner verwenden cookies|partenaires utilisons des cookies|u(?:s|tiliz)amos cookies",
    re.IGNORECASE,
)
_ABOUT_CONSENT = re.compile(
    "cookie|consent|privacy|accept|reject|partner|daten|continue|zustimm|akzept|acept", re.I
)

_BOT_WARNING = (
    "The site answered with a bot check, not the page. Try another source or an archived copy."
)
_LOGIN_WARNING = (
    "The page is behind a login or subscription wall, and web_fetch can't sign in. "
    "Try another source, or ask the user for the text."
)
_CONSENT_WARNING = (
    "The site answered with a cookie-consent wall, not the page. Try another source for it."
)
_TEASER_WARNING = (
    "This is only the start of the text: the rest is behind a subscription or login. "
    "Try another source, or ask the user for the text."
)
_SCRIPT_WARNING = "A part of this page is filled in by a script, and is missing here."
_NOT_FOUND_WARNING = "The site says that this page doesn't exist. Check the URL, or search for it."
_EMPTY_WARNING = "The page has no readable text. Try view: raw for its source, or another source."
_EMBEDS_WARNING = "The text may be in a frame. view: links lists the embedded documents."


@dataclass(frozen=True, slots=True)
class Verdict:
    """A page's quality, and the warning that explains it."""

    quality: Quality
    warning: str = ""
    needs_script: bool = False  # a browser may get more


def own_text(layout: Layout) -> list[str]:
    """The page's text outside menus, links and notices, or enough to tell that it has plenty."""
    is_boilerplate = {0: False}  # by element
    texts = []
    total = 0
    for block in layout.blocks:
        if block.kind == IMAGE or 2 * block.link_chars > len(block.text):
            continue
        if not _is_in_boilerplate(layout, block.element, is_boilerplate):
            texts.append(block.text)
            total += weight(block.text)
            if total > _WALL_CHARS:
                break
    return texts


def _is_in_boilerplate(layout: Layout, index: int, known: dict[int, bool]) -> bool:
    unknown = []
    while index not in known:
        unknown.append(index)
        index = layout.elements[index].parent
    inside = known[index]
    page_wide = max(20, 0.5 * len(layout.blocks))
    for index in reversed(unknown):
        element = layout.elements[index]
        if not inside and element.end - element.start <= page_wide and element.tag != "body":
            inside = element.tag in _BOILERPLATE_TAGS or bool(_BOILERPLATE.search(element.names))
        known[index] = inside
    return inside


def find_obstacle(
    tree: LexborHTMLParser, layout: Layout, own: list[str], title: str
) -> Verdict | None:
    """A wall or a script shell in place of the page. Only a page with little text can be one."""
    own_chars = sum(map(weight, own))
    # Anubis explains itself at length, and has this script on its challenge alone.
    if own_chars <= 5 * _WALL_CHARS and tree.css_first("script#anubis_challenge"):
        return Verdict(Quality.BLOCKED, _BOT_WARNING, needs_script=True)
    if own_chars > _WALL_CHARS:
        return None
    noscripts = [node.text()[:1000] for node in tree.tags("noscript")[:10]]
    shown = "\n".join([*noscripts, *(block.text[:1000] for block in layout.blocks[:300])])
    if is_bot_check(tree, layout, title, shown, own_chars):
        return Verdict(Quality.BLOCKED, _BOT_WARNING, needs_script=True)
    notice = _LOGIN_WALL.search("\n".join(own))
    if notice and own_chars < _NOTICE_CHARS:
        before = notice.string[: notice.start()].split("\n")[:-1]
        if any(weight(text) > _TEASER_CHARS for text in before):
            return Verdict(Quality.PARTIAL, _TEASER_WARNING)
        return Verdict(Quality.BLOCKED, _LOGIN_WARNING)
    if _is_login_form(tree, layout, own):
        return Verdict(Quality.BLOCKED, _LOGIN_WARNING)
    if is_shell(tree, layout, own, shown):
        return Verdict(Quality.NEEDS_RENDER, needs_script=True)
    if _is_consent_wall(layout, own, shown):
        return Verdict(Quality.BLOCKED, _CONSENT_WARNING)
    return None


def judge_main(
    tree: LexborHTMLParser,
    layout: Layout,
    kept: list[int],
    metadata: Metadata,
    obstacle: Verdict | None,
) -> Verdict | None:
    """An error page, or a main text that is only a part of what the page is for.

    Otherwise `obstacle` stands. An app's shell may have an error's title until its script runs.
    """
    has_text = obstacle is None or any(layout.blocks[index].level for index in kept)
    is_wall = obstacle is not None and obstacle.quality is Quality.BLOCKED
    if has_text and not is_wall and is_not_found(layout, kept, metadata, tree):
        return Verdict(Quality.NOT_FOUND, _NOT_FOUND_WARNING)
    if obstacle:
        return obstacle
    if len(kept) < _TEASER_BLOCKS and is_marked_paid(tree):
        metadata = replace(metadata, is_paid=True)
    if is_teaser(layout, kept, metadata):
        return Verdict(Quality.PARTIAL, _TEASER_WARNING)
    # Shops load offers and reviews late, around a product that is described in full.
    if not metadata.is_one_product and lacks_scripted_part(tree, layout, kept):
        return Verdict(Quality.PARTIAL, _SCRIPT_WARNING, needs_script=True)
    return None


def judge_amount(main: str, full: str, embeds: bool, left_out: float) -> Verdict:
    """`left_out` is the share of the page's content that `main` is expected to lack."""
    if not main:
        return Verdict(Quality.EMPTY, _EMBEDS_WARNING if embeds else _EMPTY_WARNING)
    has_more = len(full) > len(main) + _THIN_CHARS
    if weight(main[:_THIN_CHARS]) >= _THIN_CHARS:
        is_much = left_out > _MAX_LEFT_OUT and has_more
        return Verdict(Quality.GOOD, LEFT_OUT_WARNING if is_much else "")
    advice = (THIN_WARNING if has_more else "", _EMBEDS_WARNING if embeds else "")
    return Verdict(Quality.THIN, " ".join(advice).strip())


def _is_login_form(tree: LexborHTMLParser, layout: Layout, own: list[str]) -> bool:
    if sum(map(weight, own)) >= 300 or len(layout.hrefs) > 40 or any(weight(t) > 120 for t in own):
        return False
    # Apps keep a hidden form ready for password managers; menus and sidebars have small ones.
    aside = ':is(nav, header, aside, [hidden], [style*="none"], [id*="hidden"]) [type=password]'
    return len(tree.css("[type=password]")) > len(tree.css(aside))


def _is_consent_wall(layout: Layout, own: list[str], shown: str) -> bool:
    if len(layout.hrefs) > 30 or not _CONSENT_WALL.search(shown):
        return False
    about = sum(weight(text) for text in own if _ABOUT_CONSENT.search(text))
    other = sum(map(weight, own)) - about
    asks = re.search("acc?ept|agree|akzeptier|zustimm", shown, re.IGNORECASE) is not None
    return asks and (other == 0 or (about > 3 * other and other < 150 and len(own) > 2))
