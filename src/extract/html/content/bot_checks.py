"""Whether a page with little text is a bot check. Its structure counts for more than its words.

Enough alone: a vendor's markup, a CAPTCHA widget, a lone form with a picture to read, or a script
that sets a cookie and reloads. On a page without menus, weaker signs count together: an empty
puzzle, a button to hold, `noindex`, the visitor's address, words such as "robot".
Cases: bot-check-de, bot-check-zh.
"""

import re

from selectolax.lexbor import LexborHTMLParser

from odysseus_web_mcp.extract.html.walk.blocks import PARAGRAPH, Layout

_MAX_LINKS = 30
_BARE_PAGE_LINKS = 8  # a check stands in front of the site, so it lacks the site's menus
_NOTICE_CHARS = 600
_CAPTION_CHARS = 200

# What the common vendors put only on their challenge and denial pages.
_VENDOR_MARKUP = """#challenge-form, #challenge-running, #cf-wrapper, #px-captcha,
    #anubis_challenge, #anubis_version, img[src*="/.within.website/"], #sec-if-cpt-container,
    #ddg-captcha, iframe[src*="captcha-delivery.com"], script[src*="captcha-delivery.com"],
    iframe[src*="_Incapsula_Resource"], script[src*="/.well-known/ddos-guard/"],
    meta[content*="/.well-known/sgcaptcha"], form[action*="captcha" i], #challenge-stage,
    #challenge-container, #challenge-error-text"""
_WIDGETS = """[class*="captcha" i]:not(.grecaptcha-badge), [id*="captcha" i]:not(script, style),
    img[src*="captcha" i], iframe[src*="captcha" i], input[name*="captcha" i], [data-sitekey],
    .cf-turnstile, [class*="geetest"], altcha-widget"""
_OTHER_FORMS = "textarea:not([name*=captcha]), [type=email], [type=password], [type=file], select"
_TEXT_FIELDS = "input:not([type]), input[type=text], input[type=number], input[type=tel]"
_SEARCH_FIELD = re.compile(r"q|s|query|.*search.*", re.IGNORECASE)
_TASK_NAME = re.compile(r"challenge|verif|slider|puzzle|turnstile|human|\bpow\b", re.IGNORECASE)
_RELOADS = re.compile(r"location(?:\.reload\(|(?:\.href)?\s*=(?!=)|\.replace\()|\.submit\(\)")
_VISITOR_ID = re.compile(r"\b\d{1,3}(?:\.\d{1,3}){3}\b|\b[0-9a-f]{16}|\b[0-9a-f]{8}-[0-9a-f]{4}-")

_TITLE = re.compile(
    r"^(?:just a moment|attention required|access denied|robot check|security check(?:point)?"
    r"|one more step|human verification|client challenge|pardon our interruption"
    r"|you have been blocked|安全验证|人机验证|安全驗證)\W*(?:\||$)",
    re.IGNORECASE | re.MULTILINE,
)
_DEMAND = re.compile(
    r"checking (?:your browser|if the site connection)|(?:verify|verifying|confirm|prove)"
    r" (?:that )?you(?: are|'re|’re) (?:a human|human|not a (?:ro)?bot)|are you a (?:robot|human)"
    r"|(?:sure|know) you(?:'re|’re| are) not a (?:ro)?bot|unusual traffic from your"
    r"|press (?:&|and) hold|verifying your browser"
    r"|enable javascript and cookies to continue|(?:complete|solve) the (?:captcha|security check)"
    r"|incapsula incident|sorry, you have been blocked|enable js and disable any ad blocker"
    r"|enter the characters you see|performing security verification"
    r"|requested url was rejected|access denied - \w+ website firewall|nejste robot"
    r"|sie (?:kein (?:ro)?bot(?:er)?|ein mensch) sind|vous (?:n['’]êtes pas un robot|êtes (?:un )?"
    r"humain)|que (?:no (?:eres|es) un robot|eres (?:un )?humano|(?:você )?não é um robô)"
    r"|non (?:sei|essere) un robot|geen robot bent|nie jesteś robotem|[вт]ы не робот"
    r"|robot olmadığınızı|ロボットではないこと|로봇이 아님|完成(?:安全|人机)验证|不是机器人",
    re.IGNORECASE,
)
# Word stems that many languages share. Alone they prove nothing.
_TOPIC = re.compile(
    r"rob[oô]t|\bbots?\b|captcha|human|verifi|vérifi|weryfik|automat|ddos|робот|капч|провер"
    r"|перевір|ρομπότ|روبوت|ربات|רובוט|रोबोट|หุ่นยนต์"
    r"|ロボット|認証|로봇|机器人|機器人|验证|驗證|xác minh"
    r"|\bmensch\b|humain|\bumano|człowiek|человек|人間|真人|사람",
    re.IGNORECASE,
)
_HOLD = re.compile(
    r"gedrückt|\bmant[eé]n\w* (?:\w+ ){0,2}(?:puls|presion|pression)|maint(?:enez|enir)\b"
    r"|t[ie]+ni premuto|tenere premuto|e segure|ingedrukt|przytrzymaj|удержива|basılı tut"
    r"|håll (?:ned|in)|長押し|按住|长按|길게 누|nhấn và giữ|مع الاستمرار",
    re.IGNORECASE,
)
_HOLD_NAME = re.compile(r"(?<![a-z])hold(?![a-z])|press-?(?:and-?)?hold", re.IGNORECASE)
_MAX_BUTTON_CHARS = 40


