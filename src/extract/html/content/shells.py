"""Whether a page is waiting for its scripts to write all of its text, or the main part of it.

A shell has scripts other than analytics, and an empty mount point, a notice or no text. A gap is a
table without rows, a loading notice, a spinner, or an empty box that a script names. Gaps in
comments, forms and advertisements don't count. Case: partly-scripted.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from odysseus_web_mcp.extract.html.walk.blocks import HEADING, PARAGRAPH, TABLE, Block, Layout
from odysseus_web_mcp.extract.html.walk.visibility import hides_itself, lineage, own_texts
from odysseus_web_mcp.text.characters import weight

_SHELL_CHARS = 200  # a shell says less than this, outside its menus
_TAGLINE_CHARS = 60
_INTRODUCTION_CHARS = 1500  # with more text, what a script adds is seldom the point of the page
_TABLE_INTRODUCTION_CHARS = 4000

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
    r"|(?:\w+ ){1,3}(?:wird|werden) geladen(?= ?(?:…|\.\.))|\w{0,10}読み込(?:み中|んでいます)"
    r"|正在加载\w{0,6}|\w{0,6}加载中|加载|載入中|로딩 ?중)\W*",
    re.IGNORECASE,
)
_ASKS_FOR_SCRIPTS = re.compile(
    r"(?:enable|turn on|activ\w+|requires?|needs?|without|habilit\w+|включите"
    r"|benötig\w+)\b.{0,30}javascript"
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
_BINDINGS = """#app, [v-cloak], [v-for], [v-if], [ng-app], [data-ng-app], [ng-controller],
    script[src*=vue], script[src*=angular], script[src*=handlebars], script[src*=mustache]"""
_LOADER_NAME = re.compile("(?<![a-z])load(?:er|ing)|spinner|skeleton", re.IGNORECASE)
_SIDE_PART = re.compile(
    r"comment|disqus|related|recommend|review|sidebar|widget|newsletter|subscri|share|social|cart"
    r"|search|modal|popup|cookie|consent|captcha|video|player|banner|advert|(?<![a-z])ads?(?![a-z])"
    r"|form|more|nav|menu|header|footer|button|btn|message|status|error|aside"
    r"|(?<![a-z])(?:toc|map|year|clock)(?![a-z])",
    re.IGNORECASE,
)
_WAITING = """[aria-busy=true], [class*=skeleton i], .spinner, .loader, .loading, .spinner-border,
    .animate-pulse, .animate-spin, [hx-get][hx-trigger*=load], turbo-frame[src],
    include-fragment[src]"""
_LOADS_DATA = re.compile(
    r"\bfetch\(|XMLHttpRequest|\.(?:ajax|getJSON|csv|json)\(|axios|\.(?:inner|text)\w+ ?\+?="
)


def is_shell(tree: LexborHTMLParser, layout: Layout, own: list[str], shown: str) -> bool:
    """`own` is the text outside menus and links; `shown` is all of it, <noscript> included."""
    said = [text for text in own if not _is_notice(text)]
    said_chars = sum(weight(_PLACEHOLDER.sub("", text)) for text in said)
    is_index = sum(block.link_chars > 35 for block in layout.blocks) >= 8  # longer than a menu's
    if said_chars >= _SHELL_CHARS or is_index:
        return False
    asks = _ASKS_FOR_SCRIPTS.search(shown) is not None
    scripts = _programs(tree)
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


def lacks_scripted_part(tree: LexborHTMLParser, layout: Layout, kept: list[int]) -> bool:
    """Whether a short main text has a place in it that a script is to fill."""
    chars = sum([len(layout.blocks[index].text) for index in kept])
    if not kept or chars > _TABLE_INTRODUCTION_CHARS:
        return False
    region = layout.blocks[kept[0] : kept[-1] + 3]
    is_short = chars < _INTRODUCTION_CHARS
    waits = any(
        _is_waiting(tree, layout, block) and not _is_side_part(layout, block.element)
        for block in region
        if block.kind == TABLE or (is_short and block.kind == PARAGRAPH)
    )
    if not waits and (is_short or tree.tags("thead")):
        main = tree.css_first("main, [role=main]") or tree.css_first("article")
        if main is None and len(layout.blocks) < 2 * len(kept) + 20:
            main = tree.body
        waits = main is not None and _has_gap(tree, main, is_short)
    return waits and not all(map(_ANALYTICS.search, _programs(tree)))


def _is_waiting(tree: LexborHTMLParser, layout: Layout, block: Block) -> bool:
    text = block.text
    if block.kind == TABLE:  # its one row says so
        if text.count("\n") > 2:
            return False
        text = text.split("\n")[-1].strip("| ").split(" |")[0]
        if _is_notice(text):
            return True
    if len(text) >= 100:
        return False
    if _PLACEHOLDER.fullmatch(text):  # or else a text about templates shows one
        return tree.css_first(_BINDINGS) is not None
    has_dots, says_so = text.endswith(("…", "..")), _LOADING.fullmatch(text) is not None
    if has_dots == says_so:
        return says_so
    # The bare word may be a label or a step, and the dots may follow a word of any language.
    element = layout.elements[block.element]
    names = f"{element.names} {block.names}"
    if _LOADER_NAME.search(names):
        return text.count(" ") < 4
    is_slot = element.tag == "div" and element in layout.anchors.values()
    return says_so and (is_slot or "placeholder" in names.lower())


def _is_side_part(layout: Layout, index: int) -> bool:
    around = (layout.elements[at] for at in layout.lineage(index, 4))
    return any(x.end - x.start < 10 and _SIDE_PART.search(f"{x.tag} {x.names}") for x in around)


def _has_gap(tree: LexborHTMLParser, main: LexborNode, is_short: bool) -> bool:
    """A table with no rows, a spinner, an app's mount point, or a box that a script names."""
    gaps = main.css("thead + tbody")
    if is_short:
        gaps += main.css(f"{_WAITING}, {_MOUNT_POINTS}")
        loaders = " ".join(filter(_LOADS_DATA.search, _programs(tree)))
        named = set(re.findall(r"""(?:ById\(\s*["']|\(\s*["']#)([\w-]+)""", loaders))
        gaps += [node for node in main.css("div[id], ul[id], section[id]") if node.id in named]
        if main.tag != "body":  # there, it stays after the app has run
            gaps += [n for n in main.css("noscript") if _ASKS_FOR_SCRIPTS.search(n.text()[:500])]
    gaps = [gap for gap in gaps[:20] if _is_empty(gap) or _is_notice(gap.text(strip=True))]
    return any(_is_in_view(node) and _follows_text(node) for node in gaps)


