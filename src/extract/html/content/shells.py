"""Whether a page with little text is waiting for its scripts to write the rest."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from odysseus_web_mcp.extract.html.dom.blocks import HEADING, Layout
from odysseus_web_mcp.text.characters import weight

_SHELL_CHARS = 200  # a shell says less than this, outside its menus
_TAGLINE_CHARS = 60

_MOUNT_POINTS = """#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, #react-root,
    #app-root, #application, #mount, #swagger-ui, #redoc, #elm, app-root, redoc, flutter-view,
    [ng-app], [ng-view], [ui-view], [data-reactroot], [v-cloak], body > div[style*="contents"]"""
_CONTENT_SLOTS = """main, #content, #main, #container, #view, #results, [role=main],
    [aria-busy=true], .spinner, .skeleton, .loader"""
_NOT_A_PROGRAM = re.compile("json|template|math")
_ANALYTICS = re.compile(
    r"analytics|gtag|googletagmanager|dataLayer|plausible|matomo|_paq|fathom|umami|hotjar|fbq\("
    r"|goatcounter|cloudflareinsights|adsbygoogle|statcounter|clarity\.ms|email-decode",
    re.IGNORECASE,
)
_LOADING = re.compile(
    r"\W*(?:(?:loading|please wait|one moment|initiali[sz]ing|fetching|chargement|cargando"
    r"|carregando|caricamento|wird geladen|laden|lädt|загрузка)"
    r"(?:(?:[ ,]+\w+){1,5}(?= ?(?:…|\.\.))|[ ,.…]+please wait)?"
    r"|読み込み中|(?:正在)?加载中?|載入中|로딩 ?중)\W*",
    re.IGNORECASE,
)
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?:enable|turn on|activ\w+|requires?|needs?|without|habilit\w+|включите)\b.{0,30}javascript"
    r"|javascript.{0,30}(?:required|disabled|enabled?|turned off|not available|aktivier|有効)"
    r"|(?:启用|开启) ?javascript",
    re.IGNORECASE,
)
# An inline script that leaves the page as soon as it runs, or after a timer.
_REDIRECTS = re.compile(
    r" (?:[^{]|setTimeout[^{]{0,40}\{){0,300}?"
    r"\blocation(?:(?:\.href)?\s*=(?!=)|\.(?:replace|assign)\()"
)
_PLACEHOLDER = re.compile(r"\{\{[^{}`]{1,80}\}\}")


def is_shell(tree: LexborHTMLParser, layout: Layout, own: list[str], shown: str) -> bool:
    """`own` is the text outside menus and links; `shown` is all of it, <noscript> included."""
    said = [text for text in own if not _is_notice(text)]
    said_chars = sum(weight(_PLACEHOLDER.sub("", text)) for text in said)
    is_index = sum(block.link_chars > 35 for block in layout.blocks) >= 8  # longer than a menu's
    if said_chars >= _SHELL_CHARS or is_index:
        return False
    asks = _ASKS_FOR_SCRIPTS.search(shown) is not None
    scripts = [
        f"{node.attributes.get('src') or ''} {node.text()[:2000]}"
        for node in tree.tags("script")
        if not _NOT_A_PROGRAM.search(node.attributes.get("type") or "")
    ]
    if not scripts:
        return asks and said_chars == 0
    if len(said) < len(own) or sum("{{" in text and "`" not in text for text in said) > 1:
        return True
    mounts = [_is_empty(node) for node in tree.css(_MOUNT_POINTS)[:10]]
    if mounts and all(mounts):
        return True
    if all(map(_ANALYTICS.search, scripts)):
        return False
    if said_chars < _TAGLINE_CHARS and any(map(_REDIRECTS.match, scripts)):
        return True
    headings = sum(weight(block.text) for block in layout.blocks if block.kind == HEADING)
    if said_chars - headings >= _TAGLINE_CHARS:
        return False
    if said_chars == 0 or _has_empty(tree, _CONTENT_SLOTS):
        return True
    if mounts:  # and it has been filled
        return False
    return asks or (said_chars <= headings and _has_empty(tree, "div[id], ul[id], tbody"))


def _is_notice(text: str) -> bool:
    return len(text) < 250 and bool(_LOADING.fullmatch(text) or _ASKS_FOR_SCRIPTS.search(text))


def _has_empty(tree: LexborHTMLParser, selector: str) -> bool:
    return any(map(_is_empty, tree.css(selector)[:10]))


def _is_empty(node: LexborNode) -> bool:
    holders = (part for part in node.traverse() if part.tag not in ("script", "style", "noscript"))
    return not any(part.text(deep=False, strip=True) for part in holders)
