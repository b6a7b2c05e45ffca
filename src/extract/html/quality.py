"""Whether what was read is the page, or a shell, a wall or nothing."""

import re
from dataclasses import dataclass

from selectolax.lexbor import LexborHTMLParser, LexborNode

from ...messages.documents import Quality
from .blocks import HEADING, IMAGE, Layout
from .characters import weight

_THIN_CHARS = 200
_SHELL_CHARS = 200  # a shell has less text of its own than this
_WALL_CHARS = 1200
_LOGIN_WALL_CHARS = 600

_CHROME_TAGS = frozenset({"nav", "header", "footer", "aside", "noscript", "select"})
_CHROME_NAMES = re.compile(
    r"(?:^|\s)(?:site-)?(?:nav|navbar|navigation|header|footer)(?:\s|$)|cookie"
)
_MOUNT_POINTS = """#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, #react-root, #app-root,
    #application, #mount, #swagger-ui, #redoc, #elm, app-root, redoc, flutter-view, [ng-app], [ng-view],
    [ui-view], [data-reactroot], [data-v-app], [v-cloak], body > div[style*="contents"]"""
_CONTENT_SLOTS = "main, #content, #main, #container, #view, #results, [role=main], [aria-busy=true]"
_ANALYTICS = re.compile(
    r"analytics|gtag|googletagmanager|dataLayer|plausible|matomo|_paq|fathom|umami|hotjar|fbq\("
    r"|goatcounter|cloudflareinsights|adsbygoogle|statcounter|clarity\.ms|email-decode",
    re.IGNORECASE,
)
_LOADING = re.compile(
    r"\W*(?:(?:loading|please wait|one moment|initiali[sz]ing|fetching|chargement|cargando"
    r"|carregando|caricamento|wird geladen|laden|lädt|загрузка)(?:[ ,]+\w+){0,4}"
    r"|読み込み中|(?:正在)?加载中?|載入中|로딩 ?중)\W*",
    re.IGNORECASE,
)
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?:enable|turn on|activ\w+|requires?|needs?|without|habilit\w+|включите)\b.{0,30}javascript"
    r"|javascript.{0,30}(?:required|disabled|enabled?|turned off|not available|aktivier|有効)"
    r"|(?:启用|开启) ?javascript",
    re.IGNORECASE,
)
_TEMPLATE_HOLE = re.compile(r"\{\{[^{}]{1,80}\}\}")
_BOT_CHECK = re.compile(
    r"^(?:just a moment|attention required|access denied|robot check|security check|one more step"
    r"|human verification|client challenge|pardon our interruption|you have been blocked)\W*(?:\||$)"
    r"|checking (?:your browser|if the site connection)|(?:verify|verifying|confirm|prove)"
    r" (?:that )?you(?: are|'re|’re) (?:a human|human|not a (?:ro)?bot)|are you a (?:robot|human)"
    r"|(?:sure|know) you(?:'re|’re| are) not a (?:ro)?bot|unusual traffic from your|press (?:&|and) hold"
    r"|enable javascript and cookies to continue|(?:complete|solve) the (?:captcha|security check)"
    r"|incapsula incident|sorry, you have been blocked|enable js and disable any ad blocker"
    r"|enter the characters you see|performing security verification",
    re.IGNORECASE | re.MULTILINE,
)
_CHALLENGE_MARKUP = """#challenge-form, #challenge-running, #cf-wrapper, #px-captcha, #anubis_challenge,
    [src*="captcha-delivery.com"], iframe[src*="_Incapsula_Resource"], form[action*="captcha" i]"""
_CAPTCHA_WIDGETS = ".g-recaptcha, .h-captcha, .cf-turnstile"
_LOGIN_WALL = re.compile(
    r"(?:(?:log|sign) ?in|subscribe|register|create (?:a free|an) account)(?: or [\w ]{1,20})? to"
    r" (?:continue|view|read|see|access|keep reading|unlock)|(?:must|need to) (?:be )?(?:log|sign)"
    r"(?:ged|ed)? ?in to (?!post|comment|reply|leave|vote)|(?:login|sign-in|authentication) (?:is )?required"
    r"|(?:only available to|is for|reserved for) (?:paid |paying )?(?:subscribers|members)",
    re.IGNORECASE,
)
_CONSENT_WALL = re.compile(
    r"before you continue|(?:we|this (?:web)?site) uses? cookies|we value your privacy"
    r"|accept (?:all )?cookies|consent to (?:the use of )?cookies|your privacy choices"
    r"|wir verwenden cookies|bevor sie (?:zu \w+ weiter|fortfahren)|nous utilisons des cookies",
    re.IGNORECASE,
)
_ABOUT_CONSENT = re.compile("cookie|consent|privacy|accept|reject|partners|daten|continue", re.I)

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
_EMPTY_WARNING = "The page has no readable text. Try view: raw for its source, or another source."
_THIN_WARNING = "The main part of the page is very short. view: full has all of its text."


@dataclass(frozen=True, slots=True)
class Verdict:
    quality: Quality
    warning: str = ""