def _follows_text(node: LexborNode) -> bool:
    """A gap above the text is where a script would move that very text."""
    for _ in range(50):
        if node.prev is not None:
            node = node.prev
            if node.is_element_node and node.css_first("h1, h2, h3, p") is not None:
                return True
        elif node.parent is not None:
            node = node.parent
    return False


def _is_in_view(gap: LexborNode) -> bool:
    """Not hidden, and not in a part such as the comments or a form."""
    for node in lineage(gap, 6):
        if node.tag in ("main", "article", "body"):
            break
        names = f"{node.tag} {node.id} {node.attributes.get('class')}"
        if _SIDE_PART.search(names) or hides_itself(node.attributes):
            return False
    return True


def _programs(tree: LexborHTMLParser) -> list[str]:
    return [
        f"{node.attributes.get('src') or ''} {node.text()[:2000]}"
        for node in tree.tags("script")
        if not _NOT_A_PROGRAM.search(node.attributes.get("type") or "")
    ]


def _is_notice(text: str) -> bool:
    return len(text) < 250 and bool(_LOADING.fullmatch(text) or _ASKS_FOR_SCRIPTS.search(text))


def _has_empty(tree: LexborHTMLParser, selector: str) -> bool:
    return any(map(_is_empty, tree.css(selector)[:10]))


def _is_empty(node: LexborNode) -> bool:
    return not any(own_texts(node, skipped=("script", "style", "noscript")))