def is_bot_check(
    tree: LexborHTMLParser, layout: Layout, title: str, shown: str, own_chars: int
) -> bool:
    """`shown` is all of the page's text; `own_chars` counts what lies outside menus and links."""
    if len(layout.hrefs) >= _MAX_LINKS:
        return False
    if tree.css_first(_VENDOR_MARKUP):
        return True
    if tree.css_first(_OTHER_FORMS):
        return False  # a CAPTCHA here guards the form, not the page
    if any("_cf_chl_opt" in node.text()[:200] for node in tree.tags("script")[:10]):
        return True
    # Within a site's menus, "Access denied" over several paragraphs is an article's title.
    is_article = own_chars > 2 * _CAPTION_CHARS and tree.css_first("nav, pre") is not None
    texts = (title[:40], shown) if own_chars < _NOTICE_CHARS else (title[:40],)
    if any(_DEMAND.search(text) or (not is_article and _TITLE.search(text)) for text in texts):
        return True
    is_bare = len(layout.hrefs) <= _BARE_PAGE_LINKS and not tree.css_first("nav, article, pre")
    if tree.css_first(_WIDGETS):
        return own_chars < (_NOTICE_CHARS if is_bare else _CAPTION_CHARS)
    if not is_bare or own_chars >= _NOTICE_CHARS:
        return False
    if _asks_to_read_picture(tree) or _sets_cookie_and_reloads(tree):
        return True
    has_task = any(e.start == e.end and _TASK_NAME.search(e.names) for e in layout.elements)
    has_task = has_task or _asks_to_hold(tree, layout)
    signs = (
        has_task or (bool(layout.controls) and tree.css_first("form[method=post i]") is not None),
        _TOPIC.search(f"{title} {shown}") is not None,
        tree.css_first("meta[name=robots i][content*=noindex i]") is not None,
        _VISITOR_ID.search(shown) is not None,
    )
    has_prose = sum(len(block.text) > 120 for block in layout.blocks) > 1
    return sum(signs) >= 3 + (has_prose and not has_task) or (has_task and sum(signs) == 2)


def _asks_to_hold(tree: LexborHTMLParser, layout: Layout) -> bool:
    """The page's only button, or a short line that stands for one, is to be held down."""
    buttons = tree.css("button, [role=button]")
    if len(buttons) == 1 and _HOLD_NAME.search(f"{buttons[0].id} {buttons[0].attrs.get('class')}"):
        return True
    labels = (block.text for block in layout.blocks if block.kind == PARAGRAPH and not block.frames)
    return len(buttons) < 2 and any(
        len(label) < _MAX_BUTTON_CHARS and label[-1] not in ".。" and _HOLD.search(label)
        for label in labels
    )


def _asks_to_read_picture(tree: LexborHTMLParser) -> bool:
    """The page's only form holds one picture and one field for the answer."""
    forms = tree.tags("form")
    if len(forms) != 1 or len(forms[0].css("img, canvas")) != 1:
        return False
    fields = forms[0].css(_TEXT_FIELDS)
    return len(fields) == 1 and not _SEARCH_FIELD.fullmatch(fields[0].attrs.get("name") or "")


def _sets_cookie_and_reloads(tree: LexborHTMLParser) -> bool:
    """Only of a page with no way on for a person: a consent or language prompt has buttons."""
    if tree.css_first("a[href], button, [onclick], [type=button], [type=submit]"):
        return False
    scripts = (node.text()[:50_000] for node in tree.tags("script"))
    return any("document.cookie" in script and _RELOADS.search(script) for script in scripts)