def own_text(layout: Layout) -> list[str]:
    """The first of the page's text outside menus, links and notices: enough to tell if it has any."""
    is_chrome = [False] * len(layout.elements)
    known = 1
    texts = []
    total = 0
    for block in layout.blocks:
        if block.kind == IMAGE or 2 * block.link_chars > len(block.text):
            continue
        while known <= block.element:
            element = layout.elements[known]
            is_page_wide = element.end - element.start > max(20, 0.5 * len(layout.blocks))
            is_chrome[known] = is_chrome[element.parent] or (
                not is_page_wide
                and element.tag != "body"
                and (element.tag in _CHROME_TAGS or bool(_CHROME_NAMES.search(element.names)))
            )
            known += 1
        if not is_chrome[block.element]:
            texts.append(block.text)
            total += weight(block.text)
            if total > _WALL_CHARS:
                break
    return texts


def find_obstacle(
    tree: LexborHTMLParser, layout: Layout, own: list[str], title: str
) -> Verdict | None:
    """A wall or a script shell in place of the page. Only a page with little text can be one."""
    own_chars = sum(map(weight, own))
    if own_chars > _WALL_CHARS:
        return None
    shown = "\n".join(block.text[:1000] for block in layout.blocks[:300])
    if own_chars + len(layout.hrefs) * 20 < _WALL_CHARS and _is_bot_check(tree, title, shown, own):
        return Verdict(Quality.BLOCKED, _BOT_WARNING)
    if own_chars < _LOGIN_WALL_CHARS and _LOGIN_WALL.search("\n".join(own)):
        return Verdict(Quality.BLOCKED, _LOGIN_WARNING)
    if _is_shell(tree, layout, own, shown):
        return Verdict(Quality.NEEDS_RENDER)
    if _is_login_form(tree, layout, own):
        return Verdict(Quality.BLOCKED, _LOGIN_WARNING)
    if _is_consent_wall(layout, own, shown):
        return Verdict(Quality.BLOCKED, _CONSENT_WARNING)
    return None


def judge_amount(main: str, full: str) -> Verdict:
    if not main:
        return Verdict(Quality.EMPTY, _EMPTY_WARNING)
    if weight(main[:_THIN_CHARS]) >= _THIN_CHARS:
        return Verdict(Quality.GOOD)
    return Verdict(Quality.THIN, _THIN_WARNING if len(full) > len(main) + _THIN_CHARS else "")


def _is_bot_check(tree: LexborHTMLParser, title: str, shown: str, own: list[str]) -> bool:
    if _BOT_CHECK.search(f"{title}\n{shown}") or tree.css_first(_CHALLENGE_MARKUP):
        return True
    is_bare = sum(map(weight, own)) < _SHELL_CHARS and not tree.css_first("textarea, [type=email]")
    return is_bare and tree.css_first(_CAPTCHA_WIDGETS) is not None


def _is_login_form(tree: LexborHTMLParser, layout: Layout, own: list[str]) -> bool:
    if sum(map(weight, own)) >= 300 or len(layout.hrefs) > 40:
        return False
    is_prose = any(weight(text) > 120 for text in own)
    return not is_prose and tree.css_first("input[type=password]") is not None


def _is_consent_wall(layout: Layout, own: list[str], shown: str) -> bool:
    if len(layout.hrefs) > 30 or not _CONSENT_WALL.search(shown):
        return False
    about = sum(weight(text) for text in own if _ABOUT_CONSENT.search(text))
    other = sum(map(weight, own)) - about
    asks = re.search("accept|agree|akzeptier|zustimm", shown, re.IGNORECASE) is not None
    return asks and (other < 20 or (about > 3 * other and other < 150 and len(own) > 2))


def _is_shell(tree: LexborHTMLParser, layout: Layout, own: list[str], shown: str) -> bool:
    scripts = [
        node
        for node in tree.tags("script")
        if not re.search("json|template|math", node.attributes.get("type") or "")
    ]
    notices = [
        text for text in own if _LOADING.fullmatch(text[:80]) or _ASKS_FOR_SCRIPTS.search(text)
    ]
    said = [_TEMPLATE_HOLE.sub("", text) for text in own if text not in notices]
    said_chars = sum(map(weight, said))
    if said_chars >= _SHELL_CHARS or _is_list_of_links(layout):
        return False
    if not scripts:
        return said_chars == 0 and _ASKS_FOR_SCRIPTS.search(shown) is not None
    if notices or len(_TEMPLATE_HOLE.findall("\n".join(own))) > 1:
        return True
    if all(
        _ANALYTICS.search(f"{node.attributes.get('src')} {node.text()[:2000]}") for node in scripts
    ):
        return False
    if any(_is_vacant(node) for node in tree.css(_MOUNT_POINTS)[:10]):
        return True
    headings = sum(weight(block.text) for block in layout.blocks if block.kind == HEADING)
    if said_chars - headings < 60 and (
        _ASKS_FOR_SCRIPTS.search(shown) or any(map(_is_vacant, tree.css(_CONTENT_SLOTS)[:10]))
    ):
        return True
    if said_chars <= headings and any(map(_is_vacant, tree.css("div[id], ul[id], tbody")[:10])):
        return True
    return said_chars == 0 and not any(
        block.link_chars for block in layout.blocks[:1] if len(layout.blocks) > 3
    )


def _is_list_of_links(layout: Layout) -> bool:
    """An index says all it has to say in links, and they are longer than a menu's."""
    return sum(block.link_chars > 35 for block in layout.blocks) >= 8


def _is_vacant(node: LexborNode) -> bool:
    return not any(
        part.tag == "-text"
        and not part.is_empty_text_node
        and part.parent is not None
        and part.parent.tag not in ("script", "style", "noscript")
        for part in node.traverse(include_text=True)
    )
